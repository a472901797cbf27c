"""`card.json`: all that the code knows about a model. docs/training.md describes the format."""

from typing import Any, Literal

from pydantic import Field

from btc.networks import NetworkName
from btc.preprocessing import Preprocessing
from btc.schema import Schema

Task = Literal["classify", "scope"]


class Calibration(Schema):
    """Applied to the log odds of "a tumor", and to the logits of the types."""

    tumor_scale: float = 1
    tumor_shift: float = 0
    type_scale: float = 1


class Thresholds(Schema):
    """The probability that makes an answer firm: `clear` for "no tumor", else `firm`."""

    clear: float = 0.9
    firm: float = 0.8


class Source(Schema):
    name: str
    credit: str
    terms: str
    training_images: int


class Figure(Schema):
    """A share of `n` scans, with a 95% interval from resampling patients."""

    value: float
    low: float
    high: float
    n: int


class ClassScores(Schema):
    precision: float
    recall: float
    f1: float
    n: int
    auc: float | None
    roc: list[tuple[float, float]]


class Scores(Schema):
    """A model's results on one set. `confusion` has a last column for refusals.

    `reliability` has (mean confidence, share right, scans) for each bin of confidence, and `risk`
    has (share answered, share wrong) when only the most confident answers are kept.
    """

    images: int
    groups: int
    figures: dict[str, Figure]
    by_source: dict[str, dict[str, Figure]]
    by_class: dict[str, ClassScores]
    confusion: list[list[int]]
    reliability: list[tuple[float, float, int]]
    risk: list[tuple[float, float]]


class Pointing(Schema):
    """How often each explanation method's peak is on the tumor, and how often a random pixel is."""

    chance: Figure
    trained: dict[str, Figure]
    random: dict[str, Figure]


class Card(Schema):
    format_version: Literal[1] = 1
    description: str
    caution: str | None = None
    task: Task = "classify"
    network: NetworkName
    classes: list[str] = Field(min_length=2)
    clear_class: str | None = None
    preprocessing: Preprocessing
    explained_layer: str
    calibration: Calibration = Calibration()
    thresholds: Thresholds = Thresholds()
    checks_scope: bool = False
    weights_sha256: str
    graph_sha256: str
    parameters: int
    multiply_adds: int
    data: list[Source]
    recipe: dict[str, Any]
    seed: int
    fingerprint: str = ""
    history: list[dict[str, float]]
    kept_epoch: int
    metrics: dict[str, Scores] = {}
    pointing: Pointing | None = None
