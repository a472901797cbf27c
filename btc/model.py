"""A model: a folder with a card, weights and their exported graph, bundled or the user's own."""

import hashlib
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from btc.card import Card, Task
from btc.errors import ModelError
from btc.resources import WEIGHTS
from btc.runtime import Outputs, Runtime
from btc.scan import Floats
from btc.schema import describe

CARD_FILE, WEIGHTS_FILE, GRAPH_FILE = "card.json", "weights.safetensors", "graph.tflite"
DEFAULT_MODEL = "focus"
SCOPE_MODEL = "scope"

ModelSource = str | os.PathLike[str]

_loading = threading.Lock()


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    card: Card
    run: Callable[[Floats], Outputs]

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
    # The card names both files, so a graph is never served beside weights that it was not made of.
    _read_checked(folder / WEIGHTS_FILE, card.weights_sha256)
    runtime = Runtime(_read_checked(folder / GRAPH_FILE, card.graph_sha256))
    if runtime.shape != (card.preprocessing.size, len(card.classes)):
        raise ModelError(f"The input size or classes in {folder / CARD_FILE} do not fit its graph.")
    return Model(folder.name, card, runtime)


def _read_checked(path: Path, sha256: str) -> bytes:
    content = _read(path)
    if hashlib.sha256(content).hexdigest() != sha256:
        raise ModelError(f"{path} is damaged, or does not belong to its card.")
    return content


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ModelError(f"{path} cannot be opened: {error.strerror}.") from error
