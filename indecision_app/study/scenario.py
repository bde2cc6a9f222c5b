"""Everything that a visitor has set, and the link that carries it. docs/file-formats.md fixes names and defaults."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from math import isqrt
from typing import Any

import numpy as np

from .calibration import Request
from .examples import EXAMPLES
from .families import FIGURE_1, MixtureSpec
from .rivals import Rival
from .subject import Subject, example_subject, mixture_subject
from .target import AUTO, OPTIONAL, USUAL, Target, as_matrix, preset_costs

LINK_VERSION = "2"
EARLIER_DEFAULTS = {"1": {"recalibrate": "none"}, LINK_VERSION: {}}  # by version, where they differ from today's
MOST_EDITABLE_CLASSES = 20
MOST_WATCHED = 50


@dataclass(frozen=True)
class Kind:
    """How a setting is read from a link and written to it. `read` raises ValueError, saying what is allowed."""

    read: Callable[[str], Any]
    write: Callable[[Any], str] = str


def _number(least: float, most: float, allowed: str = "", convert: Callable[[str], Any] = float) -> Kind:
    def read(text: str) -> Any:
        if not least <= (value := convert(text)) <= most:
            raise ValueError(f"it must be {allowed or f'from {least:,g} to {most:,g}'}")
        return value

    return Kind(read, lambda value: repr(value).removesuffix(".0"))


def _whole(text: str) -> int:
    return int(text.removesuffix(".0"))


def _one_of(*options: str) -> Kind:
    def read(text: str) -> str:
        if text not in options:
            raise ValueError(f"it must be one of {', '.join(options)}")
        return text

    return Kind(read)


def _text(longest: int) -> Kind:
    def read(text: str) -> str:
        if len(text) > longest or not text.isprintable():
            raise ValueError(f"it must be plain text of at most {longest} characters")
        return text.strip()

    return Kind(read)


def _list(item: Kind, longest: int) -> Kind:
    def read(text: str) -> tuple[Any, ...]:
        if text.count("~") >= longest:
            raise ValueError(f"it may have at most {longest} entries")
        return tuple(map(item.read, text.split("~"))) if text else ()

    return Kind(read, lambda values: "~".join(map(item.write, values)))


def _optional(kind: Kind) -> Kind:
    return Kind(
        lambda text: kind.read(text) if text else None, lambda value: "" if value is None else kind.write(value)
    )


def _names(text: str) -> str:
    given = [name.strip().casefold() for name in text.split(",") if name.strip()]
    if len(set(given)) < len(given):
        raise ValueError("each class must have a name of its own")
    return _text(400).read(text)


RATE = _number(1e-9, 1 - 1e-9, "above 0% and below 100%")
SHARE = _number(0, 1 - 1e-9, "at least 0% and below 100%")
COST, PRICE, TOKEN = _number(-1e15, 1e15, "within ±1e15"), _number(0, 1e15, "from 0 to 1e15"), _text(60)
YES_NO = Kind(lambda text: _one_of("yes", "no").read(text) == "yes", lambda value: "yes" if value else "no")


def _setting(default: Any, kind: Kind) -> Any:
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
    draws: int = _setting(1, Kind(lambda text: int(_one_of("1", "200").read(text))))
    seed: int = _setting(0, _number(0, 10**9, "a whole number from 0 to 1e9", int))
    trial_delta: float | None = _setting(None, _optional(RATE))  # until set, the error target's
    trial_confidence: float | None = _setting(None, _optional(RATE))
    learner: str = _setting("right", _one_of("right", "wrong"))
    steepness: float = _setting(1.0, _number(0, 5))
    alarm: float = _setting(1.0, _number(0.05, 20))
    plane_price: float = _setting(0.25, _number(0.01, 2))

    def changed(self, **changes: Any) -> Scenario:
        """Checked as a link's values are, so that whatever is set can be linked to."""
        return replace(self, **{name: KINDS[name].read(KINDS[name].write(value)) for name, value in changes.items()})

    def with_source(self, source: str, names: str = "") -> Scenario:
        """Whatever was typed stays, but for what describes the source. An untouched δ suits the new source."""
        suggested = {name: example.delta for name, example in EXAMPLES.items()}
        typed = self.delta != suggested.get(self.source, DEFAULT.delta)
        delta = self.delta if typed else suggested.get(source, DEFAULT.delta)
        own: dict[str, Any] = {"preset": "", "file": "", "reading": (), "prevalence": None, "max_weight": None}
        return replace(self, source=source, names=names, delta=delta, **own)

    def carried_over(self, old: Subject, new: Subject) -> Scenario:
        """A link names a column by a token of one file. These are the same columns of another, where it has them."""
        columns = new.reading.table.columns if new.reading else ()

        def carried(token: str) -> str:
            name = old.column(token)
            return new.token(name) if name and name in columns else token

        rivals = [".".join([carried(token), *ways]) for token, *ways in (entry.split(".") for entry in self.rivals)]
        tokens: dict[str, Any] = {name: carried(getattr(self, name)) for name in ("each_group", "amount", "group")}
        return replace(self, rivals=tuple(rivals), **tokens)

    def adopting(self, old: Subject, new: Subject) -> Scenario:
        """After the score has been changed to one of those compared. That is a choice, so the promise allows for it."""
        ways = self.rival_ways(old)
        if new.layout.score == old.layout.score or not set(new.layout.score) <= set(ways):
            return self
        others = [[name, *own] for name, own in ways.items() if name not in new.layout.score]
        others += [[name, old.layout.scale, old.layout.direction] for name in old.layout.score]
        return replace(self, rivals=tuple(".".join([new.token(name), *own]) for name, *own in others), pick_best=True)

    def to_query(self) -> dict[str, str]:
        changed = {name: value for name, value in vars(self).items() if value != getattr(DEFAULT, name)}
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
        return cls(**values), ignored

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
        rivals = self.rivals_of(subject) if self.pick_best and subject.labelled else ()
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
        """The target of the objective last worked on, less what does not apply to this subject."""
        target, labelled = self._goal(subject), subject.sample is not None and subject.labelled
        weighted = subject.layout.weight is not None
        further = {
            "max_gamma": self.max_review if target.limits and target.gamma is None else target.max_gamma,
            "each_class": self.each_class and target.objective == "error" and not subject.layout.accepts,
            "each_group": subject.column(self.each_group),
            "prevalence": self.prevalence if labelled and subject.n_classes == 2 and not weighted else None,
            "max_weight": self.max_weight if weighted and target.confidence else None,
            "reviewer_accuracy": self.reviewer_accuracy,
        }
        fitting: dict[str, Any] = {name: value for name, value in further.items() if name in OPTIONAL[target.objective]}
        return replace(target, **fitting)

    def _goal(self, subject: Subject) -> Target:
        is_data, binary = subject.sample is not None, subject.n_classes == 2
        confidence = self.confidence if is_data and self.promise else None
        if self.objective != "error" and subject.layout.accepts:
            raise ValueError("An answer is accepted or escalated, so its target is set on Error target.")
        if self.objective == "types" and self.second == "usual":
            if not any(usual := [getattr(self, name) for name in USUAL]):
                raise ValueError("Give at least one of the four limits.")
            return Target("limits", confidence=confidence, **dict(zip(USUAL, usual, strict=True)))
        if self.objective == "types":
            beta, gamma = (self.beta, None) if self.second == "beta" else (None, self.gamma)
            confidence = confidence if self.rates == "per_class" else None
            return Target("neyman_pearson", None, gamma, self.alpha, beta, self.rates, confidence)
        if self.objective == "costs":
            method = self.recalibrate if is_data and self.recalibrate != "none" else None
            if subject.source.direction and method in (None, AUTO):
                method = "isotonic"
            return Target(
                "cost",
                costs=self.cost_matrix(subject),
                abstain_cost=self.price if self.review else None,
                max_gamma=self.cap if self.review and self.cap < 1 else None,
                recalibrate=method,
                amount=subject.column(self.amount) if binary and self.matrix == "own" else None,
                other_cost=self.other_cost if subject.source.others else None,
            )
        band = "free" if self.free and is_data and binary and subject.labelled else None
        band = "accept" if subject.layout.accepts else band
        if self.goal == "gamma" or not subject.labelled:
            return Target("abstention", gamma=self.gamma, band=band)
        return Target("error", delta=self.delta, confidence=confidence, band=band)


KINDS: dict[str, Kind] = {setting.name: setting.metadata["kind"] for setting in fields(Scenario)}
DEFAULT = Scenario()
