"""Learning curves, confusion matrices and ROC curves, drawn from a card alone."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from btc.card import Card, Scores
from btc.figures import SET_TITLES


def save_plots(card: Card, folder: Path) -> None:
    learning_curves(card).savefig(folder / "learning.png", dpi=80)
    for name, draw in (("confusion", _draw_confusion), ("roc", _draw_roc)):
        figure = Figure((4.6 * len(card.metrics), 4.4), layout="constrained")
        panels = figure.subplots(1, len(card.metrics), squeeze=False)[0]
        for axes, (set_name, scores) in zip(panels, card.metrics.items(), strict=True):
            draw(axes, card, scores)
            axes.set_title(f"{SET_TITLES[set_name]} (n = {np.sum(scores.confusion)})")
        figure.savefig(folder / f"{name}.png", dpi=80)


def learning_curves(card: Card) -> Figure:
    figure = Figure((9.2, 3.8), layout="constrained")
    epochs = range(1, len(card.history) + 1)
    for axes, measure in zip(figure.subplots(1, 2), ("accuracy", "loss"), strict=True):
        axes.plot(epochs, [row[measure] for row in card.history], label="training")
        axes.plot(
            epochs, [r[f"validation_{measure}"] for r in card.history], "--", label="validation"
        )
        axes.axvline(card.kept_epoch, color="grey", linestyle=":", label="kept")
        axes.set(xlabel="epoch", ylabel=measure)
        axes.legend()
    return figure


def _draw_confusion(axes: Axes, card: Card, scores: Scores) -> None:
    counts = np.array(scores.confusion)
    answers = [*card.classes, "refused"]
    if not counts[:, -1].any():
        counts, answers = counts[:, :-1], answers[:-1]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts):
        color = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(count), ha="center", va="center", color=color)
    axes.set_xticks(range(len(answers)), answers, rotation=30, ha="right", parse_math=False)
    axes.set_yticks(range(len(card.classes)), card.classes, parse_math=False)
    axes.set(xlabel="answer", ylabel="truth")


def _draw_roc(axes: Axes, card: Card, scores: Scores) -> None:
    axes.plot((0, 1), (0, 1), ":", color="grey", label="chance")
    for name, result in scores.by_class.items():
        if result.roc:
            axes.plot(*zip((0, 0), *result.roc, strict=True), label=f"{name}, AUC {result.auc:.3f}")
    axes.set(xlabel="false positive rate", ylabel="true positive rate")
    for text in axes.legend(loc="lower right").get_texts():
        text.set_parse_math(False)
