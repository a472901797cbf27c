"""Run a model over labelled scans, by the same calls that serve the page."""

from collections.abc import Callable

import cv2
import numpy as np
import pandas as pd
from tqdm import tqdm

from btc.analysis import analyze_scan
from btc.model import Model
from btc.parallel import ordered_map
from btc.preprocessing import resize
from btc.reading import read_scan
from btc.scan import Pixels
from btc.teaching.experiment import turn
from training.dataset import Sample
from training.examples import read_outline, read_sample
from training.labels import NOT_BRAIN_MRI


def _compress(image: Pixels) -> Pixels:
    _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 60])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))


CHANGES: dict[str, Callable[[Pixels], Pixels]] = {
    "mirror": lambda image: image[:, ::-1].copy(),
    "turn": lambda image: turn(image, 10),
    "dim": lambda image: image // 2,
    "jpeg": _compress,
    "shrink": lambda image: resize(image, (max(16, image.shape[1] // 2), max(16, len(image) // 2))),
}


def collect_outcomes(model: Model, samples: list[Sample], flips: bool = False) -> pd.DataFrame:
    """One row a sample. With `flips`, also whether each of `CHANGES` changes the answer."""
    rows = ordered_map(lambda sample: _row(model, sample, flips), samples)
    return pd.DataFrame(tqdm(rows, "Scoring", len(samples), leave=False, unit="scan"))


def _row(model: Model, sample: Sample, flips: bool) -> dict[str, object]:
    scan = read_sample(sample)
    analysis = analyze_scan(scan, model)
    chances = list((analysis.probabilities or {}).values())
    row: dict[str, object] = {
        "label": sample.label,
        "group": sample.group,
        "source": sample.source,
        "status": analysis.status,
        "probabilities": chances or [0.0] * len(model.card.classes),
    }
    if sample.mask and (outline := read_outline(sample.mask, scan)).any():
        heatmap = analysis.explained().heatmap
        peak = heatmap.peak if heatmap else None
        row["peak_in_outline"] = peak is not None and bool(outline[peak[1], peak[0]])
    if flips and sample.label != NOT_BRAIN_MRI:
        for name, change in CHANGES.items():
            changed = analyze_scan(read_scan(change(scan.pixels)), model)
            row[f"flip_{name}"] = changed.label != analysis.label
    return row
