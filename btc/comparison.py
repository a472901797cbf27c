"""Every bundled model on one scan, and what they disagree on."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from btc.analysis import Analysis, analyze_case
from btc.model import ModelSource, bundled_models, load_model
from btc.reading import Case, ScanSource, find_case
from btc.records import Record, record
from btc.wording import in_words


class Comparison(NamedTuple):
    summary: str
    analyses: list[Analysis]

    def records(self, case: Case) -> list[Record]:
        return [record(case, analysis) for analysis in self.analyses]


def compare(source: ScanSource) -> Comparison:
    """Analyze what `btc.analyze` takes with every bundled model, with Grad-CAM."""
    return compare_case(find_case(source))


def compare_case(case: Case, models: Iterable[ModelSource] = ()) -> Comparison:
    case = replace(case, load=cache(case.load))
    analyses = [analyze_case(case, load_model(m)).explained() for m in models or bundled_models()]
    return Comparison(summarize(analyses), analyses)


def summarize(analyses: list[Analysis]) -> str:
    camps = defaultdict(list)
    for analysis in analyses:
        camps[analysis.label].append(analysis)
    if list(camps) == [None]:
        return analyses[0].message

    if len(camps) == 1:
        summary = f"All {len(analyses)} models lean to {in_words(analyses[0].label or '')}."
    else:
        parts = (
            f"{in_words(label or 'no answer')} from {_names(camp)}" for label, camp in camps.items()
        )
        summary = f"The models disagree: {'; '.join(parts)}."
    if unsure := [analysis for analysis in analyses if analysis.status == "uncertain"]:
        summary += f" {_names(unsure)} {'is' if len(unsure) == 1 else 'are'} unsure."
    if len(camps) > 1 and (weak := [a for a in analyses if a.model.card.caution]):
        summary += f" Do not rely on {_names(weak)} for new scans."
    return summary


def _names(analyses: list[Analysis]) -> str:
    *others, last = (analysis.model.name for analysis in analyses)
    return f"{', '.join(others)} and {last}" if others else last
