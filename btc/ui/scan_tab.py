"""Scans in; answer, overlay, table and report out. Layout and wiring only."""

import io
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gradio as gr

from btc.analysis import Analysis, analyze_case, analyze_slice
from btc.comparison import compare_case
from btc.decision import in_words, sentence_case
from btc.drawing import OPACITY
from btc.errors import BtcError
from btc.model import load_model, read_card
from btc.predict import predict
from btc.reading import File, find_cases, find_cases_among
from btc.records import Record, write_excel_csv
from btc.reporting import report
from btc.resources import ASSETS
from btc.ui import batch_view, study_view, views
from btc.ui.markup import data_url, panel
from btc.ui.uploads import uploads
from btc.ui.visits import EXPIRED, Visit, Visits

EXAMPLES = sorted((ASSETS / "examples").glob("*.png"))
PRIVATE: dict[str, Any] = {
    "api_visibility": "private",
    "show_progress": "hidden",
    "trigger_mode": "always_last",
}
Updates = dict[Any, Any]


class ScanTab:
    def __init__(self, models: dict[str, Path], first: str, visits: Visits) -> None:
        self.models, self.visits = models, visits
        self.cards = {name: read_card(folder) for name, folder in models.items()}
        self._lay_out(first)
        self._wire()

    def _lay_out(self, first: str) -> None:
        # Each holds a new token whenever there is a new upload, or another scan to show.
        self.opened, self.chosen = gr.State(), gr.State()
        with gr.Row(elem_id="desk"):
            with gr.Column(scale=3, min_width=260, elem_id="inputs"):
                with gr.Row(elem_classes="buttons"):
                    # The files themselves: gr.Image would clip 16-bit scans before we see them.
                    self.files = gr.UploadButton(
                        "Open files", variant="primary", file_count="multiple", size="md"
                    )
                    self.folder = gr.UploadButton(
                        "Open a folder", file_count="directory", size="md"
                    )
                self.examples = panel("examples", views.examples(EXAMPLES), views.BUTTON_CLICK)
                titles = [(views.model_title(name, c), name) for name, c in self.cards.items()]
                self.model = gr.Dropdown(titles, value=first, label="Model", filterable=False)
                self.about = panel("about", views.about(self.cards[first]))
                with gr.Row(elem_classes=["buttons", "controls"]):
                    self.pdf = gr.Button("PDF report", size="md")
                    self.compare = gr.Button("Compare models", size="md")
            with gr.Column(scale=6, min_width=300):
                self.viewer = panel("viewer", views.EMPTY_VIEWER)
                self.stack = panel("stack", js_on_load=study_view.SLICE_INPUT)
                panel("tools", views.TOOLS)
            with gr.Column(scale=4, min_width=300, elem_id="outputs"):
                self.answer = panel("answer", views.EMPTY_ANSWER)
                with gr.Group(elem_classes="controls"):
                    self.explained = gr.Radio([], label="Grad-CAM for", elem_id="explained")
                    self.opacity = gr.Slider(
                        0, 100, 100 * OPACITY, step=5, label="Opacity", buttons=[]
                    )
        with gr.Column(elem_id="batch"):
            self.table = panel("table", js_on_load=views.BUTTON_CLICK)
            self.csv = gr.Button("Download CSV", size="sm", elem_id="csv")
        self.comparison = panel("comparison")
        self.strip = panel("strip")
        # Carriers between the browser's scripts and Python.
        self.slice, self.download = gr.Number(visible=False), gr.JSON(visible=False)

    def _wire(self) -> None:
        tokens = [self.opened, self.chosen]
        for button in self.files, self.folder:
            button.upload(self.open_files, button, tokens, preprocess=False, **PRIVATE)
        self.examples.click(self.open_example, None, tokens, **PRIVATE)
        self.table.click(self.open_row, None, self.chosen, **PRIVATE)

        # One listener for both, so that an older answer can never be painted over a newer one.
        changes = [self.chosen.change, self.model.change]
        painted = [self.about, self.viewer, self.stack, self.answer, self.explained, self.strip]
        gr.on(changes, None, js="() => btc.wait()")
        gr.on(
            changes, self.show, [self.chosen, self.model], [*painted, self.comparison], **PRIVATE
        ).then(None, js="() => btc.ready()")
        gr.on(
            [self.opened.change, self.model.change],
            self.fill_table,
            self.model,
            self.table,
            **PRIVATE,
        )
        gr.on(
            [self.stack.input, self.explained.input],
            self.redraw,
            [self.explained, self.slice],
            [self.viewer, self.strip],
            js="label => [label, btc.slice()]",
            **PRIVATE,
        )
        # In the browser alone, so that the slider follows the hand.
        self.opacity.change(None, self.opacity, js="value => btc.display('heat', value / 100)")

        self.compare.click(self.show_comparison, None, self.comparison, **PRIVATE).success(
            None, js="() => btc.reveal('#comparison')"
        )
        for action, make in (self.pdf, self.make_pdf), (self.csv, self.make_csv):
            action.click(make, None, self.download, **PRIVATE).success(
                None, self.download, js="file => btc.save(file)"
            )

    def open_files(self, files: list[dict[str, Any]], request: gr.Request) -> list[uuid.UUID]:
        claim = uploads().claim(files)
        self.visits.start(request, find_cases_among(claim.files), claim)
        return [uuid.uuid4()] * 2

    def open_example(self, event: gr.EventData, request: gr.Request) -> list[uuid.UUID]:
        path = EXAMPLES[int(event.index) % len(EXAMPLES)]
        self.visits.start(request, find_cases(File.at(path, path.name)))
        return [uuid.uuid4()] * 2

    def open_row(self, event: gr.EventData, request: gr.Request) -> uuid.UUID:
        visit = self.visits.require(request)
        visit.selected = int(event.index) % len(visit.found.cases)
        return uuid.uuid4()

    def show(self, token: uuid.UUID | None, name: str, request: gr.Request) -> Updates:
        shown = dict.fromkeys([self.stack, self.strip, self.comparison], "") | {
            self.about: views.about(self.cards[name]),
            self.viewer: views.EMPTY_VIEWER,
            self.answer: views.problem("", EXPIRED) if token else views.EMPTY_ANSWER,
            self.explained: gr.update(choices=[], value=None),
        }
        if (visit := self.visits.get(request)) is None:
            return shown
        visit.model, visit.shown, case = name, None, visit.case
        try:
            analysis = analyze_case(case, load_model(self.models[name])).explained()
        except BtcError as error:
            return shown | {self.answer: views.problem(case.title, str(error))}
        visit.shown = case, analysis
        choices = [(sentence_case(in_words(c)), c) for c in analysis.probabilities or ()]
        remark = visit.found.skipped_text if len(visit.found.cases) == 1 else ""
        key_slice = analysis.study.key_slice if analysis.study else 0
        return shown | {
            self.answer: views.answer(analysis, remark),
            self.stack: study_view.plot(analysis),
            self.explained: gr.update(choices=choices, value=analysis.label),
            **self._pictures(analysis, analysis, key_slice, case.title),
        }

    def redraw(self, label: str | None, index: int, request: gr.Request) -> Updates:
        if (shown := self.visits.require(request).shown) is None:
            return {self.viewer: gr.skip()}
        case, analysis = shown
        index = int(index) % len(analysis.study.curve) if analysis.study else 0
        view = analyze_slice(analysis, index).explained(label)
        return self._pictures(analysis, view, index, case.title)

    def _pictures(self, analysis: Analysis, view: Analysis, index: int, title: str) -> Updates:
        if analysis.study:
            title = study_view.slice_title(analysis.study, index, title)
        return {self.viewer: views.viewer(view, title), self.strip: views.strip(view.prepared)}

    def fill_table(self, name: str, request: gr.Request) -> Iterator[str]:
        visit = self.visits.get(request)
        if visit is None or len(visit.found.cases) == 1:
            yield ""
            return
        records: list[Record] = []
        visit.model, visit.records, due = name, records, 0.0
        yield self._table(visit)
        for record in predict(visit.found.cases, load_model(self.models[name])):
            if self.visits.get(request) is not visit or visit.model != name:
                return
            records.append(record)
            if time.monotonic() > due:
                yield self._table(visit)
                # A long table is drawn less often, or drawing would outgrow the work.
                due = time.monotonic() + max(0.3, len(visit.found.cases) / 1000)
        yield self._table(visit)

    def _table(self, visit: Visit) -> str:
        classes = self.cards[visit.model].classes
        return batch_view.table(visit.found, visit.records, classes, visit.selected)

    def show_comparison(self, request: gr.Request) -> str:
        case, _ = self.visits.require(request).require_shown()
        return views.side_by_side(compare_case(case, self.models.values()))

    def make_pdf(self, request: gr.Request) -> list[str]:
        case, analysis = self.visits.require(request).require_shown()
        return ["btc-report.pdf", data_url(report(analysis, case.title), "application/pdf")]

    def make_csv(self, request: gr.Request) -> list[str]:
        visit = self.visits.require(request)
        write_excel_csv(visit.records, self.cards[visit.model].classes, file := io.StringIO())
        return ["btc-results.csv", data_url(file.getvalue().encode(), "text/csv")]
