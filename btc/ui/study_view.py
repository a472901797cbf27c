"""A study's plot of tumor probability along the stack, which is also its slice slider."""

from btc.analysis import Analysis
from btc.decision import in_words, percent
from btc.study import Study
from btc.ui.markup import text

SLICE_INPUT = "element.addEventListener('input', () => trigger('input'));"


def plot(analysis: Analysis) -> str:
    if (study := analysis.study) is None:
        return ""
    count = len(study.curve)
    subject = "tumor" if analysis.model.card.clear_class else in_words(analysis.label or "")
    bars, gaps = "", ""
    for index, chance in enumerate(study.curve):
        if chance is None:
            gaps += f"M{index} 1h1v-1h-1z"
        else:
            bars += f"M{index} 1h1v-{max(chance, 0.02):.3f}h-1z"
    return (
        f'<div class="curve" style="--slices: {count}">'
        f'<svg viewBox="0 0 {count} 1" preserveAspectRatio="none" aria-hidden="true">'
        f'<path class="gaps" d="{gaps}"/><path class="chances" d="{bars}"/></svg>'
        f'<input type="range" aria-label="Slice" min="0" max="{count - 1}" '
        f'value="{study.key_slice}"></div>'
        f'<p class="note">Probability of {text(subject)} by slice, 0 to 100%. '
        f"Grey: not scored. Key slice: {study.key_slice + 1}.</p>"
    )


def slice_title(study: Study, index: int, name: str) -> str:
    chance = study.curve[index]
    score = "not scored" if chance is None else percent(chance)
    return f"Slice {index + 1} of {len(study.curve)} ({score}) · {name}"
