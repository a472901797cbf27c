"""Scores as Markdown tables, for the terminal and the docs."""

from collections.abc import Iterable, Sequence

from btc.card import Figure, Scores

SET_TITLES = {
    "validation": "Validation",
    "papers": "The papers' test half",
    "patients": "Test fold",
    "outside": "Other hospitals",
}
FIGURE_TITLES = {
    "accuracy": "Right class",
    "type_accuracy": "Right tumor type",
    "tumors_found": "Tumors found",
    "tumor_free_cleared": "Tumor-free slices cleared",
    "tumors_missed": 'Tumors called "no tumor"',
    "tumors_firmly_missed": 'Tumors given a firm "no tumor"',
    "firm": "Firm answers",
    "firm_accuracy": "Firm answers that are right",
    "others_refused": "Not brain MRI, refused",
    "brains_refused": "Brain MRI refused",
    "peak_in_outline": "Grad-CAM peak inside the outline",
    "calibration_error": "Expected calibration error",
    "flip_mirror": "Flips in a mirror",
    "flip_turn": "Flips when turned by 10°",
    "flip_dim": "Flips at half the brightness",
    "flip_jpeg": "Flips at JPEG quality 60",
    "flip_shrink": "Flips at half the resolution",
}


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [list(header), *map(list, rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def figure_text(figures: dict[str, Figure], name: str) -> str:
    if name not in figures:
        return ""
    f = figures[name]
    if name == "calibration_error":
        return f"{f.value:.3f} ({f.low:.3f} to {f.high:.3f}), n = {f.n}"
    return f"{f.value:.1%} ({100 * f.low:.1f} to {100 * f.high:.1f}), n = {f.n}"


def scores_text(title: str, scores: Scores) -> str:
    figures = ((FIGURE_TITLES[n], figure_text(scores.figures, n)) for n in scores.figures)
    classes = (
        (name, f"{c.precision:.3f}", f"{c.recall:.3f}", f"{c.f1:.3f}", str(c.n))
        for name, c in scores.by_class.items()
    )
    return "\n\n".join(
        [
            f"{title}: {scores.images} scans in {scores.groups} groups",
            markdown_table(("Figure", "Value (95% interval)"), figures),
            markdown_table(("Class", "Precision", "Recall", "F1", "n"), classes),
        ]
    )
