"""Everything that a visitor has set, and the link that carries it. docs/file-formats.md fixes names and defaults."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from math import isqrt
from typing import Any
from urllib.parse import parse_qsl

import numpy as np

from ..tables.limits import MAX_ROWS
from .examples import EXAMPLES
from .families import FIGURE_1, MixtureSpec
from .request import Request
from .rivals import Rival
from .subject import Subject, example_subject, mixture_subject
from .target import AUTO, USUAL, Target, as_matrix, preset_costs

LINK_VERSION = "2"
# By version, where they differ from today's.
EARLIER_DEFAULTS: dict[str, dict[str, object]] = {"1": {"recalibrate": "none", "draws": 1}, LINK_VERSION: {}}
MOST_EDITABLE_CLASSES = 20
MOST_WATCHED = 50
_FURTHER = ("promise", "confidence", "max_review", "each_group")
_PEOPLE = ("prevalence", "reviewer_accuracy")
# The settings that make each page's target.
TARGET_SETTINGS = {
    "error": ("goal", "delta", "gamma", "free", "each_class", *_FURTHER, *_PEOPLE),
    "types": ("second", "alpha", "beta", "gamma", "rates", *USUAL, *_FURTHER, *_PEOPLE),
    "costs": ("matrix", "costs", "shares", "review", "price", "cap", "recalibrate", "amount", *_PEOPLE),
}
ANY_TARGET = {"objective"}.union(*TARGET_SETTINGS.values())


@dataclass(frozen=True)
class Kind[T]:
    """How a setting is read from a link and written to it. `read` raises ValueError, saying what is allowed."""

    read: Callable[[str], T]
    write: Callable[[T], str] = str


def _number(least: float, most: float, allowed: str = "", convert: Callable[[str], float] = float) -> Kind[float]:
    def read(text: str) -> float:
        if not least <= (value := convert(text)) <= most:
            raise ValueError(f"it must be {allowed or f'from {least:,g} to {most:,g}'}")
        return value

    return Kind(read, lambda value: repr(value).removesuffix(".0"))


def _whole(text: str) -> int:
    return int(text.removesuffix(".0"))


def _one_of(*options: str) -> Kind[str]:
    def read(text: str) -> str:
        if text not in options:
            raise ValueError(f"it must be one of {', '.join(options)}")
        return text

    return Kind(read)


def _text(longest: int) -> Kind[str]:
    def read(text: str) -> str:
        if len(text) > longest or not text.isprintable():
            raise ValueError(f"it must be plain text of at most {longest} characters")
        return text.strip()

    return Kind(read)


def _list[T](item: Kind[T], longest: int) -> Kind[tuple[T, ...]]:
    def read(text: str) -> tuple[T, ...]:
        if text.count("~") >= longest:
            raise ValueError(f"it may have at most {longest} entries")
        return tuple(map(item.read, text.split("~"))) if text else ()

    return Kind(read, lambda values: "~".join(map(item.write, values)))


def _optional[T](kind: Kind[T]) -> Kind[T | None]:
    return Kind(
        lambda text: kind.read(text) if text else None, lambda value: "" if value is None else kind.write(value)
    )


def _names(text: str) -> str:
    given = [name.strip().casefold() for name in text.split(",") if name.strip()]
    if len(set(given)) < len(given):
        raise ValueError("each class must have a name of its own")
    return _text(400).read(text)


def _pin(text: str) -> str:
    """A pinned option is a link of its own, with a name. `pins` reads it."""
    for name, value in parse_qsl(_text(20_000).read(text), keep_blank_values=True):
        if name != "name" and name not in ANY_TARGET:
            raise ValueError("it must hold only a name and a target")
        (PIN_NAME if name == "name" else KINDS[name]).read(value)
    return text


PIN_NAME = _text(40)
RATE = _number(1e-9, 1 - 1e-9, "above 0% and below 100%")
SHARE = _number(0, 1 - 1e-9, "at least 0% and below 100%")
COST, PRICE, TOKEN = _number(-1e15, 1e15, "within ±1e15"), _number(0, 1e15, "from 0 to 1e15"), _text(60)
YES_NO = Kind(lambda text: _one_of("yes", "no").read(text) == "yes", lambda value: "yes" if value else "no")


def _setting[T](default: T, kind: Kind) -> T:
    return field(default=default, metadata={"kind": kind})


@dataclass(frozen=True)
class Scenario:
    """Stored links leave out defaults, so a default is part of the link format: changing one needs a new version."""

    source: str = _setting("mixture", _one_of("mixture", *EXAMPLES, "file"))
    mixture: MixtureSpec = field(default=FIGURE_1, metadata={"kind": Kind(MixtureSpec.parse)})
    file: str = _setting("", TOKEN)  # a mark of the upload, and how it was read, with names disguised
    reading: tuple[str, ...] = _setting((), _list(TOKEN, 1010))
    preset: str = _setting("", TOKEN)

    cases: str = _setting("", _text(40))
    names: str = _setting("", Kind(_names))
    undecided: str = _setting("", _text(40))
    volume: int = _setting(1000, _number(1, 10**12, "a whole number from 1 to 1e12", int))
    title: str = _setting("", _text(120))

    objective: str = _setting("error", _one_of("error", "types", "costs"))
    goal: str = _setting("delta", _one_of("delta", "gamma"))
    delta: float = _setting(0.05, RATE)
    gamma: float = _setting(0.2, SHARE)
    promise: bool = _setting(True, YES_NO)
    confidence: float = _setting(0.95, RATE)
    free: bool = _setting(False, YES_NO)
    alpha: float = _setting(0.05, RATE)
    beta: float = _setting(0.05, RATE)
    second: str = _setting("beta", _one_of("beta", "gamma", "usual"))
    rates: str = _setting("per_class", _one_of("per_class", "paper"))
    ppv: float | None = _setting(0.9, _optional(RATE))
    npv: float | None = _setting(0.9, _optional(RATE))
    sensitivity: float | None = _setting(None, _optional(RATE))
    specificity: float | None = _setting(None, _optional(RATE))

    max_review: float | None = _setting(None, _optional(RATE))  # `cap` is the costs page's
    each_class: bool = _setting(False, YES_NO)
    each_group: str = _setting("", TOKEN)
    prevalence: float | None = _setting(None, _optional(RATE))
    max_weight: float | None = _setting(None, _optional(PRICE))
    reviewer_accuracy: float = _setting(1.0, _number(1e-9, 1, "above 0% and at most 100%"))

    matrix: str = _setting("own", _one_of("own", "accuracy", "balanced"))
    costs: tuple[float, ...] = _setting((), _list(COST, MOST_EDITABLE_CLASSES**2))
    shares: tuple[float, ...] = _setting((), _list(RATE, 1000))
    review: bool = _setting(True, YES_NO)
    price: float = _setting(25.0, PRICE)
    cap: float = _setting(1.0, _number(0, 1, "from 0% to 100%"))
    recalibrate: str = _setting(AUTO, _one_of(AUTO, "none", "isotonic", "logistic"))
    amount: str = _setting("", TOKEN)
    other_cost: float | None = _setting(None, _optional(COST))

    labels: int = _setting(500, _number(1, MAX_ROWS, f"a whole number from 1 to {MAX_ROWS:,}", _whole))  # of a plan

    pin_a: str = _setting("", Kind(_pin))
    pin_b: str = _setting("", Kind(_pin))
    pin_c: str = _setting("", Kind(_pin))
    pin_d: str = _setting("", Kind(_pin))

    loaded: bool = _setting(False, YES_NO)  # whether Sign off is on a rule file, which no link carries
    group: str = _setting("", TOKEN)
    time: tuple[str, ...] = _setting((), _list(TOKEN, MOST_WATCHED))  # a column of each file that is watched
    every: str = _setting("week", _one_of("day", "week", "month"))
    rivals: tuple[str, ...] = _setting((), _list(_text(100), 200))  # each a token, then any .scale or .direction
    pick_best: bool = _setting(False, YES_NO)

    start: float = _setting(0.2, SHARE)
    power: int = _setting(0, _number(0, 100, "a whole number from 0 to 100", _whole))  # δ = 10^-power; 0 is the paper's
    c: float = _setting(0.75, _number(0.001, 1))
    m: float = _setting(0.3, _number(0.001, 1))
    rows: int = _setting(2000, _number(50, 20_000, "a whole number from 50 to 20,000", int))
    draws: int = _setting(200, Kind(lambda text: int(_one_of("1", "200").read(text))))
    seed: int = _setting(0, _number(0, 10**9, "a whole number from 0 to 1e9", int))
    trial_delta: float | None = _setting(None, _optional(RATE))  # until set, the error target's
    trial_confidence: float | None = _setting(None, _optional(RATE))
    learner: str = _setting("right", _one_of("right", "wrong"))
    steepness: float = _setting(1.0, _number(0, 5))
    alarm: float = _setting(1.0, _number(0.05, 20))
    plane_price: float = _setting(0.25, _number(0.01, 2))

    def changed(self, **changes: object) -> Scenario:
        """Checked as a link's values are, so that whatever is set can be linked to."""
        return replace(self, **{name: KINDS[name].read(KINDS[name].write(value)) for name, value in changes.items()})

    def with_source(self, source: str, names: str = "") -> Scenario:
        """Whatever was typed stays, but for what describes the source. Untouched limits suit the new source."""
        old, new = defaults_for(self.source), defaults_for(source)
        suited = {name: getattr(new, name) for name in ANY_TARGET if getattr(self, name) == getattr(old, name)}
        forgotten = replace(self, preset="", file="", reading=(), prevalence=None, max_weight=None)
        return replace(forgotten, source=source, names=names, **suited)

    def carried_over(self, old: Subject, new: Subject) -> Scenario:
        """A link names a column by a token of one file. These are the same columns of another, where it has them."""
        columns = new.reading.table.columns if new.reading else ()

        def carried(token: str) -> str:
            name = old.column(token)
            return new.token(name) if name and name in columns else token

        rivals = [".".join([carried(token), *ways]) for token, *ways in (entry.split(".") for entry in self.rivals)]
        each_group, amount, group = map(carried, (self.each_group, self.amount, self.group))
        return replace(self, rivals=tuple(rivals), each_group=each_group, amount=amount, group=group)

    def adopting(self, old: Subject, new: Subject) -> Scenario:
        """After the score has been changed to one of those compared. That is a choice, so the promise allows for it."""
        ways = self.rival_ways(old)
        if new.layout.score == old.layout.score or not set(new.layout.score) <= set(ways):
            return self
        others = [[name, *own] for name, own in ways.items() if name not in new.layout.score]
        others += [[name, old.layout.scale, old.layout.direction] for name in old.layout.score]
        return replace(self, rivals=tuple(".".join([new.token(name), *own]) for name, *own in others), pick_best=True)

    def for_plan(self, subject: Subject) -> Scenario:
        """A plan on a page is for a promised limit on errors, of a kind that suits the subject."""
        by_sides = self.objective == "types" and subject.n_classes == 2 and not subject.layout.accepts
        objective, second = "types" if by_sides else "error", "usual" if self.second == "usual" else "beta"
        return replace(self, objective=objective, second=second, goal="delta", promise=True, rates="per_class")

    def asking_for(self, target: Target, subject: Subject) -> Scenario:
        """The reverse of `target`, for one that was set elsewhere, such as that of a plan."""
        same = ("each_class", "prevalence", "max_weight", "reviewer_accuracy", "rates", "other_cost")
        changes: dict[str, Any] = {name: getattr(target, name) for name in same}
        changes["each_group"] = subject.token(target.each_group) if target.each_group else ""
        if target.objective == "cost":
            return replace(self, **changes)._pricing_as(target, subject)
        given = ("delta", "gamma", "alpha", "beta", "confidence")
        changes |= {name: value for name in given if (value := getattr(target, name)) is not None}
        changes |= {"promise": bool(target.confidence), "max_review": target.max_gamma, "free": target.band == "free"}
        if target.objective == "limits":
            changes |= {"objective": "types", "second": "usual"} | {name: getattr(target, name) for name in USUAL}
        elif target.by_sides:
            changes |= {"objective": "types", "second": "beta" if target.beta else "gamma", "gamma": target.gamma or 0}
        else:
            changes |= {"objective": "error", "goal": "delta" if target.delta else "gamma"}
        return replace(self, **changes)

    def _pricing_as(self, target: Target, subject: Subject) -> Scenario:
        price = target.abstain_cost if isinstance(target.abstain_cost, float) else None
        editable = subject.n_classes <= MOST_EDITABLE_CLASSES
        return replace(
            self,
            objective="costs",
            matrix="own",
            costs=tuple(cost for row in target.costs for cost in row) if editable else (),
            review=price is not None,
            price=self.price if price is None else price,
            cap=1.0 if target.max_gamma is None else target.max_gamma,
            recalibrate=target.recalibrate or "none",
            amount=subject.token(target.amount) if target.amount else "",
        )

    def to_query(self) -> dict[str, str]:
        usual = defaults_for(self.source)
        changed = {name: value for name, value in vars(self).items() if value != getattr(usual, name)}
        return (
            {"v": LINK_VERSION} | {name: KINDS[name].write(value) for name, value in changed.items()} if changed else {}
        )

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> tuple[Scenario, list[str]]:
        """The scenario, and a line for each value that was ignored."""
        version = query.get("v", LINK_VERSION)
        if version not in EARLIER_DEFAULTS:
            return DEFAULT, [f"all of it (it is of version {version[:20]}, and this release reads 1 to {LINK_VERSION})"]
        values: dict[str, Any] = dict(EARLIER_DEFAULTS[version])
        ignored = []
        for name, text in query.items():
            try:
                if name != "v":
                    values[name] = KINDS[name].read(text)
            except KeyError:
                ignored.append(f"{name[:40]} (there is no such setting)")
            except ValueError as error:
                why = str(error) if " must " in str(error) or " may " in str(error) else "it cannot be read"
                ignored.append(f"{name}={text[:40]} ({why})")
        if len(values.get("costs", ())) not in (0, *(k * k for k in range(2, MOST_EDITABLE_CLASSES + 1))):
            ignored.append(f"costs ({len(values.pop('costs'))} numbers do not make a square matrix)")
        return replace(DEFAULT if version == "1" else defaults_for(values.get("source", "")), **values), ignored

    def cost_matrix(self, subject: Subject) -> tuple[tuple[float, ...], ...]:
        size = subject.n_classes
        if self.matrix != "own":
            if self.prevalence and size == 2 and subject.sample and not subject.layout.weight:
                subject = subject.within(None, self.prevalence, None)
            shares = self.shares if len(self.shares) == size else ()
            return as_matrix(np.multiply(100, preset_costs(subject, self.matrix, shares)))  # the price's usual scale
        if isqrt(len(self.costs)) == size:
            return as_matrix(np.reshape(self.costs, (size, size)))
        return as_matrix([[0, 100], [300, 0]] if size == 2 else 100 * (1 - np.eye(size)))

    def bundled_subject(self) -> Subject:
        """The mixture or the example, for a scenario that calls for no upload."""
        return mixture_subject(self.mixture) if self.source == "mixture" else example_subject(self.source)

    def request(self, subject: Subject) -> Request:
        """What the target pages and Sign off ask for. Other scores matter to the rule only if the best is picked."""
        rivals = self.rivals_of(subject) if self.pick_best and subject.labelled and not subject.planned else ()
        return Request(self.target(subject), rivals, pick_best=bool(rivals))

    def rival_ways(self, subject: Subject) -> dict[str, list[str]]:
        """The compared columns that this subject has, each with any scale and direction chosen for it."""
        entries = {subject.column(token): ways for token, *ways in (entry.split(".") for entry in self.rivals)}
        return {name: ways for name, ways in entries.items() if name}

    def rivals_of(self, subject: Subject) -> tuple[Rival, ...]:
        entries = [":".join([name, *ways]) for name, ways in self.rival_ways(subject).items()]
        return tuple(Rival.all_of(entries, subject)) if entries else ()

    def not_in_force(self, subject: Subject) -> list[str]:
        """The settings that are set, but that this subject or target has no use for."""
        target = self.target(subject)
        used = {
            "prevalence": target.prevalence,
            "max_weight": target.max_weight,
            "each_group": target.each_group,
            "each_class": target.each_class,
            "amount": target.amount or target.objective != "cost" or self.matrix != "own",
        }
        return [name for name, value in used.items() if getattr(self, name) and not value]

    def target(self, subject: Subject) -> Target:
        """The target of the page last worked on, less what does not apply to this subject."""
        if self.objective != "error" and subject.layout.accepts:
            raise ValueError("An answer is accepted or escalated, so its target is set on Error target.")
        if self.objective == "costs":
            return self._for_population(self._cost_target(subject), subject)
        target = self._two_error_target(subject) if self.objective == "types" else self._error_target(subject)
        if target.limits and target.gamma is None:
            target = replace(target, max_gamma=self.max_review)
        return self._for_population(replace(target, each_group=subject.column(self.each_group)), subject)

    def _for_population(self, target: Target, subject: Subject) -> Target:
        target = replace(target, reviewer_accuracy=self.reviewer_accuracy)
        if subject.layout.weight is not None:
            return replace(target, max_weight=self.max_weight if target.confidence else None)
        if subject.sample and subject.labelled and subject.n_classes == 2:
            return replace(target, prevalence=self.prevalence)
        return target

    def _confidence(self, subject: Subject) -> float | None:
        """A mixture's figures are exact, so only data has a promise."""
        return self.confidence if subject.sample and self.promise else None

    def _error_target(self, subject: Subject) -> Target:
        band = None
        if subject.layout.accepts:
            band = "accept"
        elif self.free and subject.sample and subject.labelled and subject.n_classes == 2:
            band = "free"
        if self.goal == "gamma" or not subject.labelled:
            return Target("abstention", gamma=self.gamma, band=band)
        each_class = self.each_class and not subject.layout.accepts
        return Target("error", delta=self.delta, confidence=self._confidence(subject), band=band, each_class=each_class)

    def _two_error_target(self, subject: Subject) -> Target:
        confidence = self._confidence(subject)
        if self.second == "usual":
            usual = {name: getattr(self, name) for name in USUAL}
            if not any(usual.values()):
                raise ValueError("Give at least one of the four limits.")
            return Target("limits", confidence=confidence, **usual)
        confidence = confidence if self.rates == "per_class" else None
        target = Target("neyman_pearson", alpha=self.alpha, rates=self.rates, confidence=confidence)
        return replace(target, beta=self.beta) if self.second == "beta" else replace(target, gamma=self.gamma)

    def _cost_target(self, subject: Subject) -> Target:
        return Target(
            "cost",
            costs=self.cost_matrix(subject),
            abstain_cost=self.price if self.review else None,
            max_gamma=self.cap if self.review and self.cap < 1 else None,
            recalibrate=self._recalibration(subject),
            amount=subject.column(self.amount) if subject.n_classes == 2 and self.matrix == "own" else None,
            other_cost=self.other_cost if subject.source.others else None,
        )

    def _recalibration(self, subject: Subject) -> str | None:
        if subject.source.direction and self.recalibrate in ("none", AUTO):  # a measurement is no probability
            return "isotonic"
        return self.recalibrate if subject.sample and self.recalibrate != "none" else None


KINDS: dict[str, Kind] = {setting.name: setting.metadata["kind"] for setting in fields(Scenario)}
DEFAULT = Scenario()


def defaults_for(source: str) -> Scenario:
    """The defaults, with limits that an example can promise."""
    suggested: dict[str, Any] = EXAMPLES[source].limits if source in EXAMPLES else {}
    return replace(DEFAULT, **suggested) if suggested else DEFAULT
