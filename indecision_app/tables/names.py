"""What the names of columns and classes suggest."""

import re
import unicodedata
from collections.abc import Iterable, Sequence


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PROBABILITY = _set("p pr prob probs proba probability probabilities posterior phat pd propensity probabilité")
CONFIDENCE = _set("confidence conf certainty")
PERCENT = _set("% pct percent percentage")
LOGIT = _set("logit logits logodds")
PREDICTION = _set("pred preds predict predicted prediction predictions yhat ypred decision guess scored")
SCORE = PROBABILITY | CONFIDENCE | LOGIT | PREDICTION | _set("score scores risk fitted output distribution")
SURELY_TRUTH = _set("truth true actual actuals target obs observed gold outcome reference groundtruth gt ytrue")
MAYBE_TRUTH = _set("label labels class classes response")
NEVER_TRUTH = _set("sex gender race ethnicity fold resample split group site region error correct id")
INDEX = _set("id ids index idx row rowid rownames inst unnamed")
COUNT = _set("count counts cnt n freq frequency")
COUNTED = _set("num number of rows cases obs records star row case total")
MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "<na>", "#n/a", "?", "-", ".", "\\n"})

_OPPOSITES = "0/1 false/true no/yes f/t n/y negative/positive neg/pos non/oui nein/ja faux/vrai falsch/wahr"
OPPOSITES = [tuple(pair.split("/")) for pair in _OPPOSITES.split()]
_AS_DIGIT = {word: str(digit) for pair in OPPOSITES for digit, word in enumerate(pair)}
_EVENTS = _set("spam fraud malignant default disease diseased sick abnormal anomaly churn case event >50k")


def key(name: str) -> str:
    """One spelling for names that differ only in case, surrounding spaces, or as 1, +1 and 1.0 do."""
    text = unicodedata.normalize("NFKC", name).strip().casefold().replace("−", "-")
    whole = re.fullmatch(r"(?:\+|(-))?(\d+)(?:[.,]0+)?", text)
    return (whole[1] or "") + whole[2] if whole else text


def words(name: str) -> list[str]:
    """The words of `predictedLabel`, `p_1` or `P (Class=yes)`, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name)).casefold()
    return re.findall(r"[^\W\d_]+|(?:(?<![^\W_])-)?\d+|%", re.sub(r"(log(?=.odds)|\by(?=.hat))[\W_]", r"\1", spaced))


def says(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def truth_rank(name: str) -> int:
    """2 for a name that means the truth, 1 for one that may, 0 for a neutral one, −1 for one that does not."""
    if says(name, PREDICTION):
        return -1
    if says(name, SURELY_TRUTH) or words(name) in (["y"], ["y", "test"], ["y", "val"]):
        return 2
    if says(name, MAYBE_TRUTH):
        return 1
    return -1 if says(name, NEVER_TRUTH) else 0


def means_count(name: str) -> bool:
    return says(name, COUNT) and set(words(name)) - {"1"} <= COUNT | COUNTED


def in_order(names: Iterable[str]) -> list[str]:
    """Sorted as modelling tools number classes: 2 before 10, then alphabetically."""

    def position(name: str) -> tuple[float, str]:
        number = re.match(r"-?\d{1,15}", key(name))
        return (int(number[0]) if number else float("inf"), key(name))

    return sorted(names, key=position)


def class_indices(names: Iterable[str], classes: Sequence[str]) -> list[int]:
    """Each name's place among `classes`, or −1. Yes, TRUE and 1 are one class when the classes are such a pair."""
    places = {key(name): place for place, name in enumerate(classes)}
    digits = [_AS_DIGIT.get(name, "") for name in places]
    if sorted(digits) == ["0", "1"]:
        places = {word: digits.index(digit) for word, digit in _AS_DIGIT.items()}
    return [places.get(key(name), -1) for name in names]


def spellings(classes: Sequence[str], place: int) -> list[str]:
    """The lower-case ways in which a file or a database may write one of the classes."""
    name = classes[place].strip()
    candidates = dict.fromkeys([name.lower(), name, f"{name}.0", *_AS_DIGIT, "0.0", "1.0"])
    return [word for word, found in zip(candidates, class_indices(candidates, classes), strict=True) if found == place]


def usual_positive(pair: Sequence[str]) -> str | None:
    """Of two classes, the one that convention makes positive, if any."""
    if all(re.fullmatch(r"-?\d+", key(name)) for name in pair):
        return in_order(pair)[1]
    for name, other in (pair, pair[::-1]):
        mine, theirs = (re.sub(r"^\d+:", "", key(text)) for text in (name, other))  # Weka writes 1:yes
        negated = re.fullmatch(rf"(no|non|not)[\W_]?{re.escape(mine)}", theirs)
        if negated or (_AS_DIGIT.get(mine), _AS_DIGIT.get(theirs)) == ("1", "0"):
            return name
    events = [name for name in pair if key(name) in _EVENTS]
    return events[0] if len(events) == 1 else None


def opposite(name: str) -> str | None:
    """The other class of a conventional pair, in the same letter case."""
    for pair in [*OPPOSITES, ("-1", "1")]:
        if key(name) in pair:
            other = pair[1 - pair.index(key(name))]
            return other.upper() if name.isupper() else other.title() if name.istitle() else other
    return None


def unused(name: str, taken: Iterable[str]) -> str:
    """`name`, or `name_2`, `name_3`… if it is taken."""
    keys = set(map(key, taken))
    return next(new for new in (name, *(f"{name}_{i}" for i in range(2, len(keys) + 3))) if key(new) not in keys)
