"""A view is all that is shown of one result: a frame of sentences, with charts, sliders and tables."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NotRequired, TypedDict
from uuid import uuid4

from indecision_core.sources.memory import Memory

from ...study.limit_map import round_step
from ...study.lineup import Lineup
from ...study.picture import Picture
from ...study.subject import Subject
from ...tables import Reading
from ..figures.chart import Chart
from ..figures.specs import ChartParts, ChartSpec, DotsSpec, Mark
from ..grids import Grid
from ..headlines import LargeCounts
from ..words import as_typed


class ControlData(TypedDict):
    """A slider as assets/slider.js reads it. It has either its `frames`, or a `track` by which to ask for them."""

    setting: str
    label: str
    unit: str
    is_power: bool
    by_ratios: bool
    side: int | None
    value: float | None
    within_reach: float | None
    stops: list[float | None]
    frames: NotRequired[list[dict[str, object]] | None]
    track: NotRequired[str | None]


class SurfaceData(TypedDict):
    """Two settings that move together. It has either its `frames`, by y and then by x, or a `serial` to ask by."""

    settings: list[str]
    stops: list[list[float]]
    frames: NotRequired[list[list[dict[str, object]]]]
    serial: NotRequired[str]


class OptionData(TypedDict):
    """A pinned option, as assets/options.js reads it."""

    letter: str
    name: str
    target: str
    cells: list[tuple[str, float, str]]  # each figure, the length of its bar from 0 to 1, and its kind
    against: str
    on_screen: bool


class OptionsData(TypedDict):
    header: list[str]
    rows: list[OptionData]
    cannot_pin: str  # the reason, if the rule on screen cannot be pinned


class BoardData(TypedDict):
    """A view as assets/board.js reads it."""

    frame: dict[str, object]  # the fields of a Frame
    controls: list[ControlData]
    surface: SurfaceData | None
    chips: list[str]
    notice: str
    options: OptionsData | None
    charts: list[ChartSpec]
    leading: int
    dots: DotsSpec | None
    warnings: list[str]
    notes: list[str]
    tables: list[str]  # the HTML of the tables that lead, then that of the rest


@dataclass(frozen=True)
class Frame:
    """What changes with a slider: the sentences, the counts, the dots, and each chart's marks."""

    headline: str
    details: Sequence[str] = ()
    marks: dict[str, list[Mark]] = field(default_factory=dict)
    standing: str = ""  # one line under the headline; where charts lead, the details come after them
    counts: LargeCounts | None = None
    dots: str = ""
    specs: dict[str, ChartParts] = field(default_factory=dict)  # parts of charts that are drawn anew


@dataclass(eq=False)
class Track:
    """A slider's stops. Their frames are made once, when a browser asks for them."""

    stops: Sequence[float]
    make_frames: Callable[[], Sequence[Frame]] | None = None  # without, each is asked for as it is needed
    serial: str = field(default_factory=lambda: uuid4().hex)
    _json: str = ""

    def changed(self, change: Callable[[Frame], Frame]) -> Track:
        """Return a track with `change` applied to each frame."""
        make = self.make_frames
        return Track(self.stops, make and (lambda: list(map(change, make()))))

    @property
    def json(self) -> str:
        self._json = self._json or to_json(list(map(vars, self.make_frames())) if self.make_frames else None)
        return self._json


