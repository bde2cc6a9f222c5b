"""Options on the table: targets that are kept in the link, and solved again on whatever source is on screen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from .calibration import calibrate
from .request import Request
from .result import Result
from .scenario import DEFAULT, KINDS, PIN_NAME, TARGET_SETTINGS, Scenario
from .subject import Subject
from .target import Target
from .verdicts import Claim, unmet_cells

LETTERS = ("A", "B", "C", "D")


@dataclass(frozen=True)
class Pin:
    """`settings` are all those of one page's target, with its `objective`."""

    letter: str
    name: str
    settings: dict[str, Any]

    @classmethod
    def of(cls, letter: str, name: str, scenario: Scenario) -> Self:
        names = ("objective", *TARGET_SETTINGS[scenario.objective])
        return cls(letter, PIN_NAME.read(name), {name: getattr(scenario, name) for name in names})

    def over(self, now: Scenario) -> Scenario:
        """The scenario on screen, with this target in place of its own."""
        return replace(now, **self.settings)

    def kept_in(self, now: Scenario) -> Scenario:
        changed = {name: value for name, value in self.settings.items() if value != getattr(DEFAULT, name)}
        written = {name: KINDS[name].write(value) for name, value in changed.items()}
        return now.changed(**{_setting(self.letter): urlencode({"name": self.name, **written})})


def _setting(letter: str) -> str:
    if letter not in LETTERS:
        raise ValueError("there is no such option")
    return f"pin_{letter.lower()}"


def pins_of(now: Scenario) -> dict[str, Pin]:
    """By their letters."""
    found = {}
    for letter in LETTERS:
        if text := getattr(now, _setting(letter)):
            values = dict(parse_qsl(text, keep_blank_values=True))
            found[letter] = Pin.of(letter, values.pop("name", ""), Scenario.from_query(values)[0])
    return found


def with_new_pin(now: Scenario, subject: Subject) -> Scenario:
    """Pin the target on screen under the first letter that is free, unless it is pinned already."""
    pins = pins_of(now)
    if any(_same_request(pin.over(now), now, subject) for pin in pins.values()):
        return now
    if not (free := [letter for letter in LETTERS if letter not in pins]):
        raise ValueError(f"there is room for {len(LETTERS)} options, so remove one first")
    return Pin.of(free[0], "", now).kept_in(now)


def _same_request(one: Scenario, other: Scenario, subject: Subject) -> bool:
    """Settings that a target does not use may differ."""
    try:
        return one.request(subject) == other.request(subject)
    except ValueError:
        return False


def without_pin(now: Scenario, letter: str) -> Scenario:
    return now.changed(**{_setting(letter): ""})


def carried_over(now: Scenario, old: Subject, new: Subject) -> Scenario:
    """As `Scenario.carried_over`, for the columns that the pins name too."""
    for letter, pin in pins_of(now).items():
        now = Pin.of(letter, pin.name, pin.over(now).carried_over(old, new)).kept_in(now)
    return now.carried_over(old, new)


@dataclass(frozen=True, eq=False)
class Option:
    """A pin on one source. It has no `result` if it is out of reach, or if it does not fit that source."""

    pin: Pin
    target: Target | None
    result: Result | None
    on_screen: bool
    unmet: Sequence[Claim] = ()  # in some groups or classes

    @classmethod
    def of(cls, pin: Pin, now: Scenario, subject: Subject) -> Self:
        scenario = pin.over(now)
        try:
            request = scenario.request(subject)
            if set(scenario.not_in_force(subject)) & {"each_group", "amount"} & set(pin.settings):
                return cls(pin, None, None, False)  # without its column, it would be another option under one name
            result, unmet = subject.remember(("pin", request), lambda: _solved(subject, request))
        except ValueError:
            return cls(pin, None, None, False)
        return cls(pin, request.target, result, _same_request(scenario, now, subject), unmet)


def _solved(subject: Subject, request: Request) -> tuple[Result | None, list[Claim]]:
    made = calibrate(subject, request)
    return made.result, unmet_cells(made.result.rule, made.target, made.subject.layout) if made.result else []


def options_of(now: Scenario, subject: Subject) -> list[Option]:
    return [Option.of(pin, now, subject) for pin in pins_of(now).values()]
