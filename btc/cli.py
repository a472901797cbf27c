"""The `btc` command."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from btc.command import run_command
from btc.model import DEFAULT_MODEL, load_model
from btc.predict import predict
from btc.records import WRITERS, Record


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "btc",
        description="Classify brain MRI slices. For research and teaching, not diagnosis. "
        "With no command, start the page.",
    )
    parser.set_defaults(run=_serve)
    _add_model_option(parser, DEFAULT_MODEL)
    parser.add_argument("--host", help="address to listen on (default: this computer only)")
    parser.add_argument("--port", type=int, help="default: the first free one from 7860")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")

    command = parser.add_subparsers().add_parser("predict", help="classify files and folders")
    command.set_defaults(run=_predict)
    command.add_argument("paths", nargs="+", metavar="PATH", help="an image, or a folder of them")
    _add_model_option(command, argparse.SUPPRESS)
    command.add_argument("--explain", action="store_true", help="add the Grad-CAM peak")
    command.add_argument("--format", choices=WRITERS, default="table")
    command.add_argument("--overlays", type=Path, metavar="FOLDER", help="save Grad-CAM overlays")
    return run_command(parser, arguments)


def _add_model_option(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--model",
        default=default,
        metavar="NAME_OR_FOLDER",
        help=f"a bundled model, or a folder from btc-train (default: {DEFAULT_MODEL})",
    )


def _serve(options: argparse.Namespace) -> None:
    from btc.ui import build_page, launch  # Gradio takes seconds to import.

    launch(build_page(options.model), options.host, options.port, not options.no_browser)


def _predict(options: argparse.Namespace) -> int:
    model = load_model(options.model)
    statuses = set()

    def records() -> Iterator[Record]:
        for record in predict(options.paths, model, options.explain, options.overlays):
            statuses.add(record["status"])
            yield record

    WRITERS[options.format](records(), model.card.classes, sys.stdout)
    return 1 if "error" in statuses else 0
