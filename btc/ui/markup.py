"""Small pieces of HTML. Pictures are inline, so nothing made from a scan is written to disk."""

import base64
from html import escape
from typing import Literal

import gradio as gr

from btc.drawing import encode
from btc.records import printable
from btc.scan import Pixels


def text(words: str) -> str:
    return escape(printable(words))


def image(pixels: Pixels, alt: str, css_class: str) -> str:
    kind: Literal["png", "jpeg"] = "png" if pixels.shape[2:] == (4,) else "jpeg"
    source = data_url(encode(pixels, kind), f"image/{kind}")
    return f'<img class="{css_class}" alt="{text(alt)}" src="{source}" draggable="false">'


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def panel(name: str, value: str = "", js_on_load: str = "") -> gr.HTML:
    return gr.HTML(value, elem_id=name, apply_default_css=False, js_on_load=js_on_load)
