"""How the names of columns and classes are spelled, compared and ordered."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from ..errors import InputError, listed, quoted


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "<na>", "#n/a", "?", "-", ".", "\\n"})

_OPPOSITES = "0/1 false/true no/yes f/t n/y negative/positive neg/pos non/oui nein/ja faux/vrai falsch/wahr"
OPPOSITES = [tuple(pair.split("/")) for pair in _OPPOSITES.split()]
_AS_DIGIT = {word: str(digit) for pair in OPPOSITES for digit, word in enumerate(pair)}
_VERDICTS = dict.fromkeys(word_set("correct right pass accept"), "1") | dict.fromkeys(
    word_set("incorrect wrong fail"), "0"
)
_MARKER = re.compile(
    r"-1|-100|-?9{2,}|-9|255|\?+|-+|unk|unknown|unsure|uncertain|unclear|pending|tbd|tba|todo|missing|void|nil|idk|"
    r"ignored?|skip(ped)?|masked|censored|indeterminate|inconclusive|awaiting.*|(in|under)(review|progress)|"
    r"(un|not|notyet)(label+ed|known|reviewed|verified|resolved|checked|rated|graded|assigned|determined|decided|"
    r"defined|tested|available|applicable|annotated|audited)|no(label|data|answer|result)|inconnu|unbekannt"
)
EVENTS = word_set("spam fraud malignant default disease diseased sick abnormal anomaly churn case event >50k")


def cased_key(name: str) -> str:
    """Give one spelling to names that differ only in surrounding spaces, or as 1, +1 and 1.0 do."""
    text = unicodedata.normalize("NFKC", name).strip().replace("−", "-")
    whole = re.fullmatch(r"(?:\+|(-))?(\d+)(?:[.,]0+)?", text)
    return (whole[1] or "") + whole[2] if whole else text


def key(name: str) -> str:
    """Give one spelling to names that `cased_key` takes for the same, or that differ only by case."""
    return cased_key(name).casefold()


def twins(names: Iterable[str]) -> set[str]:
    """Return the keys of names that differ only by case."""
    return {found for found, n in Counter(map(key, names)).items() if n > 1}


def key_among(classes: Iterable[str]) -> Callable[[str], str]:
    """Return a key that ignores case, except where case tells two of these classes apart."""
    cased = twins(classes)
    return lambda name: cased_key(name) if key(name) in cased else key(name)


def bare(name: str) -> str:
    """Return a class's key without what fastText (`__label__en`) or Transformers (`LABEL_1`) put before it."""
    return re.sub(r"^(__label__(?=.)|label_(?=\d+$))", "", key(name))


def digit(name: str) -> str | None:
    """Return the 0 or 1 that a word such as no, TRUE or LABEL_1 stands for."""
    return _AS_DIGIT.get(bare(name))


def is_missing(value: str) -> bool:
    return key(value) in MISSING


def is_marker(value: str) -> bool:
    """Tell whether the value is a usual way to write that there is no answer, as −100 and "pending" are."""
    return bool(_MARKER.fullmatch(key(value)) or _MARKER.fullmatch("".join(words(value))))


def similar_class(value: str, classes: Iterable[str]) -> str | None:
    """Find the class of which a value seems to be another spelling, as "fraudulent" is of "fraud"."""
    return next((name for name in sorted(classes, key=len) if _alike(value, name)), None)


def _alike(one: str, other: str) -> bool:
    """Tell whether two names differ only by punctuation, an abbreviation or a slip of the keyboard."""
    if digit(one) and digit(one) == digit(other):
        return True
    first, second = words(one), words(other)
    short, long = sorted(("".join(first), "".join(second)), key=len)
    if not short or re.findall(r"\d+", short) != re.findall(r"\d+", long):
        return False
    if short == long or (short.isalpha() and (short in long if len(short) > 2 else long.startswith(short))):
        return True
    own, theirs = ("".join(w for w in mine if w not in rest) for mine, rest in ((first, second), (second, first)))
    return len(own) > 2 and (sorted(own) == sorted(theirs) or SequenceMatcher(None, own, theirs).ratio() >= 0.75)


def words(name: str) -> list[str]:
    """Return the words of `predictedLabel`, `p_1` or `P (Class=yes)`, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name)).casefold()
    return re.findall(r"[^\W\d_]+|(?:(?<![^\W_])-)?\d+|%", re.sub(r"(log(?=.odds)|\by(?=.hat))[\W_]", r"\1", spaced))


def verdict(value: str) -> int:
    """Return 1 for a way to say that an answer was right, 0 for wrong, and −1 for any other value."""
    return int(_VERDICTS.get(key(value)) or digit(value) or -1)


def _shared_start(texts: Sequence[str]) -> str:
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in alike)


def affixes(columns: Sequence[str]) -> tuple[str, str]:
    """Return what all the names start with, and what they all end with."""
    return _shared_start(columns), _shared_start([name[::-1] for name in columns])[::-1]


def own_names(columns: Sequence[str]) -> list[str]:
    """Return the columns' names less the words that they share: `p_cat` and `p_car` give `cat` and `car`."""
    prefix, suffix = affixes(columns)
    numbered = all(name[len(prefix) : len(name) - len(suffix)].isdigit() for name in columns)
    start = len(re.sub(r"\d+$" if numbered else r"[^\W_]+$", "", prefix))
    end = len(re.sub(r"^[^\W_]+", "", suffix))
    own = [name[start : len(name) - end].strip() for name in columns]
    return own if all(own) and len(set(map(cased_key, own))) == len(own) else list(columns)


