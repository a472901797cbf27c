"""Brain MRI classification for research and teaching, not diagnosis. Start at `analyze`."""

from btc.analysis import Analysis, analyze
from btc.errors import BtcError, ModelError, ScanError

__all__ = ["Analysis", "BtcError", "ModelError", "ScanError", "analyze"]
