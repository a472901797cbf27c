"""Start the page. Hugging Face Spaces runs this file."""

from btc.ui import build_page, launch

demo = build_page()

if __name__ == "__main__":
    launch(demo)
