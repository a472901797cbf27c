"""Fit a model's calibration and thresholds on validation scans and corrupted copies of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from btc.card import Calibration, Thresholds
from btc.decision import calibrate
from btc.model import Model
from btc.parallel import ordered_map
from btc.preprocessing import normalize
from btc.scan import Floats
from training.augmentation import Augmenter
from training.augmentation.unseen import estrange
from training.data.examples import Example
from training.data.labels import Classes
from training.recipe import Augmentation

# Stands in for other hospitals, whose scans are never used to tune anything.
CORRUPTION = Augmentation(
    mirror=True,
    turn_degrees=15,
    zoom=0.15,
    relight=1,
    degrade=0.7,
    other_sequence=0.25,
    healthy_half=0.3,
    repaint=0.25,
)
TUMOR_WEIGHT = 2  # Missing a tumor is worse than a false alarm.
MAX_TUMORS_CLEARED = 0.01
MAX_FIRM_WRONG = 0.04
MAX_BRAINS_REFUSED = 0.005
CANDIDATES = np.arange(50, 100) / 100


def calibrated(model: Model, validation: list[Example]) -> Model:
    card = model.card
    classes = Classes(card.classes, card.clear_class)
    augment, rng = Augmenter(CORRUPTION, classes, validation), np.random.default_rng(card.seed)
    corrupted = [augment(example, rng) for example in validation]
    strange = [estrange(example, rng) for example in corrupted] if card.task == "classify" else []
    examples = validation + corrupted + strange
    allowed = np.stack([classes.allowed(example.label) for example in examples])
    logits = np.stack(list(ordered_map(lambda e: model.run(normalize(e.pixels)).logits, examples)))
    if card.task == "scope":
        other = calibrate(logits, card.calibration, False)[allowed[:, 0] > 0, 1]
        refuse_from = _lowest(0.5, other, np.ones_like(other), MAX_BRAINS_REFUSED * len(other))
        return model.with_card(thresholds=Thresholds(firm=refuse_from))

    has_clear_class = classes.clear is not None
    # Probabilities should be true on usual scans, and firm answers safe on strange ones too.
    usual = slice(len(examples) - len(strange))
    calibration = fit_calibration(logits[usual], allowed[usual], has_clear_class)
    probabilities = calibrate(logits, calibration, has_clear_class)
    thresholds = fit_thresholds(probabilities, allowed, has_clear_class)
    return model.with_card(calibration=calibration, thresholds=thresholds)


def fit_calibration(logits: Floats, allowed: Floats, has_clear_class: bool) -> Calibration:
    def settings(x: Floats) -> Calibration:
        return Calibration(tumor_scale=np.exp(x[0]), tumor_shift=x[1], type_scale=np.exp(x[2]))

    def cost(x: Floats) -> float:
        right = (calibrate(precise, settings(x), has_clear_class) * allowed).sum(axis=1)
        # The penalty keeps a small validation set without errors from making the model certain.
        return float(-weights @ np.log(right + 1e-9) + 2 * np.square(x).sum())

    weights = np.where(has_clear_class & (allowed[:, -1] == 0), TUMOR_WEIGHT, 1)
    # The optimizer takes steps that single precision would round away.
    precise: NDArray[Any] = logits.astype(np.float64)
    return settings(minimize(cost, np.zeros(3)).x)


def fit_thresholds(probabilities: Floats, allowed: Floats, has_clear_class: bool) -> Thresholds:
    """Raise the default thresholds until firm answers meet the error limits above."""
    floor = Thresholds()
    answers = probabilities.argmax(axis=1)
    chance = probabilities.max(axis=1)
    wrong = 1 - allowed[np.arange(len(answers)), answers]
    cleared = (answers == allowed.shape[1] - 1) & has_clear_class
    tumors = (allowed[:, -1] == 0).sum()
    return Thresholds(
        clear=_lowest(floor.clear, chance[cleared], wrong[cleared], MAX_TUMORS_CLEARED * tumors),
        firm=_lowest(
            floor.firm, chance[~cleared], wrong[~cleared], MAX_FIRM_WRONG * (~cleared).sum()
        ),
    )


def _lowest(floor: float, chance: Floats, wrong: Floats, limit: float) -> float:
    """The lowest threshold from `floor` on that at most `limit` wrong answers reach."""
    passing = (t for t in CANDIDATES if t >= floor and wrong[chance >= t].sum() <= limit)
    return float(next(passing, CANDIDATES[-1]))
