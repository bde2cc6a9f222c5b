"""The options on the table: each pinned target beside the rule on screen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...study.pins import LETTERS, Option
from ...study.result import Result
from ...study.scenario import DEFAULT
from ..grids import Grid
from ..sentences import targets
from ..words import Words, capital, exact_percent, listing, number, plural
from .view import Frame, OptionData, OptionsData, View


@dataclass(frozen=True)
class _Figure:
    """One column of the table. `amounts` give its bars, with None where an option has no such figure."""

    heading: str
    kind: str
    amounts: list[float | None]
    texts: list[str]


def with_options(view: View, options: Sequence[Option], shown: Result | None, words: Words) -> View:
    """Add the table under a target's charts, and each option's letter on them. `shown` is the rule on screen."""
    figures = _figures(options, words)

    def row(place: int, option: Option) -> OptionData:
        cells = []
        for figure in figures:
            longest = max((abs(amount) for amount in figure.amounts if amount), default=1)
            cells.append((figure.texts[place], abs(figure.amounts[place] or 0) / longest, figure.kind))
        against = "on screen" if option.on_screen else _against(option.result, shown, words)
        return OptionData(
            letter=option.pin.letter,
            name=option.pin.name,
            target=_target(option, words),
            cells=cells,
            against=against,
            on_screen=option.on_screen,
        )

    table = OptionsData(
        header=["Target", *(figure.heading for figure in figures), "Against the rule on screen"],
        rows=[row(place, option) for place, option in enumerate(options)],
        cannot_pin=_why_not_pinned(options),
    )
    results = {option.pin.letter: option.result for option in options if option.result}
    return replace(view, options=table, charts=[chart.pinned(results) for chart in view.charts])


def considered_view(options: Sequence[Option], chosen: Result, words: Words) -> View:
    """The same table for a report, against the rule that was chosen."""
    figures = _figures(options, words)
    rows = [
        [
            f"{option.pin.letter}: {option.pin.name}" if option.pin.name else option.pin.letter,
            _target(option, words),
            *(figure.texts[place] for figure in figures),
            "chosen" if option.on_screen else _against(option.result, chosen, words),
        ]
        for place, option in enumerate(options)
    ]
    header = ["Option", "Target", *(figure.heading for figure in figures), "Against the chosen rule"]
    note = "Each promise is for its own option. Check the one that was chosen on a second file."
    promised = any(option.result and option.result.promise for option in options)
    grid = Grid("The options that were considered", header, rows, note if promised else "", prose=True)
    return View(Frame(""), grids=[grid])


def _why_not_pinned(options: Sequence[Option]) -> str:
    if any(option.on_screen for option in options):
        return "This one is pinned."
    return "Remove an option to pin another." if len(options) == len(LETTERS) else ""


def _figures(options: Sequence[Option], words: Words) -> list[_Figure]:
    results = [option.result for option in options]

    def counted(heading: str, kind: str, shares: list[float | None]) -> _Figure:
        texts = ["" if share is None else words.count(share) for share in shares]
        return _Figure(heading, kind, shares, texts)

    reviews = [result.gamma if result else None for result in results]
    mistakes = [result.system_errors if result and result.risk is not None else None for result in results]
    costs = [result.cost * words.volume if result and result.cost is not None else None for result in results]
    figures = [counted(f"{capital(words.undecided)}, of {words.of_volume}", "review", reviews)]
    if any(share is not None for share in mistakes):
        figures.append(counted("Mistakes", "wrong", mistakes))
    if any(cost is not None for cost in costs):
        figures.append(_Figure("Cost", "cost", costs, ["" if cost is None else number(cost) for cost in costs]))
    return figures


def _target(option: Option, words: Words) -> str:
    if option.target is None:
        return "It does not fit this source."
    target = option.result.target if option.result else option.target
    parts = [targets.in_brief(words, target), *targets.own_settings(words, target)]
    if option.result and option.result.not_met:
        parts.append(f"not met: {targets.limits_in_words(option.result.not_met)}")
    if option.unmet:
        parts.append(f"not met: {targets.where_not_met(option.unmet)}")
    if option.result is None:
        parts.append("out of reach")
    elif option.result.promise is None and not option.pin.settings.get("promise", True) and target.limits:
        parts.append("no promise")
    elif target.confidence not in (None, DEFAULT.confidence):
        parts.append(f"at {exact_percent(target.confidence or 0)} confidence")
    return "; ".join(parts)


def _against(own: Result | None, other: Result | None, words: Words) -> str:
    """Say how one rule differs from another, as in "424 fewer reviews and 110 more mistakes"."""
    if own is None or other is None:
        return ""

    def change(before: float, after: float, noun: str) -> str:
        text = words.change(before, after)
        count = text.rsplit(" ", 1)[0]
        return f"as many {noun}s" if count == "0" else f"{text} {plural(noun, count)}"

    parts = [change(other.gamma, own.gamma, "review")]
    if own.risk is not None and other.risk is not None:
        parts.append(change(other.system_errors, own.system_errors, "mistake"))
    if own.cost is not None and other.cost is not None and own.cost != other.cost:
        way = "less" if own.cost < other.cost else "more"
        parts.append(f"{number(abs(own.cost - other.cost) * words.volume)} {way} in cost")
    return "the same" if all(part.startswith("as many") for part in parts) else listing(parts)
