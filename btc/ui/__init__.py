"""The Gradio page. Nothing outside this package imports Gradio."""

from btc.ui.page import build_page, launch

__all__ = ["build_page", "launch"]
