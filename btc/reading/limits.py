"""How large a scan may be. Each check runs before any pixel is decoded."""

from btc.errors import ScanError

MAX_BYTES = 200 * 2**20
MAX_PIXELS = 64_000_000
MIN_SIDE = 16

TOO_MANY_PIXELS = f"The image is too large: the limit is {MAX_PIXELS:,} pixels."


def check_bytes(size: int) -> None:
    if size == 0:
        raise ScanError("The file is empty.")
    if size > MAX_BYTES:
        raise ScanError(f"The file is too large: {size:,} bytes, and the limit is {MAX_BYTES:,}.")


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ScanError(f"{TOO_MANY_PIXELS} It is {width:,} × {height:,}.")
    if min(width, height) < MIN_SIDE:
        raise ScanError(
            f"The image is too small: {width} × {height} pixels, under {MIN_SIDE} a side."
        )
