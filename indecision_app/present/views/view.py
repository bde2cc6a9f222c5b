"""The parts of a view, and the stops of its slider."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

import numpy as np

import indecision_core as ic

from ...study.lineup import Lineup
from ...study.picture import Picture
from ...study.result import Attempt, Result
from ...study.subject import Subject
from ...study.target import Target
from ...tables import Reading
from .. import headlines, sentences
from ..figures.chart import Chart, Mark
from ..figures.distributions import edge_marks, grip_marks, picture_chart, region_marks
from ..figures.dots import dots_spec
from ..grids import Grid
from ..refusals import explained
from ..rule_words import regions_in_words, rule_in_words
from ..words import Words, as_typed

MOST_STOPS, CELLS_A_STOP = 125, 12
LET_GO = "Let go of the slider to see why."


@dataclass(frozen=True)
class Frame:
    """What changes with a slider: the sentences, the counts, the dots, and each chart's marks."""

    headline: str
    details: Sequence[str] = ()
    marks: dict[str, list[Mark]] = field(default_factory=dict)
    standing: str = ""  # one line under the headline; where charts lead, the details come after them
    counts: dict[str, Any] | None = None
    dots: str = ""
    specs: dict[str, dict[str, Any]] = field(default_factory=dict)  # parts of charts that are drawn anew


@dataclass(eq=False)
class Track:
    """A slider's stops. Their frames are made once, when a browser asks for them."""

    stops: Sequence[float]
    make_frames: Callable[[], Sequence[Frame]] | None = None  # without, each is asked for as it is needed
    serial: str = field(default_factory=lambda: uuid4().hex)
    _json: str = ""

    def changed(self, change: Callable[[Frame], Frame], kept: slice = slice(None)) -> Track:
        make = self.make_frames
        return Track(self.stops[kept], make and (lambda: list(map(change, make()[kept]))))

    @property
    def json(self) -> str:
        self._json = self._json or to_json(list(map(vars, self.make_frames())) if self.make_frames else None)
        return self._json


def to_json(data: object) -> str:
    return json.dumps(data, allow_nan=False, separators=(",", ":"))


@dataclass(frozen=True)
class Control:
    """The slider for one setting of the scenario. Rates are shown in percent."""

    setting: str
    label: str
    value: float | None
    track: Track
    in_percent: bool = True
    within_reach: float | None = None  # offered when `value` is not
    side: int | None = None  # the edge of the band that it moves, if only one

    def _shown(self, value: float | None) -> float | None:
        return value and as_typed(100 * value if self.in_percent else value)

    def data(self, *, whole: bool) -> dict[str, Any]:
        """`whole` has its frames in it, for where there is no server to ask."""
        numbers = {"value": self._shown(self.value), "within_reach": self._shown(self.within_reach)}
        frames = (
            {"frames": json.loads(self.track.json)}
            if whole
            else {"track": self.track.make_frames and self.track.serial}
        )
        names = {"setting": self.setting, "label": self.label, "unit": "%" * self.in_percent, "side": self.side}
        return names | numbers | frames | {"stops": list(map(self._shown, self.track.stops))}


@dataclass
class View:
    frame: Frame
    charts: Sequence[Chart] = ()
    controls: Sequence[Control] = ()
    warnings: list[str] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    leading: int = 0  # how many charts lead: the picture, then one beside it. All else is then a click away.
    dots: dict[str, Any] | None = None
    public_wording: dict[str, str] = field(default_factory=dict)  # of the warnings that may quote a file's cells

    def add_notices(self, reading: Reading, *, prefix: str = "", skipped: Sequence[str] = ()) -> None:
        for notice, public in zip(reading.notices, reading.public_notices, strict=True):
            if notice not in skipped:
                self.warnings.append(prefix + notice)
                self.public_wording[prefix + notice] = prefix + public

    def for_others(self) -> View:
        """With no cell's text in it."""
        return replace(self, warnings=[self.public_wording.get(warning, warning) for warning in self.warnings])

    def data(self, *, whole: bool = False) -> dict[str, Any]:
        """What assets/board.js draws."""
        return {
            "frame": vars(self.frame),
            "controls": [control.data(whole=whole) for control in self.controls],
            "charts": [chart.spec() for chart in self.charts],
            "leading": self.leading,
            "dots": self.dots,
            "warnings": self.warnings,
            "notes": self.notes,
            "tables": ["".join(grid.html() for grid in self.grids if grid.leads == first) for first in (True, False)],
        }


