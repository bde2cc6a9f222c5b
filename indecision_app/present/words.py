"""The audience's nouns, and numbers as people read and type them."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from html import escape
from math import floor, log10
from numbers import Real
from typing import TYPE_CHECKING, Any

from indecision_core.tolerances import HALF_UP

if TYPE_CHECKING:
    from ..tables import Layout

STRESS = "\x1f"  # wraps what a headline shows in bold; never part of a user's text
LONGEST_TEXT, MOST_VOLUME = 120, 10**12
NOISE = 1e-10  # a mixture's shares are exact to about this


@dataclass(frozen=True)
class Audience:
    """What the people in the room call things. Each field is the keyword, and the flag, of the same name."""

    cases: str = ""
    names: tuple[str, ...] = ()  # of the classes, in order
    undecided: str = ""
    volume: int = 1000
    title: str = ""

    @classmethod
    def stated(cls, keywords: Mapping[str, Any]) -> Audience:
        """Check what a user gave."""
        texts = {name: str(keywords.get(name) or "").strip() for name in ("cases", "undecided", "title")}
        names = keywords.get("names")
        if isinstance(names, Mapping | Set):
            raise ValueError("Give the classes' names as a list, in the order of the classes.")
        names = names.split(",") if isinstance(names, str) else names
        classes = () if names is None else tuple(str(name).strip() for name in names)
        if not all(text.isprintable() and len(text) <= LONGEST_TEXT for text in (*texts.values(), *classes)):
            raise ValueError(f"A noun or a title must be one line of at most {LONGEST_TEXT} characters.")
        if len(set(classes)) < len(classes):
            raise ValueError("Each class must have a name of its own.")
        volume = cls.volume if keywords.get("volume") is None else keywords["volume"]
        if not (isinstance(volume, Real) and 1 <= float(volume) <= MOST_VOLUME and float(volume).is_integer()):
            raise ValueError(f"The volume must be a whole number from 1 to {MOST_VOLUME:,}.")
        return cls(texts["cases"], classes, texts["undecided"], int(float(volume)), texts["title"])

    def words(self, layout: Layout) -> Words:
        """As `Words.of`, but names that do not fit the classes are refused."""
        if self.names and (layout.accepts or len(self.names) != len(layout.classes)):
            wanted = "no class to name" if layout.accepts else f"the classes {listing(layout.classes)}, in that order"
            raise ValueError(f"{len(self.names)} names were given, and this data has {wanted}.")
        for name, own in zip(self.names, layout.classes, strict=False):
            if name != own and name in layout.classes:
                raise ValueError(f"The names go to {listing(layout.classes)} in that order, so these would swap them.")
        return Words.of(layout, self)


@dataclass(frozen=True)
class Words:
    """The nouns that sentences use, and the number of cases that counts are given out of."""

    classes: tuple[str, ...]
    cases: str = "cases"
    undecided: str = "sent to review"  # completes "… are"
    volume: int = 1000
    layout: Layout | None = None  # of the columns that a threshold is on
    title: str = ""  # of a report

    @classmethod
    def of(cls, layout: Layout, audience: Audience | None = None) -> Words:
        """Use the file's own class names and the usual nouns, unless the audience has others."""
        own = audience or Audience()
        if layout.accepts:
            classes, cases, undecided = ("wrong", "right"), "answers", "escalated"
            return cls(classes, own.cases or cases, own.undecided or undecided, own.volume, layout, own.title)
        given = dict(enumerate(own.names))
        names = tuple(plain(given.get(k) or name) for k, name in enumerate(layout.classes))
        return cls(names, own.cases or cls.cases, own.undecided or cls.undecided, own.volume, layout, own.title)

    @property
    def accepts(self) -> bool:
        """Whether the rule accepts or escalates a model's answers, as opposed to choosing a class."""
        return self.layout is not None and self.layout.accepts

    @property
    def decided(self) -> str:
        return "accepted" if self.accepts else "decided"

    @property
    def deciding(self) -> str:
        return "accepting" if self.accepts else "deciding"

    @property
    def score(self) -> str:
        """The name of the quantity along a picture's x axis."""
        layout = self.layout
        if layout and (layout.scale == "measurement" or (layout.only_bounded and layout.direction == "higher")):
            return plain(layout.score[0])
        if layout and layout.accepts:
            return _as_confidence(layout)
        whose = self.name(1) if len(self.classes) == 2 else "the likeliest class"
        return f"the {'log-odds' if layout and layout.scale == 'logit' else 'probability'} of {whose}"

    def count(self, share: float) -> str:
        """Write a share as a count out of `volume`."""
        value = share * self.volume * HALF_UP if share > NOISE else 0
        if value >= 9.95 or abs(value - round(value)) < 1e-9:
            return f"{value:,.0f}"
        return _trimmed(f"{value:.1f}") if value >= 0.05 else "under 0.1"

    def counted(self, share: float, noun: str) -> str:
        """Write a share as a count with its noun.

        >>> [Words(("a", "b")).counted(share, "mistake") for share in (0.001, 0.002)]
        ['1 mistake', '2 mistakes']
        """
        return f"{self.count(share)} {plural(noun, self.count(share))}"

    def difference(self, larger: float, smaller: float) -> str:
        """Subtract the two counts as they are shown, so that a reader's subtraction agrees."""
        return self.count(max(self.rounded(larger) - self.rounded(smaller), 0) / self.volume)

    def change(self, before: float, after: float) -> str:
        """Say how a count has changed.

        >>> Words(("a", "b")).change(0.159, 0.028)
        '131 fewer'
        """
        if after <= before:
            return f"{self.difference(before, after)} fewer"
        return f"{self.difference(after, before)} more"

    def rounded(self, share: float) -> float:
        """Return the number that `count` shows."""
        return round(share * self.volume * HALF_UP, 1 if share * self.volume < 9.95 else 0)

    @property
    def score_columns(self) -> str:
        columns = self.layout.score if self.layout else ("the score",)
        return plain(columns[-1] if len(columns) <= 2 else f"{columns[0]} … {columns[-1]}")

    def name(self, k: int) -> str:
        return f"“{self.classes[k]}”"

    @property
    def of_volume(self) -> str:
        return self.so_many(self.volume)

    def so_many(self, number: float, kind: str = "") -> str:
        """Write a number of cases, as in "4,000 labelled clients"."""
        noun = self.cases
        if number == 1:
            noun = {"people": "person"}.get(noun) or re.sub(r"(?<![si])s$|(?<=ss)es$", "", re.sub(r"ies$", "y", noun))
        return " ".join(without_blanks(f"{number:,.0f}", kind, noun))

    def rest(self, *shares: float) -> str:
        """Write what these shares leave of `volume`, so that the counts as they are shown add up."""
        return _trimmed(f"{max(self.volume - sum(map(self.rounded, shares)), 0):,.1f}")


