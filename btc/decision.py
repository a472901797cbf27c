"""From logits to calibrated probabilities, and from those to an answer in words."""

from typing import Literal, NamedTuple

import numpy as np

from btc.card import Calibration, Card
from btc.scan import Floats
from btc.wording import in_words, percent

Status = Literal["ok", "uncertain", "out_of_scope", "error"]
Probabilities = dict[str, float]

REFUSAL = "This does not look like a brain MRI, so the model gives no answer."


class Answer(NamedTuple):
    status: Status
    message: str


def calibrate(logits: Floats, calibration: Calibration, has_clear_class: bool) -> Floats:
    """Probabilities for (scans, classes) logits. The tumor-free class, if any, is the last."""
    if not has_clear_class:
        return _softmax(logits * calibration.type_scale)
    types, clear = logits[:, :-1], logits[:, -1:]
    odds = np.logaddexp.reduce(types, axis=1, keepdims=True) - clear
    odds = odds * calibration.tumor_scale + calibration.tumor_shift
    tumor_or_not = _softmax(np.hstack([odds, np.zeros_like(odds)]))
    given_tumor = _softmax(types * calibration.type_scale)
    return np.hstack([tumor_or_not[:, :1] * given_tumor, tumor_or_not[:, 1:]])


def decide(
    probabilities: Probabilities, card: Card, where: str = "this slice", may_clear: bool = True
) -> Answer:
    """Say how far the likeliest class can be relied on. A firm "no tumor" needs `may_clear`."""
    label = likeliest(probabilities)
    chance = probabilities[label]
    share = f"({percent(chance)})"
    if label == card.clear_class:
        if may_clear and chance >= card.thresholds.clear:
            return Answer("ok", f"The model sees no tumor in {where} {share}.")
        return Answer("uncertain", f"The model leans to no tumor {share}, but cannot rule one out.")

    named = f"{in_words(label)} {share}"
    if chance >= card.thresholds.firm:
        return Answer("ok", f"The model's answer is {named}.")
    if card.clear_class is None:
        return Answer("uncertain", f"The model cannot tell; it leans to {named}.")
    if 1 - probabilities[card.clear_class] >= card.thresholds.firm:
        return Answer(
            "uncertain", f"The model sees a tumor, but is unsure which type; it leans to {named}."
        )
    return Answer(
        "uncertain", f"The model cannot tell whether there is a tumor; it leans to {named}."
    )


def likeliest(probabilities: Probabilities) -> str:
    return max(probabilities, key=probabilities.__getitem__)


def _softmax(logits: Floats) -> Floats:
    return np.asarray(np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)))
