"""Files and arrays to a `Scan`."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from btc.errors import ScanError
from btc.reading.arrays import scan_from_array
from btc.reading.limits import check_bytes
from btc.reading.pictures import decode_picture, is_picture, picture_array
from btc.scan import Scan

ScanSource = str | os.PathLike[str] | NDArray[Any] | Image.Image


def read_scan(source: ScanSource) -> Scan:
    """Read a picture file, a Pillow image or an array. A `ScanError` names what is wrong."""
    if isinstance(source, str | os.PathLike):
        source = decode_picture(_read_file(Path(source)))
    elif isinstance(source, Image.Image):
        source = picture_array(source)
    return scan_from_array(np.asarray(source))


def find_pictures(folder: Path) -> list[Path]:
    """The pictures at any depth of `folder`, sorted, less hidden ones."""
    return sorted(
        path
        for path in folder.rglob("*")
        if not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
        and path.is_file()
        and is_picture(path)
    )


def _read_file(path: Path) -> bytes:
    try:
        check_bytes(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise ScanError(f"The file cannot be opened: {error.strerror}.") from error
