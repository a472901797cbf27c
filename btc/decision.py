"""From logits to calibrated probabilities, and from those to an answer in words."""

import math
from typing import Literal, NamedTuple

import numpy as np

from btc.card import Calibration, Card
from btc.scan import Floats

Status = Literal["ok", "uncertain", "out_of_scope", "error"]

CLASS_WORDS = {"notumor": "no tumor", "pituitary": "pituitary tumor"}
REFUSAL = "This does not look like a brain MRI, so the model gives no answer."

DISCLAIMER = "For research and teaching, not diagnosis."
OTHER_TUMORS = "A tumor of another kind, such as a metastasis, will be given one of these names."
BADGES = {
    "ok": "Answer",
    "uncertain": "Uncertain",
    "out_of_scope": "Out of scope",
    "error": "Cannot be read",
}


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
    probabilities: dict[str, float], card: Card, where: str = "this slice", may_clear: bool = True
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


def caveats(card: Card) -> list[str]:
    """What to keep in mind beside any of this model's answers."""
    names_types = card.clear_class is not None and len(card.classes) > 2
    return [text for text in (card.caution, names_types and OTHER_TUMORS) if isinstance(text, str)]


def likeliest(probabilities: dict[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)


def in_words(label: str) -> str:
    return CLASS_WORDS.get(label, label)


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def percent(probability: float) -> str:
    """Whole percents, but never a flat 0% or 100%: no model here has earned those."""
    if probability > 0.99:
        return ">99%"
    return "<1%" if probability < 0.01 else f"{math.floor(probability * 100 + 0.5)}%"


def _softmax(logits: Floats) -> Floats:
    return np.asarray(np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)))