@dataclass(eq=False)
class Surface:
    """Two limits, given as fractions. They have too many pairs of stops to make ahead, so each is asked for."""

    settings: tuple[str, str]
    stops: tuple[Sequence[float], Sequence[float]]
    frame_at: Callable[[float, float], Frame]
    most_carried: int  # stops along each axis, on a page that has no server to ask
    serial: str = field(default_factory=lambda: uuid4().hex)
    _made: Memory = field(default_factory=lambda: Memory(200), init=False)

    def changed(self, change: Callable[[Frame], Frame]) -> Surface:
        return replace(self, frame_at=lambda x, y: change(self.frame_at(x, y)))

    def json(self, x: float, y: float) -> str:
        return self._made.recall((x, y), lambda: to_json(vars(self.frame_at(x, y))))

    def data(self, values: Mapping[str, float | None], *, whole: bool) -> SurfaceData:
        """With `whole` it carries the frames of a few stops, among which are the present `values`."""
        across, up = self.stops
        if whole:
            across, up = (self._few(own, values[name]) for own, name in zip(self.stops, self.settings, strict=True))
        in_percent = [[as_typed(100 * stop) for stop in stops] for stops in (across, up)]
        data = SurfaceData(settings=list(self.settings), stops=in_percent)
        if whole:
            data["frames"] = [[vars(self.frame_at(x, y)) for x in across] for y in up]
        else:
            data["serial"] = self.serial
        return data

    def _few(self, stops: Sequence[float], value: float | None) -> list[float]:
        step = round_step(stops[-1] - stops[0], self.most_carried)
        rounder = [stop for stop in stops if abs(stop / step - round(stop / step)) < 1e-6]
        return sorted({*rounder, value or stops[0]})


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
    is_power: bool = False  # whether its value n stands for 10⁻ⁿ
    by_ratios: bool = False  # whether equal moves of the slider multiply the value alike
    side: int | None = None  # the edge of the band that it moves, if only one

    def _shown(self, value: float | None) -> float | None:
        return value and as_typed(100 * value if self.in_percent else value)

    def data(self, *, whole: bool) -> ControlData:
        """Describe the slider. With `whole` it carries its frames, for a page that has no server to ask."""
        data = ControlData(
            setting=self.setting,
            label=self.label,
            unit="%" if self.in_percent else "",
            is_power=self.is_power,
            by_ratios=self.by_ratios,
            side=self.side,
            value=self._shown(self.value),
            within_reach=self._shown(self.within_reach),
            stops=list(map(self._shown, self.track.stops)),
        )
        if whole:
            data["frames"] = json.loads(self.track.json)
        else:
            data["track"] = self.track.serial if self.track.make_frames else None
        return data


@dataclass
class View:
    frame: Frame
    charts: Sequence[Chart] = ()
    controls: Sequence[Control] = ()
    warnings: list[str] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    leading: int = 0  # how many charts lead: the picture, then those beside it. All else is then a click away.
    dots: DotsSpec | None = None
    surface: Surface | None = None
    chips: list[str] = field(default_factory=list)  # the settings in force, under the headline
    notice: str = ""  # what an example is there to show
    options: OptionsData | None = None
    public_wording: dict[str, str] = field(default_factory=dict)  # of the warnings that may quote a file's cells

    def add_notices(self, reading: Reading, *, prefix: str = "", skipped: Sequence[str] = ()) -> None:
        for notice, public in zip(reading.notices, reading.public_notices, strict=True):
            if notice not in skipped:
                self.warnings.append(prefix + notice)
                self.public_wording[prefix + notice] = prefix + public

    def for_others(self) -> View:
        """Return the view with no text from the file's cells in it, so that it can be shared."""
        return replace(self, warnings=[self.public_wording.get(warning, warning) for warning in self.warnings])

    def data(self, *, whole: bool = False) -> BoardData:
        values = {control.setting: control.value for control in self.controls}
        # A surface that carries its frames serves its two sliders too, so that neither undoes the other.
        served = self.surface.settings if self.surface and whole else ()
        return {
            "frame": vars(self.frame),
            "controls": [control.data(whole=whole and control.setting not in served) for control in self.controls],
            "surface": self.surface.data(values, whole=whole) if self.surface else None,
            "chips": self.chips,
            "notice": self.notice,
            "options": self.options,
            "charts": [chart.spec() for chart in self.charts],
            "leading": self.leading,
            "dots": self.dots,
            "warnings": self.warnings,
            "notes": self.notes,
            "tables": ["".join(grid.html() for grid in self.grids if grid.leads == first) for first in (True, False)],
        }


def picture_of(subject: Subject) -> Picture:
    return subject.remember("picture", lambda: Picture.of(subject.source, subject.window))


def lineup_of(subject: Subject, amount: str | None = None) -> Lineup:
    return subject.remember(("lineup", amount), lambda: Lineup.of(subject.source, subject.amounts(amount)))


def lines_of(views: Sequence[View]) -> list[str]:
    """Write the views as lines of text, for a terminal."""
    lines = []
    for view in views:
        lines += ["", view.frame.headline, *view.frame.details, *view.warnings]
        lines += [f"\n{grid.text()}" for grid in view.grids]
    return lines