def round_stops(highest: float, *, zero: bool = False) -> list[float]:
    """Round values up to just past `highest`.

    >>> stops = round_stops(0.1587)
    >>> stops[:2], stops[-1]
    ([0.002, 0.004], 0.16)
    """
    unit = 10.0 ** np.floor(np.log10(highest / MOST_STOPS))
    step = next(unit * size for size in (1, 2, 2.5, 5, 10, 20) if highest / (unit * size) <= MOST_STOPS)
    return [float(f"{step * k:.6g}") for k in range(not zero, int(np.ceil(highest / step - 1e-9)) + 1)]


def affordable(stops: Sequence[float], subject: Subject, target: Target) -> list[float]:
    """Each stop solves every class and group again, so with many of those a slider has fewer."""
    cells = (subject.n_classes if target.each_class else 1) * max(len(subject.layout.groups), 1)
    return list(stops[:: -min(cells // CELLS_A_STOP + 1, max(len(stops) // 6, 1))][::-1])


def picture_of(subject: Subject) -> Picture:
    return subject.remember("picture", lambda: Picture.of(subject.source, subject.window))


def lineup_of(subject: Subject, amount: str | None = None) -> Lineup:
    return subject.remember(("lineup", amount), lambda: Lineup.of(subject.source, subject.amounts(amount)))


def rule_on_picture(subject: Subject, words: Words, rule: ic.Rule, source: ic.Source) -> tuple[str, list[Mark]]:
    """The rule as a sentence, and as marks on the subject's picture."""
    picture = picture_of(subject)
    regions = picture.regions(rule, source)
    marks = region_marks(picture, words, regions) + edge_marks(picture, regions)
    if isinstance(source, ic.Mixture):
        return regions_in_words(words, regions, source.discrete), marks
    return rule_in_words(words, rule, subject.sample), marks


def leading_picture(subject: Subject, words: Words, target: Target) -> Chart:
    """A mixture that the app made can be reshaped by hand."""

    def made() -> Chart:
        picture = picture_of(subject)
        chart = picture_chart(picture, words, "after", f"Where the {words.cases} lie")
        chart.grips = grip_marks(picture, words, subject.spec) if subject.spec else []
        chart.title += ": drag a class, or an edge of the band" if subject.spec else ""
        if subject.sample and (target.each_group or (target.each_class and subject.n_classes > 2)):
            chart.title += ": the thresholds differ, so no one band is drawn"
        return chart

    return subject.remember(("leading", words, target.each_class), made)


def at_a_glance(subject: Subject, words: Words, result: Result, unreviewed: float | None = None) -> dict[str, Any]:
    """A frame's counts and dots."""
    return {
        "counts": headlines.counts(words, result, unreviewed),
        "dots": lineup_of(subject, result.target.amount).dots(result),
    }


def under_the_rule(subject: Subject, words: Words, result: Result) -> list[str]:
    """What follows the rule wherever it is stated: who else is reviewed, the promise, and the end-to-end figures."""
    lines = present(sentences.unscored(words, result.gamma, subject.sample))
    if subject.sample is None:
        return lines + present(sentences.reviewers(words, result), sentences.set_aside(words, result.target))
    return lines + present(sentences.ungrouped(words, subject.sample.ungrouped)) + sentences.assurance(words, result)


def why_not(made: Attempt) -> str:
    """A slider's preview is refused without a reason, since finding one takes time."""
    return explained(made.refusal) if made.refusal and made.refusal.reason else LET_GO


def moved(target: Target, setting: str, value: float | None) -> Target:
    change: dict[str, Any] = {setting: value}
    return replace(target, **change)


def gamma_stops(target: Target) -> list[float]:
    """A share to review cannot be set above its cap."""
    return [k / 100 for k in range(100) if k / 100 <= (target.max_gamma or 1)]


def dots_of(subject: Subject, words: Words, amount: str | None = None) -> dict[str, Any]:
    return dots_spec(words, lineup_of(subject, amount))


def lines_of(views: Sequence[View]) -> list[str]:
    """For a terminal."""
    lines = []
    for view in views:
        lines += ["", view.frame.headline, *view.frame.details, *view.warnings]
        lines += [f"\n{grid.text()}" for grid in view.grids]
    return lines


def present(*texts: str | None) -> list[str]:
    return [text for text in texts if text]
