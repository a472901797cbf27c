"""A card's figures in words."""

from btc.card import Figure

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


def figure_text(figures: dict[str, Figure], name: str) -> str:
    if name not in figures:
        return ""
    f = figures[name]
    if name == "calibration_error":
        return f"{f.value:.3f} ({f.low:.3f} to {f.high:.3f}), n = {f.n}"
    return f"{f.value:.1%} ({100 * f.low:.1f} to {100 * f.high:.1f}), n = {f.n}"
