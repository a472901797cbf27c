"""The Evidence tab: what the models' cards say, as plots."""

from functools import cache

import gradio as gr

from btc.card import Card
from btc.figures import SET_TITLES, STORY_SETS, figure_text, pointing_rows
from btc.runs import compared_networks, recipe_accuracies
from btc.ui.desk import PRIVATE, Desk
from btc.ui.markup import panel, plot, text

STORY = """<h2>The test set decides the score</h2>
<p class="note">The papers' test set shares patients and pictures with its training set, and its
classes can be told apart by scanner alone. The hatched recipes are the papers' own. Each bar is
of a run that never trained on that set. Lines are 95% intervals.</p>"""
NETWORKS = """<h2>Would a larger network do better?</h2>
<p class="note">The large ones keep their ImageNet features, and only a last layer is trained. All
but focus have the CerevianNet paper's preprocessing. Lines are 95% intervals.</p>"""
POINTING = """<h2>Do the explanations point at the tumor?</h2>
<p class="note">On one outlined slice of each test patient. A method that does as well with random
weights shows the picture, not the model.</p>"""


def add_evidence_tab(desk: Desk, tab: gr.Tab) -> None:
    story = panel("story")
    model = desk.model_choice("Model to examine")
    details = panel("details")
    networks = panel("networks")

    @cache
    def draw_story() -> str:
        from btc import plots  # Matplotlib is slow to import.

        recipes = {n: f for n, f in recipe_accuracies().items() if set(STORY_SETS) <= set(f)}
        words = "; ".join(
            f"{name}, {title}: {figure_text(found, where)}"
            for name, found in recipes.items()
            for where, title in STORY_SETS.items()
        )
        return f'{STORY}<div class="plots wide">{plot(plots.story(recipes), words)}</div>'

    @cache
    def draw_networks() -> str:
        from btc import plots

        entries, html = compared_networks(), ""
        for where, title in STORY_SETS.items():
            words = "; ".join(
                f"{name}, {entry.milliseconds:.0f} ms, {figure_text(entry.accuracy, where)}"
                for name, entry in entries.items()
            )
            html += plot(plots.accuracy_by_latency(entries, where), f"{title}: {words}")
        return f'{NETWORKS}<div class="plots">{html}</div>'

    @cache
    def draw_details(name: str) -> str:
        from btc import plots

        card = desk.cards[name]
        kinds = {
            "Confusion matrix": plots.draw_confusion,
            "ROC curves": plots.draw_roc,
            "Calibration": plots.draw_calibration,
            "Error against coverage": plots.draw_risk,
        }
        html = ""
        for where in [key for key in card.metrics if key != "validation"] or card.metrics:
            title = SET_TITLES[where]
            panels = (
                plot(plots.scores_plot(draw, card, [where], kind), f"{kind}, {title}")
                for kind, draw in kinds.items()
            )
            html += f'<h2>{title}</h2><div class="plots">{"".join(panels)}</div>'
        curves = plot(plots.learning_curves(card), "Accuracy and loss by epoch")
        return f'{html}{_pointing(card)}<h2>Learning</h2><div class="plots wide">{curves}</div>'

    tab.select(draw_story, None, story, **PRIVATE).then(draw_networks, None, networks, **PRIVATE)
    gr.on([tab.select, model.change], draw_details, model, details, **PRIVATE)


def _pointing(card: Card) -> str:
    if card.pointing is None:
        return ""
    header, *rows = pointing_rows(card.pointing)
    head = "".join(f'<th scope="col">{text(title)}</th>' for title in header)
    body = "".join(f"<tr>{''.join(f'<td>{text(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f"{POINTING}<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
