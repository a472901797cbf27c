"""A scan as the rest of the code sees it, whatever file it came from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Scan:
    """One upright grey slice, stretched so that its darkest pixel is 0 and its brightest 255."""

    pixels: Pixels