def in_order(names: Iterable[str]) -> list[str]:
    """Sort names as modelling tools number classes: 2 before 10, and then alphabetically."""

    def position(name: str) -> tuple[float, str, str]:
        number = re.match(r"-?\d{1,15}", bare(name))
        return (int(number[0]) if number else float("inf"), key(name), name)

    return sorted(names, key=position)


def class_indices(names: Iterable[str], classes: Sequence[str]) -> list[int]:
    """Return each name's place among `classes`, or −1.

    Yes, TRUE and 1 are one class when the classes are such a pair.
    """
    own = key_among(classes)
    places = {own(name): place for place, name in enumerate(classes)}
    stems = list(map(bare, classes))
    loose = {stem: place for place, stem in enumerate(stems)} if len(set(stems)) == len(stems) else {}
    digits = [digit(name) or "" for name in classes]
    if sorted(digits) == ["0", "1"]:
        loose = {word: digits.index(number) for word, number in _AS_DIGIT.items()}
    return [places.get(own(name), loose.get(bare(name), -1)) for name in names]


def variants(name: str) -> list[str]:
    """Return a name in lower case and as it is, and as a float if it is a whole number."""
    name = name.strip()
    return [name.lower(), name, *([key(name), f"{key(name)}.0"] if re.fullmatch(r"-?\d+", key(name)) else [])]


def spellings(classes: Sequence[str], place: int) -> list[str]:
    """Return the ways in which a file or a database may write one of the classes.

    They are to be compared with lower-case text, unless the class differs from another only by case.
    """
    stems = [bare(classes[place]), "0", "1"]
    prefixed = [prefix + stem for prefix in ("label_", "__label__") for stem in stems]
    candidates = dict.fromkeys([*variants(classes[place]), *variants(stems[0]), *_AS_DIGIT, "0.0", "1.0", *prefixed])
    return [word for word, found in zip(candidates, class_indices(candidates, classes), strict=True) if found == place]


def usual_positive(pair: Sequence[str]) -> str | None:
    """Say which of two classes is positive by convention, if either is."""
    if all(re.fullmatch(r"-?\d+", bare(name)) for name in pair):
        return in_order(pair)[1]
    for name, other in (pair, pair[::-1]):
        mine, theirs = (re.sub(r"^\d+:", "", bare(text)) for text in (name, other))  # Weka writes 1:yes
        negated = re.fullmatch(rf"(no|non|not)[\W_]?{re.escape(mine)}", theirs)
        if negated or (_AS_DIGIT.get(mine), _AS_DIGIT.get(theirs)) == ("1", "0"):
            return name
    events = [name for name in pair if bare(name) in EVENTS]
    return events[0] if len(events) == 1 else None


def opposite(name: str) -> str | None:
    """Return the other class of a conventional pair, in the same letter case."""
    for pair in [*OPPOSITES, ("-1", "1")]:
        if key(name) in pair:
            other = pair[1 - pair.index(key(name))]
            if name.isupper():
                return other.upper()
            return other.title() if name.istitle() else other
    return None


def unused(name: str, taken: Iterable[str]) -> str:
    """Return `name` if it is free, or else the first free one of `name_2`, `name_3` and so on."""
    keys = set(map(key, taken))
    return next(new for new in (name, *(f"{name}_{i}" for i in range(2, len(keys) + 3))) if key(new) not in keys)


def find_name(wanted: str, among: Iterable[str]) -> str | None:
    """Return the name as `among` spells it: exactly if it does, else ignoring case and surrounding spaces."""
    among = list(among)
    if wanted in among:
        return wanted
    alike = [name for name in among if key(name) == key(wanted)]
    if not alike and (numbered := re.fullmatch(r"(.+) \(([1-9]\d{0,4})\)", wanted)):
        # Early rule files call the second of Score and score "score (2)".
        alike = [name for name in among if key(name) == key(numbered[1])][int(numbered[2]) - 1 :]
    return min(alike, key=lambda name: name != wanted.strip(), default=None)


def match_names(wanted: Iterable[str], among: Iterable[str], what: str = "column") -> list[str]:
    """Spell each wanted name as the file does. A name that the file lacks raises `InputError`."""
    among, found = list(among), []
    for name in wanted:
        if (spelled := find_name(name, among)) is None:
            raise InputError(f"There is no {what} {quoted(name)}. The file has {listed(among)}.")
        found.append(spelled)
    return found


def typed_values(classes: Iterable[str]) -> list[bool] | list[int] | list[float] | None:
    """Return the classes as a data frame would hold them, if they are truth values or plain numbers.

    >>> typed_values(["False", "true"]), typed_values(["-1", "1"]), typed_values(["0.5", "1"]), typed_values(["007"])
    ([False, True], [-1, 1], [0.5, 1.0], None)
    """
    texts = list(classes)
    if all(text.lower() in ("true", "false") for text in texts):
        return [text.lower() == "true" for text in texts]
    if not all(re.fullmatch(r"-?(0|[1-9]\d{0,17})(\.\d+)?", text) for text in texts):
        return None
    return list(map(float, texts)) if any("." in text for text in texts) else list(map(int, texts))
