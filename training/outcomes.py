"""Run a model over labelled scans, by the same calls that serve the page."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
import pandas as pd
from tqdm import tqdm

from btc.analysis import Analysis, add_heatmaps, analyze_scans
from btc.batching import in_batches
from btc.model import Model
from btc.preprocessing import resize
from btc.reading import read_scan
from btc.scan import Pixels
from training.dataset import Sample
from training.examples import read_outline, read_sample
from training.labels import NOT_BRAIN_MRI


def _turn(image: Pixels) -> Pixels:
    height, width = image.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), 10, 1)
    return np.asarray(cv2.warpAffine(image, matrix, (width, height)))


def _compress(image: Pixels) -> Pixels:
    _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 60])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))


CHANGES: dict[str, Callable[[Pixels], Pixels]] = {
    "mirror": lambda image: image[:, ::-1].copy(),
    "turn": _turn,
    "dim": lambda image: image // 2,
    "jpeg": _compress,
    "shrink": lambda image: resize(image, (max(16, image.shape[1] // 2), max(16, len(image) // 2))),
}


def collect_outcomes(model: Model, samples: list[Sample], flips: bool = False) -> pd.DataFrame:
    """One row a sample. With `flips`, also whether each of `CHANGES` changes the answer."""
    return pd.DataFrame(_rows(model, samples, flips))


def _rows(model: Model, samples: list[Sample], flips: bool) -> Iterator[dict[str, object]]:
    progress = tqdm(samples, "Scoring", leave=False, unit="scan")
    for batch in in_batches((sample, read_sample(sample)) for sample in progress):
        scans = [scan for _, scan in batch]
        analyses = analyze_scans(scans, model)
        if any(sample.mask for sample, _ in batch):
            analyses = add_heatmaps(analyses)
        changed = {
            name: analyze_scans([read_scan(change(scan.pixels)) for scan in scans], model)
            for name, change in CHANGES.items()
            if flips
        }
        for index, ((sample, _), analysis) in enumerate(zip(batch, analyses, strict=True)):
            row = _row(sample, analysis)
            if sample.label != NOT_BRAIN_MRI:
                row |= {f"flip_{k}": v[index].label != analysis.label for k, v in changed.items()}
            yield row


def _row(sample: Sample, analysis: Analysis) -> dict[str, object]:
    count = len(analysis.model.card.classes)
    row: dict[str, object] = {
        "label": sample.label,
        "group": sample.group,
        "source": sample.source,
        "status": analysis.status,
        "probabilities": list((analysis.probabilities or {}).values()) or [0.0] * count,
    }
    if sample.mask and (outline := read_outline(sample.mask, analysis.scan)).any():
        peak = analysis.peak
        row["peak_in_outline"] = peak is not None and bool(outline[peak[1], peak[0]])
    return row
