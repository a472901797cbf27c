"""The one analysis that the page, the command line, Python callers and evaluation share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from btc.decision import REFUSAL, Status, calibrate, decide, likeliest
from btc.errors import BtcError
from btc.explanation import Heatmap
from btc.model import DEFAULT_MODEL, SCOPE_MODEL, Model, ModelSource, load_model
from btc.preprocessing import Point, Prepared, normalize, prepare
from btc.reading import ScanSource, read_scan
from btc.scan import Floats, Scan


@dataclass(frozen=True, eq=False)
class Analysis:
    """A model's answer for one scan. A scan that is out of scope has no probabilities."""

    scan: Scan
    prepared: Prepared
    model: Model
    status: Status
    message: str
    probabilities: dict[str, float] | None = None
    heatmap: Heatmap | None = None

    @property
    def label(self) -> str | None:
        return likeliest(self.probabilities) if self.probabilities else None

    @property
    def peak(self) -> Point | None:
        return self.heatmap.peak if self.heatmap else None

    def __repr__(self) -> str:
        return f"<Analysis by {self.model.name}, {self.status}: {self.message}>"


def analyze(
    source: ScanSource, model: ModelSource = DEFAULT_MODEL, explain: bool | str = False
) -> Analysis:
    """Classify a picture file, a Pillow image or an array.

        analysis = btc.analyze("scan.png", explain=True)
        analysis.status, analysis.label, analysis.probabilities, analysis.peak

    `explain` adds Grad-CAM, for the likeliest class or for the class that it names. Input that
    cannot be read raises `ScanError`, and a model that cannot be loaded `ModelError`.
    """
    return analyze_scans([read_scan(source)], load_model(model), explain)[0]


def analyze_scans(
    scans: Sequence[Scan], model: Model, explain: bool | str = False
) -> list[Analysis]:
    """Analyze scans as one batch."""
    if not scans:
        return []
    card = model.card
    prepared, probabilities = _run(scans, model)
    refusals = find_refusals(scans) if card.checks_scope else [False] * len(scans)
    analyses = []
    for scan, stages, row, refused in zip(scans, prepared, probabilities, refusals, strict=True):
        if refused:
            analyses.append(Analysis(scan, stages, model, "out_of_scope", REFUSAL))
        else:
            named = dict(zip(card.classes, row.tolist(), strict=True))
            analyses.append(Analysis(scan, stages, model, *decide(named, card), named))
    if not explain:
        return analyses
    return add_heatmaps(analyses, explain if isinstance(explain, str) else None)


def add_heatmaps(analyses: list[Analysis], label: str | None = None) -> list[Analysis]:
    """Add Grad-CAM for `label`, or each one's likeliest class, to analyses by one model."""
    labels = {a: label or a.label for a in analyses if a.label}
    if not labels:
        return analyses
    model = analyses[0].model
    classes = model.card.classes
    if label and label not in classes:
        raise BtcError(f"{model.name} has no class {label!r}, only {', '.join(classes)}.")
    maps = model.runtime.gradcam(
        _inputs([a.prepared for a in labels]), [classes.index(name) for name in labels.values()]
    )
    heatmaps = {
        a: Heatmap(name, cells, a.prepared.box, a.scan.pixels.shape)
        for (a, name), cells in zip(labels.items(), maps, strict=True)
    }
    return [replace(analysis, heatmap=heatmaps.get(analysis)) for analysis in analyses]


def find_refusals(scans: Sequence[Scan]) -> list[bool]:
    """True for each scan that the scope model takes for something other than a brain MRI."""
    scope = load_model(SCOPE_MODEL, "scope")
    _, probabilities = _run(scans, scope)
    return [other >= scope.card.thresholds.firm for other in probabilities[:, -1].tolist()]


def _run(scans: Sequence[Scan], model: Model) -> tuple[list[Prepared], Floats]:
    card = model.card
    prepared = [prepare(scan, card.preprocessing) for scan in scans]
    logits = model.runtime.logits(_inputs(prepared))
    return prepared, calibrate(logits, card.calibration, card.clear_class is not None)


def _inputs(prepared: list[Prepared]) -> Floats:
    return normalize(np.stack([one.pixels for one in prepared]))
