"""The least that a Gradio app can be."""

import gradio as gr

with gr.Blocks() as page:
    gr.Markdown("Ready")

page.launch()
