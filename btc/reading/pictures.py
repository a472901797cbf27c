"""Picture files to upright arrays, at their full bit depth. The content decides the format."""

import io
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from btc.errors import ScanError
from btc.reading.limits import TOO_MANY_PIXELS, check_size

FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP")
SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp"}
DAMAGED = "The file is truncated or damaged."


def is_picture(path: Path) -> bool:
    """By suffix, so that a damaged picture gets its error, or else by content."""
    if path.suffix.lower() in SUFFIXES:
        return True
    try:
        with Image.open(path, formats=FORMATS):
            return True
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


def decode_picture(data: bytes) -> NDArray[Any]:
    try:
        is_tiff = data.startswith(tuple(TiffImagePlugin.PREFIXES))
        return _decode_tiff(data) if is_tiff else _decode_with_pillow(data)
    except ScanError:
        raise
    except UnidentifiedImageError as error:
        raise ScanError(
            "The file is not an image in JPEG, PNG, TIFF, BMP, GIF or WebP, or is damaged."
        ) from error
    except Image.DecompressionBombError as error:
        raise ScanError(TOO_MANY_PIXELS) from error
    except Exception as error:  # Decoders raise a dozen types on bad bytes.
        raise ScanError(DAMAGED) from error


def picture_array(image: Image.Image) -> NDArray[Any]:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        return np.asarray(image)
    return np.asarray(image.convert("RGBA" if image.has_transparency_data else "L"))


def _decode_with_pillow(data: bytes) -> NDArray[Any]:
    with Image.open(io.BytesIO(data), formats=FORMATS) as image:
        check_size(*image.size)
        # A phone's JPEG (MPO) holds previews, and a TIFF's pages are counted before.
        if image.format not in ("MPO", "TIFF"):
            _check_single(getattr(image, "is_animated", False))
        # Pillow keeps only the top 8 bits of 16-bit color.
        if image.format == "PNG" and image.mode != "I;16" and ";16" in str(image.tile[0].args):
            return _decode_deep(data)
        return picture_array(image)


def _decode_tiff(data: bytes) -> NDArray[Any]:
    with tifffile.TiffFile(io.BytesIO(data)) as tiff:
        page = tiff.pages.first
        check_size(page.imagewidth, page.imagelength)
        _check_single(any(not later.aspage().is_reduced for later in tiff.pages[1:2]))
        if page.bitspersample <= 8:
            return _decode_with_pillow(data)
        pixels = _decode_deep(data)
        inverted = page.photometric == tifffile.PHOTOMETRIC.MINISWHITE
        return pixels.max() - pixels if inverted else pixels


def _decode_deep(data: bytes) -> NDArray[Any]:
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise ScanError("The file is truncated, damaged, or in a pixel type that is not supported.")
    return pixels[..., ::-1] if pixels.ndim == 3 else pixels


def _check_single(has_more_frames: bool) -> None:
    if has_more_frames:
        raise ScanError("The file holds several frames. Save the slice that you mean on its own.")
