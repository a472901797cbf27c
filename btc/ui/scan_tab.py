"""One scan in, its answer, overlay and preprocessing out. Layout and wiring only."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr

from btc.analysis import analyze_scans
from btc.decision import in_words
from btc.drawing import OPACITY
from btc.errors import BtcError, ScanError
from btc.model import load_model, read_card
from btc.reading import read_scan
from btc.resources import ASSETS
from btc.scan import Scan
from btc.ui import views

EXAMPLES = sorted((ASSETS / "examples").glob("*.png"))
SCAN_SECONDS = 3600


@dataclass(frozen=True, eq=False)
class Opened:
    """What a visitor opened last: a scan, or the reason that it is none."""

    name: str
    scan: Scan | str


def add_scan_tab(models: dict[str, Path], first: str) -> None:
    cards = {name: read_card(folder) for name, folder in models.items()}
    opened = gr.State(time_to_live=SCAN_SECONDS)

    with gr.Row(elem_id="desk"):
        with gr.Column(scale=3, min_width=260, elem_id="inputs"):
            # The file itself: gr.Image would clip 16-bit scans before we see them.
            upload = gr.UploadButton("Open a scan", variant="primary")
            examples = _html("examples", views.examples(EXAMPLES), js_on_load=views.EXAMPLE_CLICK)
            model = gr.Dropdown(
                [(f"{n} (unreliable)" if card.caution else n, n) for n, card in cards.items()],
                value=first,
                label="Model",
                filterable=False,
            )
            about = _html("about", views.about(cards[first]))
        with gr.Column(scale=6, min_width=300):
            viewer = _html("viewer", views.EMPTY_VIEWER)
        with gr.Column(scale=4, min_width=300, elem_id="outputs"):
            answer = _html("answer", views.EMPTY_ANSWER)
            with gr.Group(elem_classes="controls"):
                explained = gr.Radio([], label="Grad-CAM for", elem_id="explained")
                opacity = gr.Slider(0, 100, 100 * OPACITY, step=5, label="Opacity", buttons=[])
    strip = _html("strip", "")

    def show(
        current: Opened | None, name: str, label: str | None, event: gr.EventData
    ) -> dict[Any, Any]:
        blank = {about: views.about(cards[name]), strip: "", explained: gr.Radio([], value=None)}
        blank |= {viewer: views.EMPTY_VIEWER, answer: views.EMPTY_ANSWER}
        if current is None:
            return blank
        try:
            if isinstance(current.scan, str):
                raise ScanError(current.scan)
            explain = label if label and isinstance(event.target, gr.Radio) else True
            (analysis,) = analyze_scans([current.scan], load_model(models[name]), explain)
        except BtcError as error:
            return blank | {answer: views.problem(current.name, str(error))}
        shown = blank | {
            viewer: views.viewer(analysis, current.name),
            answer: views.answer(analysis),
        }
        if analysis.heatmap:
            choices = [(views.sentence_case(in_words(c)), c) for c in cards[name].classes]
            shown[explained] = gr.Radio(choices, value=analysis.heatmap.label)
            shown[strip] = views.strip(analysis.prepared)
        return shown

    def open_example(event: gr.EventData) -> Opened:
        return _open(EXAMPLES[int(event.index) % len(EXAMPLES)])

    private: dict[str, Any] = {
        "api_visibility": "private",
        "show_progress": "hidden",
        "trigger_mode": "always_last",
    }
    upload.upload(_open, upload, opened, **private)
    examples.click(open_example, None, opened, **private)
    # One listener for all three, so that an older result can never be painted over a newer one.
    changes = [opened.change, model.change, explained.input]
    outputs = [about, viewer, answer, explained, strip]
    gr.on(changes, None, js="() => { document.body.classList.add('busy') }")
    gr.on(changes, show, [opened, model, explained], outputs, **private).then(
        None, js="() => { document.body.classList.remove('busy') }"
    )
    # In the browser alone, so that the slider follows the hand.
    opacity.change(None, opacity, js="v => document.body.style.setProperty('--heat', v / 100)")


def _open(file: str | Path) -> Opened:
    try:
        return Opened(Path(file).name, read_scan(file))
    except ScanError as error:
        return Opened(Path(file).name, str(error))


def _html(name: str, value: str, js_on_load: str = "") -> gr.HTML:
    return gr.HTML(value, elem_id=name, apply_default_css=False, js_on_load=js_on_load)
