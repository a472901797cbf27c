"""Brain MRI classification for research and teaching, not diagnosis. Start at `analyze`."""

from btc.analysis import Analysis, analyze
from btc.comparison import compare
from btc.errors import BtcError, ModelError, ScanError
from btc.predict import analyze_batch
from btc.reporting import report

__all__ = [
    "Analysis",
    "BtcError",
    "ModelError",
    "ScanError",
    "analyze",
    "analyze_batch",
    "compare",
    "report",
]
