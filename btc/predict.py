"""Classify files and folders into records, in order. A bad file is a record like any other."""

from collections.abc import Iterable, Iterator
from itertools import count
from os.path import isdir
from pathlib import Path

from PIL import Image

from btc.analysis import analyze_scans
from btc.batching import in_batches
from btc.drawing import overlay
from btc.errors import ScanError
from btc.model import Model
from btc.reading import find_pictures, read_scan
from btc.records import Record, error_record, record
from btc.scan import Pixels, Scan


def predict(
    paths: Iterable[str], model: Model, explain: bool = False, overlays: Path | None = None
) -> Iterator[Record]:
    for batch in in_batches(_read_all(paths)):
        scans = [scan for _, scan in batch if isinstance(scan, Scan)]
        analyses = iter(analyze_scans(scans, model, explain or overlays is not None))
        for path, scan in batch:
            if isinstance(scan, ScanError):
                yield error_record(path, model.name, str(scan))
                continue
            analysis = next(analyses)
            fields = record(path, analysis)
            if overlays is not None and analysis.heatmap:
                fields["overlay"] = str(_save(overlay(scan, analysis.heatmap), overlays, path))
            yield fields


def _read_all(paths: Iterable[str]) -> Iterator[tuple[str, Scan | ScanError]]:
    for given in paths:
        files = list(map(str, find_pictures(Path(given)))) if isdir(given) else [given]
        if not files:
            yield given, ScanError("The folder holds no JPEG, PNG, TIFF, BMP, GIF or WebP image.")
        for file in files:
            try:
                yield file, read_scan(file)
            except ScanError as error:
                yield file, error


def _save(picture: Pixels, folder: Path, scan_path: str) -> Path:
    """Scans in different folders can share a name, so number the file rather than overwrite."""
    folder.mkdir(parents=True, exist_ok=True)
    stem = Path(scan_path).stem[:60]
    names = (f"{stem}-gradcam{f'-{n}' if n > 1 else ''}.png" for n in count(1))
    path = next(folder / name for name in names if not (folder / name).exists())
    Image.fromarray(picture).save(path, compress_level=1)
    return path
