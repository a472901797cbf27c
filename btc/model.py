"""A model: a folder with `card.json` and `weights.safetensors`, bundled or the user's own."""

import hashlib
import os
import threading
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from btc.card import Card, Task
from btc.errors import ModelError
from btc.keras_runtime import KerasRuntime
from btc.resources import WEIGHTS
from btc.runtime import Runtime
from btc.schema import describe

CARD_FILE, WEIGHTS_FILE = "card.json", "weights.safetensors"
DEFAULT_MODEL = "focus"
SCOPE_MODEL = "scope"

ModelSource = str | os.PathLike[str]

_loading = threading.Lock()


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    card: Card
    runtime: Runtime

    def with_card(self, **changes: object) -> "Model":
        """The same network, with some of its card's fields changed."""
        return replace(self, card=self.card.model_copy(update=changes))


def bundled_models() -> list[str]:
    """The names of the bundled classifiers, the default first and those with a caution last."""
    cards = {path.parent.name: read_card(path.parent) for path in WEIGHTS.glob(f"*/{CARD_FILE}")}
    return sorted(
        (name for name, card in cards.items() if card.task == "classify"),
        key=lambda name: (name != DEFAULT_MODEL, cards[name].caution is not None, name),
    )


def load_model(source: ModelSource = DEFAULT_MODEL, task: Task | None = "classify") -> Model:
    """Load a bundled model by name, or any by its folder. It is loaded once until it changes."""
    folder = model_folder(source)
    with _loading:
        model = _load(folder, (folder / CARD_FILE).stat().st_mtime_ns)
    if task and model.card.task != task:
        raise ModelError(f"{model.name} is a model for the task {model.card.task!r}, not {task!r}.")
    return model


def model_folder(source: ModelSource) -> Path:
    is_name = isinstance(source, str) and Path(source).name == source
    for folder in [WEIGHTS / source] * is_name + [Path(source)]:
        if (folder / CARD_FILE).is_file():
            return folder.resolve()
    raise ModelError(
        f"No model {os.fspath(source)!r}. "
        f"Give a folder with a {CARD_FILE}, or one of: {', '.join(bundled_models())}."
    )


def read_card(folder: Path) -> Card:
    try:
        return Card.model_validate_json(_read(folder / CARD_FILE))
    except ValidationError as error:
        raise ModelError(f"{folder / CARD_FILE} is not a valid card: {describe(error)}") from error


@lru_cache(maxsize=16)
def _load(folder: Path, _changed: int) -> Model:
    card = read_card(folder)
    weights = _read(folder / WEIGHTS_FILE)
    if hashlib.sha256(weights).hexdigest() != card.weights_sha256:
        raise ModelError(f"{folder / WEIGHTS_FILE} is damaged, or does not belong to its card.")
    try:
        return Model(folder.name, card, KerasRuntime(card, weights))
    except (KeyError, ValueError) as error:
        raise ModelError(f"The card in {folder} does not fit its weights: {error}") from error


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ModelError(f"{path} cannot be opened: {error.strerror}.") from error