def _as_confidence(layout: Layout) -> str:
    """Say how the score column becomes a confidence between 0 and 1."""
    name = {"log": "e to the power of ", "percent": "the share in "}.get(layout.scale, "") + plain(layout.score[0])
    return f"one minus {name}" if layout.direction == "lower" and layout.scale != "logit" else name


def plural(noun: str, count: str) -> str:
    """Make the noun agree with a count, as that is written."""
    return noun if count == "1" else f"{noun}s"


def listing(parts: Sequence[str]) -> str:
    """
    >>> listing(["a"]), listing(["a", "b", "c"])
    ('a', 'a, b and c')
    """
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]


def without_blanks(*texts: str | None) -> list[str]:
    """Keep the sentences that have something to say."""
    return [text for text in texts if text]


def stressed(text: str) -> str:
    """Mark text to be shown in bold."""
    return f"{STRESS}{text}{STRESS}"


def as_html(text: str) -> str:
    """Escape the text, and put what is stressed in bold."""
    return "".join(f"<b>{part}</b>" if i % 2 else part for i, part in enumerate(escape(text).split(STRESS)))


def plain(text: str) -> str:
    """Remove the marks that `stressed` adds."""
    return text.replace(STRESS, "")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def percent(rate: float | None) -> str:
    """
    >>> [percent(rate) for rate in (0.43463, 0.05, 0.00123, 0.99996, None)]
    ['43.5%', '5%', '0.12%', '99.996%', 'undefined']
    """
    if rate is None:
        return "undefined"
    nearest_end = 100 * min(rate, 1 - rate)
    if nearest_end < 100 * NOISE:
        return f"{100 * abs(rate):.0f}%"
    if nearest_end < 1e-4:
        return "under 0.0001%" if rate < 0.5 else "over 99.9999%"
    return _trimmed(f"{100 * rate * HALF_UP:.{max(1, 1 - floor(log10(nearest_end)))}f}") + "%"


def percent_if_known(rate: float | None) -> str:
    return "not known" if rate is None else percent(rate)


def exact_percent(rate: float) -> str:
    """Write a target with every digit that the user typed."""
    return f"{Decimal(f'{100 * rate:.10g}'):f}%"


def number(value: float) -> str:
    """Write four significant digits, and more where a probability would otherwise read as 1.

    >>> [number(value) for value in (0.859814, 0.9999912, 25403.4, -0.0931232)]
    ['0.8598', '0.9999912', '25,403', '-0.09312']
    """
    if value == 0 or not 1e-6 <= abs(value) < 1e18:
        return f"{value + 0.0:.4g}"
    digits = max(3 - floor(log10(abs(value))), 0)
    if 0.99 < value < 1:
        digits = max(digits, 1 - floor(log10(1 - value)))
    return _trimmed(f"{value:,.{digits}f}")


def power_of_ten(value: float) -> str:
    """
    >>> power_of_ten(1e-7), power_of_ten(3.2e12)
    ('10⁻⁷', '3.2 × 10¹²')
    """
    digits, power = f"{value:.1e}".split("e")
    raised = "10" + str(int(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return raised if digits == "1.0" else f"{digits} × {raised}"


def money(value: float) -> str:
    return "under 0.0001" if 0 < abs(value) < 1e-4 else number(value)


def _trimmed(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text


def as_typed(value: float) -> float:
    """Remove the float noise that scaling to or from percent leaves.

    >>> 100 * 0.07, as_typed(100 * 0.07)
    (7.000000000000001, 7.0)
    """
    return float(f"{value:.12g}")


def parse_number(text: str, *, in_percent: bool = False) -> float:
    """
    >>> parse_number(" 2,5 %", in_percent=True), parse_number("1e3"), parse_number("30,000")
    (0.025, 1000.0, 30000.0)
    """
    typed = text.strip().removesuffix("%" if in_percent else "").replace(" ", "").replace("−", "-")
    if not in_percent and re.fullmatch(r"-?[1-9]\d{0,2}(,000|(,\d{3}){2,}|(,\d{3})+\.\d*)", typed):
        typed = typed.replace(",", "")  # nobody writes three zeros, two marks or a point after a decimal comma
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", typed):
        raise ValueError(
            f"“{typed}” could be read two ways: type {typed.replace(',', '')} or {typed.replace(',', '.')}"
        )
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,3})?", typed):
        raise ValueError(f"“{text[:40]}” is not a number")
    return float(Decimal(typed.replace(",", ".")) / (100 if in_percent else 1))
