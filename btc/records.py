"""The record of one scan, and its forms as JSON lines, CSV and a table."""

import csv
import json
from collections.abc import Callable, Iterable
from typing import Any, TextIO

from btc.analysis import Analysis

Record = dict[str, Any]


def record(path: str, analysis: Analysis) -> Record:
    fields: Record = {"path": path, "model": analysis.model.name, "status": analysis.status}
    if analysis.probabilities:
        fields["label"] = analysis.label
        fields["probabilities"] = {k: round(p, 6) for k, p in analysis.probabilities.items()}
    if analysis.heatmap:
        fields["peak"] = analysis.peak
    return fields | {"message": analysis.message}


def error_record(path: str, model: str, message: str) -> Record:
    return {"path": path, "model": model, "status": "error", "message": message}


def write_jsonl(records: Iterable[Record], classes: list[str], out: TextIO) -> None:
    for one in records:
        print(json.dumps(one), file=out, flush=True)


def write_csv(records: Iterable[Record], classes: list[str], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    header = ["path", "model", "status", "label", *classes, "peak_x", "peak_y", "message"]
    writer.writerow(map(_as_spreadsheet_text, header))
    for one in records:
        names = [_as_spreadsheet_text(one.get(key, "")) for key in header[:4]]
        chances = [one.get("probabilities", {}).get(name, "") for name in classes]
        writer.writerow([*names, *chances, *(one.get("peak") or ("", "")), one["message"]])


def write_table(records: Iterable[Record], classes: list[str], out: TextIO) -> None:
    """Rows appear as they are ready, so the path, whose width is unknown, goes last."""
    widths = [len("out_of_scope"), max(5, *map(len, classes)), *(max(6, len(c)) for c in classes)]

    def line(cells: list[str], path: str) -> None:
        print(*map(str.ljust, cells, widths), _printable(path), sep="  ", file=out, flush=True)

    line(["status", "label", *classes], "path")
    for one in records:
        chances = [f"{p:6.1%}" for p in one.get("probabilities", {}).values()] or ["-"] * len(
            classes
        )
        note = "" if one["status"] == "ok" else f": {one['message']}"
        if "peak" in one:
            note += " (peak at {}, {})".format(*one["peak"]) if one["peak"] else " (empty map)"
        line([one["status"], one.get("label", "-"), *chances], one["path"] + note)


WRITERS: dict[str, Callable[[Iterable[Record], list[str], TextIO], None]] = {
    "table": write_table,
    "csv": write_csv,
    "jsonl": write_jsonl,
}


def _as_spreadsheet_text(text: str) -> str:
    """Keep a spreadsheet from running a file name as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def _printable(text: str) -> str:
    """Keep a terminal from obeying control characters in a file name."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
