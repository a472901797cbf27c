"""Group scans into batches of bounded memory."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from btc.errors import ScanError
from btc.scan import Scan

MAX_SCANS = 32
MAX_BATCH_PIXELS = 16_000_000

Key = TypeVar("Key")
Read = TypeVar("Read", bound=Scan | ScanError)


def in_batches(items: Iterable[tuple[Key, Read]]) -> Iterator[list[tuple[Key, Read]]]:
    """Keep the order. A batch ends at a count of scans or of pixels, whichever comes first."""
    batch: list[tuple[Key, Read]] = []
    pixels = 0
    for key, scan in items:
        batch.append((key, scan))
        pixels += scan.pixels.size if isinstance(scan, Scan) else 0
        if len(batch) == MAX_SCANS or pixels >= MAX_BATCH_PIXELS:
            yield batch
            batch, pixels = [], 0
    if batch:
        yield batch
