"""What runs a network. Serving needs only these two calls."""

from collections.abc import Sequence
from typing import Protocol

from btc.scan import Floats


class Runtime(Protocol):
    def logits(self, inputs: Floats) -> Floats:
        """From (scans, size, size, 3) to (scans, classes)."""

    def gradcam(self, inputs: Floats, classes: Sequence[int]) -> Floats:
        """One coarse map a scan, for its entry in `classes`: (scans, rows, columns), all >= 0."""
