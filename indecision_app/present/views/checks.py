"""All that is shown of a check, and the line that leads a page or a report when there are several."""

from collections.abc import Sequence

from ...study.checking import Check
from ...study.verdicts import Verdict
from ..words import Words, as_html, plain, stressed
from .groups import group_view
from .over_time import time_headline, time_view
from .second_file import VERDICTS, second_file_view
from .view import View


def check_views(check: Check, words: Words) -> list[View]:
    """Return the views of a check. The first one has the verdict."""
    views = [time_view(check, check.watch, words)] if check.watch else []
    if check.watch is None or check.outcome.labelled:
        views.append(second_file_view(check, words))
    return [*views, group_view(check.breakdown, words)] if check.breakdown else views


def verdict_line(check: Check, words: Words) -> str:
    return time_headline(check, check.watch, words) if check.watch else f"{stressed(VERDICTS[check.verdict])}."


def leading_verdict(checks: Sequence[Check], words: Words) -> tuple[Verdict, str] | None:
    """Return the worst verdict of all the files, and a line that names the file that gave it."""
    judged = [check for check in checks if check.verdict is not Verdict.DESCRIBED]
    if not judged:
        return None
    worst = max(judged, key=lambda check: check.verdict)
    line = f"{plain(worst.reading.table.name)}: {verdict_line(worst, words)}"
    if worst.on_own_rows:
        line += " It is the rule's own file, so this is no independent check."
    return worst.verdict, f"{line} That is the worst finding in {len(judged)} files." if len(judged) > 1 else line


def verdict_html(verdict: Verdict, line: str) -> str:
    return f'<p class="ind-verdict ind-{verdict.word}" role="status">{as_html(line)}</p>'
