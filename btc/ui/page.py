"""The page as a whole, and the server's settings."""

import os
import threading

import gradio as gr

from btc.analysis import analyze
from btc.model import DEFAULT_MODEL, ModelSource, bundled_models, model_folder, read_card
from btc.reading.limits import MAX_BYTES
from btc.resources import ASSETS
from btc.ui.scan_tab import EXAMPLES, add_scan_tab

QUEUE_LENGTH = 64
SWEEP_SECONDS, UPLOAD_SECONDS = 30, 120

HEADER = """
<header><h1>Brain tumor classifier</h1><p>For research and teaching, not diagnosis.</p></header>
"""


def build_page(model: ModelSource = DEFAULT_MODEL) -> gr.Blocks:
    """Build the page with `model` chosen, beside the bundled ones."""
    chosen = model_folder(model)
    read_card(chosen)
    folders = {name: model_folder(name) for name in bundled_models()}
    if chosen not in folders.values():
        folders = {f"{chosen.name} (yours)": chosen} | folders
    first = next(name for name, folder in folders.items() if folder == chosen)

    page = gr.Blocks(
        title="Brain tumor classifier",
        analytics_enabled=False,
        delete_cache=(SWEEP_SECONDS, UPLOAD_SECONDS),
        fill_width=True,
    )
    with page:
        gr.HTML(HEADER, apply_default_css=False)
        add_scan_tab(folders, first)
    page.queue(max_size=QUEUE_LENGTH, default_concurrency_limit=2, api_open=False)
    # TensorFlow loads while the browser opens, so the first scan does not wait for all of it.
    threading.Thread(target=analyze, args=(EXAMPLES[0], chosen, True), daemon=True).start()
    return page


def launch(
    page: gr.Blocks, host: str | None = None, port: int | None = None, browser: bool = True
) -> None:
    """Serve until interrupted, on loopback unless `host` or GRADIO_SERVER_NAME says otherwise."""
    page.launch(
        server_name=host,
        server_port=port,
        inbrowser=browser and "SPACE_ID" not in os.environ,
        share=False,
        pwa=True,
        favicon_path=ASSETS / "icon.svg",
        # System fonts: Gradio's themes would fetch theirs from Google.
        theme=gr.themes.Base(
            primary_hue="sky",
            neutral_hue="slate",
            font=["system-ui", "sans-serif"],
            font_mono=["ui-monospace", "monospace"],
        ).set(
            button_primary_background_fill="*primary_700",
            button_primary_background_fill_hover="*primary_800",
        ),
        css_paths=ASSETS / "style.css",
        js=(ASSETS / "page.js").read_text("utf-8"),
        max_file_size=MAX_BYTES,
        enable_monitoring=False,
        run_history=False,
        footer_links=[],
        ssr_mode=False,
    )
