"""Results as HTML. Pictures are inline, so nothing made from a scan is written to disk."""

import base64
import io
from html import escape
from pathlib import Path

from PIL import Image

from btc.analysis import Analysis
from btc.card import Card
from btc.decision import in_words, percent
from btc.drawing import OPACITY, fit, heat_colors, heat_layer, stage_picture
from btc.preprocessing import Prepared, resize
from btc.reading import read_scan
from btc.scan import Pixels
from btc.ui.captions import stage_captions

VIEW_SIDE, HEAT_SIDE, STAGE_SIDE, THUMBNAIL_SIDE = 1024, 256, 200, 128
BADGES = {"ok": "Answer", "uncertain": "Uncertain", "out_of_scope": "Out of scope"}

OTHER_TUMORS = "A tumor of another kind, such as a metastasis, will be given one of these names."
EMPTY_VIEWER = """<div class="screen empty"><strong>Drop a brain MRI slice here</strong>
<span>or paste one, open a file, or pick an example</span>
<small>JPEG, PNG, TIFF, BMP, GIF or WebP</small></div>"""
EMPTY_ANSWER = '<div class="verdict"><p class="note">The answer will appear here.</p></div>'
EXAMPLE_CLICK = """element.addEventListener('click', event => {
    const button = event.target.closest('button');
    if (button) trigger('click', {index: button.value});
});"""


def viewer(analysis: Analysis, name: str) -> str:
    pixels, heatmap = analysis.scan.pixels, analysis.heatmap
    shape = fit(pixels.shape, min(VIEW_SIDE, max(pixels.shape)))
    layers = _img(resize(pixels, shape[::-1]), "The scan", "scan")
    legend = ""
    if heatmap and heatmap.is_empty:
        legend = f"Empty map: no region speaks for {escape(in_words(heatmap.label))}"
    elif heatmap:
        alt = "Grad-CAM for {}, strongest at x {}, y {}".format(
            in_words(heatmap.label), *heatmap.peak or ()
        )
        layers += _img(heat_layer(heatmap, fit(pixels.shape, HEAT_SIDE)), alt, "heat")
        legend = f"Evidence: weak {_img(heat_colors()[None], 'to', 'ramp')} strong"
    return (
        f'<figure class="screen" style="--default-heat: {OPACITY}"><div>{layers}</div><figcaption>'
        f'<span class="name">{escape(name)}</span><span class="legend">{legend}</span>'
        "</figcaption></figure>"
    )


def answer(analysis: Analysis) -> str:
    html = _verdict(analysis.status, BADGES[analysis.status], analysis.message)
    if not analysis.probabilities:
        return (
            html + '<p class="note">The models know brain MRI only, not CT, X-rays or photos.</p>'
        )
    bars = "".join(
        f'<li class="{"top" if name == analysis.label else ""}">'
        f"<span>{escape(sentence_case(in_words(name)))}</span>"
        f'<meter value="{chance:.4f}" aria-label="{escape(in_words(name))}"></meter>'
        f"<b>{escape(percent(chance))}</b></li>"
        for name, chance in analysis.probabilities.items()
    )
    html += f'<ul class="bars">{bars}</ul>'
    card = analysis.model.card
    if card.caution:
        html += f'<p class="caution">{escape(card.caution)}</p>'
    if card.clear_class and len(card.classes) > 2:
        html += f'<p class="note">{OTHER_TUMORS}</p>'
    return html


def problem(name: str, message: str) -> str:
    return _verdict("error", "Cannot be read", message) + f'<p class="note">{escape(name)}</p>'


def strip(prepared: Prepared) -> str:
    stages = "".join(
        f"<li>{_img(stage_picture(prepared, stage, STAGE_SIDE), title, 'stage')}"
        f"<b>{number}. {title}</b><span>{caption}</span></li>"
        for number, (stage, title, caption) in enumerate(stage_captions(prepared), start=1)
    )
    return f'<ol aria-label="Preprocessing steps">{stages}</ol>'


def about(card: Card) -> str:
    html = f'<p class="note">{escape(card.description)}.'
    outside = card.metrics.get("outside")
    if outside and (figure := outside.figures.get("accuracy")):
        html += f" Right on {figure.value:.0%} of {figure.n} slices from other hospitals."
    return html + "</p>"


def examples(paths: list[Path]) -> str:
    buttons = ""
    for index, path in enumerate(paths):
        title = sentence_case(", ".join(path.stem.split("-")[1:]))
        thumbnail = resize(read_scan(path).pixels, (THUMBNAIL_SIDE, THUMBNAIL_SIDE))
        image = _img(thumbnail, f"Example {index + 1}: {title}", "thumbnail")
        buttons += f'<button value="{index}" title="{title}">{image}</button>'
    return f'<p class="note">Examples, from 3D Slicer and pyradiomics</p><div>{buttons}</div>'


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def _verdict(status: str, badge: str, message: str) -> str:
    return (
        f'<div class="verdict {status}" role="status"><b>{badge}</b><p>{escape(message)}</p></div>'
    )


def _img(pixels: Pixels, alt: str, css_class: str) -> str:
    kind = "png" if pixels.shape[2:] == (4,) else "jpeg"
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, quality=92, compress_level=1)
    data = base64.b64encode(file.getvalue()).decode()
    return f'<img class="{css_class}" alt="{escape(alt)}" src="data:image/{kind};base64,{data}">'
