"""From the answers on a stack's slices to one answer. docs/models.md states the rule."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from btc.card import Card
from btc.scan import Stack

MIN_BRAIN_SHARE = 0.25
RUN_SHARE, MIN_RUN = 0.06, 2
SAME_PLACE = 0.12


class Finding(NamedTuple):
    """`place` is the peak of the slice's likeliest tumor, and `area` the size of the head's box.

    Both are in shares of the slice.
    """

    probabilities: dict[str, float]
    place: tuple[float, float] | None
    area: float


@dataclass(frozen=True, eq=False)
class Study:
    """`curve` has each slice's probability of a tumor, or None where it was not scored.

    For a model without a tumor-free class it is that of the study's likeliest class.
    """

    stack: Stack
    key_slice: int
    curve: list[float | None]


def judge(
    stack: Stack, findings: dict[int, Finding | None], card: Card
) -> tuple[Study, dict[str, float] | None]:
    """Return the study and its probabilities, which are None if it is out of scope.

    `findings` has every slice that shows anything, by its index, with None for a refusal.
    """
    brain = {index: finding for index, finding in findings.items() if finding}
    if len(brain) < MIN_BRAIN_SHARE * len(findings):
        return Study(stack, list(findings)[len(findings) // 2], []), None

    rows = np.array([list(finding.probabilities.values()) for finding in brain.values()])
    if card.clear_class is None:
        chances = rows.mean(axis=0)
        curve = rows[:, chances.argmax()]
        key = int(curve.argmax())
    else:
        curve = 1 - rows[:, -1]
        places = np.array([finding.place or (np.nan, np.nan) for finding in brain.values()])
        run, tumor = _strongest_run(curve, places)
        types = rows[run, :-1].sum(axis=0) + 1e-12
        chances = np.append(tumor * types / types.sum(), 1 - tumor)
        key = run.start + int(rows[run, types.argmax()].argmax())

    by_slice = dict(zip(brain, curve.tolist(), strict=True))
    study = Study(stack, list(brain)[key], [by_slice.get(i) for i in range(len(stack.slices))])
    return study, dict(zip(card.classes, chances.tolist(), strict=True))


def _strongest_run(tumor: np.ndarray, places: np.ndarray) -> tuple[slice, float]:
    """Find neighbors that agree on a tumor in one place. A run is as strong as its weakest."""
    length = min(len(tumor), max(MIN_RUN, round(RUN_SHARE * len(tumor))))
    runs = [slice(start, start + length) for start in range(len(tumor) - length + 1)]
    jumps = np.hypot(*np.diff(places, axis=0).T) > SAME_PLACE
    strengths = [
        min(tumor[run].min(), 0.25 if jumps[run.start : run.stop - 1].any() else 1) for run in runs
    ]
    best = int(np.argmax(strengths))
    return runs[best], float(strengths[best])
