"""Results of runs whose weights are not shipped. They are kept in `weights/runs/`."""

from btc.card import Card, Figure
from btc.figures import accuracies
from btc.model import DEFAULT_MODEL, bundled_models, model_folder, read_card
from btc.resources import WEIGHTS
from btc.schema import Schema

RUNS = WEIGHTS / "runs"


class Entry(Schema):
    """One network in a comparison. `milliseconds` is one pass of its graph on one core."""

    network: str
    size: int
    frozen_share: float
    parameters: int
    multiply_adds: int
    milliseconds: float
    accuracy: dict[str, Figure]

    @property
    def trained(self) -> str:
        if self.frozen_share == 1:
            return "head only"
        return f"last {1 - self.frozen_share:.0%}" if self.frozen_share else "all"


class Ranking(Schema):
    """What `btc-train compare` found. `default` is the default model, timed beside the others."""

    processor: str
    winner: str
    entries: dict[str, Entry]
    default: Entry
    not_run: dict[str, str]


def read_run(name: str) -> Card:
    return Card.model_validate_json((RUNS / f"{name}.json").read_bytes())


def read_ranking(split: str) -> Ranking:
    return Ranking.model_validate_json((RUNS / "compare" / f"{split}.json").read_bytes())


def compared_networks() -> dict[str, Entry]:
    """The default model and each stored candidate, with its accuracy from both splits' runs."""
    patients, papers = read_ranking("patients"), read_ranking("papers")
    default = papers.default.model_copy(update={"accuracy": recipe_accuracies()[DEFAULT_MODEL]})
    entries = patients.entries | papers.entries
    for name, entry in entries.items():
        found = {
            where: figure
            for ranking, sets in ((papers, ["papers"]), (patients, ["figshare", "outside"]))
            if name in ranking.entries
            for where, figure in ranking.entries[name].accuracy.items()
            if where in sets
        }
        entries[name] = entry.model_copy(update={"accuracy": found})
    return {DEFAULT_MODEL: default} | entries


def recipe_accuracies() -> dict[str, dict[str, Figure]]:
    """Each bundled recipe's accuracy on each set.

    A model has trained on the test scans of the split that it was not made for. That figure comes
    from `MODEL.SPLIT.json`, a run of the same recipe on the other split, if there is one.
    """
    found: dict[str, dict[str, Figure]] = {}
    for name in bundled_models():
        for path in RUNS.glob(f"{name}.*.json"):
            found[name] = accuracies(read_run(path.stem))
        found[name] = found.get(name, {}) | accuracies(read_card(model_folder(name)))
    return found
