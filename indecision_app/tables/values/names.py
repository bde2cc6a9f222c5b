"""What the names of columns and classes suggest."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from itertools import takewhile

from ..errors import InputError, listed, quoted


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PROBABILITY = _set("p pr prob probs proba probability probabilities posterior phat pd propensity probabilité")
CONFIDENCE = _set("confidence conf certainty")
PERCENT = _set("% pct percent percentage")
LOGIT = _set("logit logits logodds")
PREDICTION = _set("pred preds predict predicted prediction predictions yhat ypred decision guess scored")
LOG = _set("logprob logprobs logprobability logproba logp lprob")
SCORE = LOG | PROBABILITY | CONFIDENCE | LOGIT | PREDICTION | _set("score scores risk fitted output distribution")
SURELY_TRUTH = _set("truth true actual actuals target obs observed gold outcome reference groundtruth gt ytrue")
MAYBE_TRUTH = _set("label labels class classes response")
NEVER_TRUTH = _set("sex gender race ethnicity fold resample split group site region error correct id")
INDEX = _set("id ids index idx row rowid rownames inst unnamed")
COUNT = _set("count counts cnt n freq frequency")
COUNTED = _set("num number of rows cases obs records star row case total")
VERDICT = _set("correct correctness iscorrect correctly em exact")
DOUBT = _set(
    "entropy perplexity ppl loss uncertainty nll surprisal variance std doubt disagreement distance error wrong "
    "incorrect hallucination risk"
)
SURENESS = CONFIDENCE | LOG | _set("softmax msp max margin agreement consistency similarity likelihood correct")
NEGATED = _set("neg negative minus")
WEIGHT = _set("weight weights sampleweight sampleweights samplingweight samplingweights")
UNIT = _set(
    "patient subject participant person customer client user account member borrower applicant household student "
    "speaker question prompt mrn pid uid usubjid subjid"
)
IDENTIFIER = _set("id uuid guid identifier")
GROUPING = _set(
    "site fold split group region centre center hospital country class label target category type model run batch "
    "seed epoch task dataset answer"
)
MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "<na>", "#n/a", "?", "-", ".", "\\n"})
_ANSWER = _set("answer answers")
_RIGHT_ANSWER = _set("correct right expected solution")
_MODELS_ANSWER = _set("model llm response output completion generation generated")

# Words that may stand beside a role's own in a name, and do not make it the name of something else.
_TRUTH_FILLERS = _set("y is test val valid validation ground standard correct value name category answer binary final")
_PREDICTION_FILLERS = _set("y model test top final value name category answer binary")
_SCORE_FILLERS = PERCENT | _set(
    "y model test class label pos positive true yes of is hat estimated calibrated raw final top max min mean avg "
    "average sum total log ln token answer sequence verbalized verbalised semantic predictive function oof cv"
)
_VERDICT_FILLERS = PREDICTION | _set("is was answer answered model response match classified")
_ANSWER_FILLERS = _set("y ground text final extracted parsed choice option letter")

_OPPOSITES = "0/1 false/true no/yes f/t n/y negative/positive neg/pos non/oui nein/ja faux/vrai falsch/wahr"
OPPOSITES = [tuple(pair.split("/")) for pair in _OPPOSITES.split()]
_AS_DIGIT = {word: str(digit) for pair in OPPOSITES for digit, word in enumerate(pair)}
_VERDICTS = dict.fromkeys(_set("correct right pass accept"), "1") | dict.fromkeys(_set("incorrect wrong fail"), "0")
_MARKER = re.compile(
    r"-1|-100|-?9{2,}|-9|255|\?+|-+|unk|unknown|unsure|uncertain|unclear|pending|tbd|tba|todo|missing|void|nil|idk|"
    r"ignored?|skip(ped)?|masked|censored|indeterminate|inconclusive|awaiting.*|(in|under)(review|progress)|"
    r"(un|not|notyet)(label+ed|known|reviewed|verified|resolved|checked|rated|graded|assigned|determined|decided|"
    r"defined|tested|available|applicable|annotated|audited)|no(label|data|answer|result)|inconnu|unbekannt"
)
_EVENTS = _set("spam fraud malignant default disease diseased sick abnormal anomaly churn case event >50k")


def cased_key(name: str) -> str:
    """One spelling for names that differ only in surrounding spaces, or as 1, +1 and 1.0 do."""
    text = unicodedata.normalize("NFKC", name).strip().replace("−", "-")
    whole = re.fullmatch(r"(?:\+|(-))?(\d+)(?:[.,]0+)?", text)
    return (whole[1] or "") + whole[2] if whole else text


def key(name: str) -> str:
    """The same, whatever the case."""
    return cased_key(name).casefold()


def twins(names: Iterable[str]) -> set[str]:
    """The keys of names that differ only by case."""
    return {found for found, n in Counter(map(key, names)).items() if n > 1}


def key_among(classes: Iterable[str]) -> Callable[[str], str]:
    """A key that ignores case, except where case tells two of these classes apart."""
    cased = twins(classes)
    return lambda name: cased_key(name) if key(name) in cased else key(name)


def bare(name: str) -> str:
    """A class's key without what fastText (`__label__en`) or Transformers (`LABEL_1`) put before it."""
    return re.sub(r"^(__label__(?=.)|label_(?=\d+$))", "", key(name))


def digit(name: str) -> str | None:
    """The 0 or 1 that a word such as no, TRUE or LABEL_1 stands for."""
    return _AS_DIGIT.get(bare(name))


def is_missing(value: str) -> bool:
    return key(value) in MISSING


def is_marker(value: str) -> bool:
    """Whether the value is a usual way to write that there is no answer, as −100 and "pending" are."""
    return bool(_MARKER.fullmatch(key(value)) or _MARKER.fullmatch("".join(words(value))))


def respelt(value: str, classes: Iterable[str]) -> str | None:
    """The class that a value looks like another spelling of, as fraudulent does of fraud."""
    return next((name for name in sorted(classes, key=len) if _alike(value, name)), None)


def _alike(one: str, other: str) -> bool:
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
    """The words of `predictedLabel`, `p_1` or `P (Class=yes)`, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name)).casefold()
    return re.findall(r"[^\W\d_]+|(?:(?<![^\W_])-)?\d+|%", re.sub(r"(log(?=.odds)|\by(?=.hat))[\W_]", r"\1", spaced))


def says(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def only_says(name: str, vocabulary: frozenset[str], fillers: frozenset[str], about: Iterable[str] = ()) -> bool:
    """Whether the whole name is made of these words, with nothing else but fillers, numbers and words of `about`.

    `true_label` only says "truth". `target_group` says it too, but is the name of something else.
    """
    allowed = vocabulary | fillers | {word for other in about for word in words(other)}
    return says(name, vocabulary) and all(word in allowed or word.lstrip("-").isdigit() for word in words(name))


def is_truth(name: str, about: Iterable[str] = ()) -> bool:
    """Whether the whole name is one for the truth. `about` has names that say what is predicted."""
    return _is_y(name) or only_says(name, SURELY_TRUTH | MAYBE_TRUTH, _TRUTH_FILLERS, about)


def is_prediction(name: str, about: Iterable[str] = ()) -> bool:
    return only_says(name, PREDICTION | MAYBE_TRUTH, _PREDICTION_FILLERS, about)


def is_score(name: str, about: Iterable[str] = ()) -> bool:
    return only_says(name, SCORE, _SCORE_FILLERS, about)


def is_signal(name: str) -> bool:
    """Whether the whole name is one for how sure an answer is."""
    return only_says(name, SCORE | SURENESS | DOUBT, _SCORE_FILLERS | NEGATED)


def is_verdict(name: str) -> bool:
    """Whether the whole name is one for whether an answer was right, as `is_correct` is and `correct_format` is not."""
    return only_says(name, VERDICT, _VERDICT_FILLERS)


def is_answer(name: str) -> bool:
    """Whether the whole name is one for a model's answer, or for the right one."""
    return only_says(
        name, _RIGHT_ANSWER | _MODELS_ANSWER | _ANSWER | SURELY_TRUTH | MAYBE_TRUTH | PREDICTION, _ANSWER_FILLERS
    )


def may_be_chance(name: str) -> bool:
    """Whether a column of numbers from 0 to 1 is named as a model's output, or has no name."""
    return says(name, SCORE | {"model"}) or name.startswith("column ")


class TruthName(IntEnum):
    """What the most telling word of a name suggests. `is_truth` says whether the rest of the name agrees."""

    NOT = -1
    NEUTRAL = 0
    MAYBE = 1
    SURELY = 2


def truth_rank(name: str) -> TruthName:
    if says(name, PREDICTION):
        return TruthName.NOT
    if says(name, SURELY_TRUTH) or _is_y(name):
        return TruthName.SURELY
    if says(name, MAYBE_TRUTH):
        return TruthName.MAYBE
    return TruthName.NOT if says(name, NEVER_TRUTH) else TruthName.NEUTRAL


def _is_y(name: str) -> bool:
    return words(name) in (["y"], ["y", "test"], ["y", "val"])


def means_log(name: str) -> bool:
    """Whether the name is that of a natural log of a probability."""
    logged = says(name, LOG) or (says(name, _set("log ln")) and says(name, SCORE | _set("softmax likelihood")))
    return logged and not re.search("log_?(10|2)", name.lower())


def means_event(name: str) -> bool:
    return says(name, _EVENTS | {"is"})


def means_verdict(name: str) -> bool:
    """Whether some word of the name suggests a column that says if an answer was right. See `is_verdict`."""
    holds_answer = re.search(r"correct (answer|response|class|label|option|choice|letter|i[nd])", " ".join(words(name)))
    return (
        says(name, VERDICT) and not says(name, PROBABILITY | {"not"}) and (not holds_answer or says(name, _set("is")))
    )


def verdict(value: str) -> int:
    """1 for a way to say that an answer was right, 0 for wrong, and −1 for any other value."""
    return int(_VERDICTS.get(key(value)) or digit(value) or -1)


class AnswerName(IntEnum):
    """What a name suggests of a column of answers. Of two, the higher is the right answer and the lower the model's."""

    NONE = -1
    MODELS = 0
    ANSWER = 1
    LABEL = 2
    RIGHT = 3


def answer_rank(name: str) -> AnswerName:
    if says(name, PREDICTION):
        return AnswerName.MODELS
    if truth_rank(name) is TruthName.SURELY or says(name, _RIGHT_ANSWER):
        return AnswerName.RIGHT
    if says(name, _MODELS_ANSWER):
        return AnswerName.MODELS
    if truth_rank(name) is TruthName.MAYBE:
        return AnswerName.LABEL
    return AnswerName.ANSWER if says(name, _ANSWER) else AnswerName.NONE


def means_sureness(name: str) -> bool:
    """Whether the name is that of a confidence or its opposite, and so not of one class's score."""
    return says(name, (SURENESS | DOUBT) - LOG - {"risk"})


def surer(name: str) -> str | None:
    """Which values of a column of this name go with a surer answer."""
    if not says(name, DOUBT | SURENESS | SCORE) and not name.startswith("column "):
        return None
    return "lower" if says(name, DOUBT) != says(name, NEGATED) else "higher"


def means_weight(name: str) -> bool:
    return "".join(words(name)) in WEIGHT


def means_unit(name: str) -> bool:
    """Whether the name is `patient`, `CustomerID` or the like, and not `patient_age`."""
    stem = re.sub(r"(id|uuid|identifier|no|nr|num|number|key|code|name|hash)$", "", "".join(words(name)))
    return stem in UNIT or "".join(words(name)) in UNIT or (says(name, UNIT) and means_identifier(name))


def means_identifier(name: str) -> bool:
    return says(name, IDENTIFIER) and not says(name, GROUPING | PREDICTION)


def means_count(name: str) -> bool:
    return says(name, COUNT) and set(words(name)) - {"1"} <= COUNT | COUNTED


def _shared_start(texts: Sequence[str]) -> str:
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in alike)


def affixes(columns: Sequence[str]) -> tuple[str, str]:
    """What all the names start with, and what they all end with."""
    return _shared_start(columns), _shared_start([name[::-1] for name in columns])[::-1]


def own_names(columns: Sequence[str]) -> list[str]:
    """The columns' names less the words that they share: `p_cat` and `p_car` give `cat` and `car`."""
    prefix, suffix = affixes(columns)
    numbered = all(name[len(prefix) : len(name) - len(suffix)].isdigit() for name in columns)
    start = len(re.sub(r"\d+$" if numbered else r"[^\W_]+$", "", prefix))
    end = len(re.sub(r"^[^\W_]+", "", suffix))
    own = [name[start : len(name) - end].strip() for name in columns]
    return own if all(own) and len(set(map(cased_key, own))) == len(own) else list(columns)


def in_order(names: Iterable[str]) -> list[str]:
    """Sorted as modelling tools number classes: 2 before 10, then alphabetically."""

    def position(name: str) -> tuple[float, str, str]:
        number = re.match(r"-?\d{1,15}", bare(name))
        return (int(number[0]) if number else float("inf"), key(name), name)

    return sorted(names, key=position)


def class_indices(names: Iterable[str], classes: Sequence[str]) -> list[int]:
    """Each name's place among `classes`, or −1. Yes, TRUE and 1 are one class when the classes are such a pair."""
    own = key_among(classes)
    places = {own(name): place for place, name in enumerate(classes)}
    stems = list(map(bare, classes))
    loose = {stem: place for place, stem in enumerate(stems)} if len(set(stems)) == len(stems) else {}
    digits = [digit(name) or "" for name in classes]
    if sorted(digits) == ["0", "1"]:
        loose = {word: digits.index(number) for word, number in _AS_DIGIT.items()}
    return [places.get(own(name), loose.get(bare(name), -1)) for name in names]


def variants(name: str) -> list[str]:
    """A name in lower case and as it is, and as a float if it is a whole number."""
    name = name.strip()
    return [name.lower(), name, *([key(name), f"{key(name)}.0"] if re.fullmatch(r"-?\d+", key(name)) else [])]


def spellings(classes: Sequence[str], place: int) -> list[str]:
    """The ways in which a file or a database may write one of the classes.

    They are to be compared with lower-case text, unless the class differs from another only by case.
    """
    stems = [bare(classes[place]), "0", "1"]
    prefixed = [prefix + stem for prefix in ("label_", "__label__") for stem in stems]
    candidates = dict.fromkeys([*variants(classes[place]), *variants(stems[0]), *_AS_DIGIT, "0.0", "1.0", *prefixed])
    return [word for word, found in zip(candidates, class_indices(candidates, classes), strict=True) if found == place]


def usual_positive(pair: Sequence[str]) -> str | None:
    """Of two classes, the one that convention makes positive, if any."""
    if all(re.fullmatch(r"-?\d+", bare(name)) for name in pair):
        return in_order(pair)[1]
    for name, other in (pair, pair[::-1]):
        mine, theirs = (re.sub(r"^\d+:", "", bare(text)) for text in (name, other))  # Weka writes 1:yes
        negated = re.fullmatch(rf"(no|non|not)[\W_]?{re.escape(mine)}", theirs)
        if negated or (_AS_DIGIT.get(mine), _AS_DIGIT.get(theirs)) == ("1", "0"):
            return name
    events = [name for name in pair if bare(name) in _EVENTS]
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


def find_name(wanted: str, among: Iterable[str]) -> str | None:
    """The name as `among` spells it: exactly if it does, else ignoring case and surrounding spaces."""
    among = list(among)
    if wanted in among:
        return wanted
    alike = [name for name in among if key(name) == key(wanted)]
    if not alike and (numbered := re.fullmatch(r"(.+) \(([1-9]\d{0,4})\)", wanted)):
        # Early rule files call the second of Score and score "score (2)".
        alike = [name for name in among if key(name) == key(numbered[1])][int(numbered[2]) - 1 :]
    return min(alike, key=lambda name: name != wanted.strip(), default=None)


def match_names(wanted: Iterable[str], among: Iterable[str], what: str = "column") -> list[str]:
    among, found = list(among), []
    for name in wanted:
        if (spelled := find_name(name, among)) is None:
            raise InputError(f"There is no {what} {quoted(name)}. The file has {listed(among)}.")
        found.append(spelled)
    return found


def typed_values(classes: Iterable[str]) -> list[bool] | list[int] | list[float] | None:
    """The classes as a data frame would hold them, if they are truth values or plain numbers.

    >>> typed_values(["False", "true"]), typed_values(["-1", "1"]), typed_values(["0.5", "1"]), typed_values(["007"])
    ([False, True], [-1, 1], [0.5, 1.0], None)
    """
    texts = list(classes)
    if all(text.lower() in ("true", "false") for text in texts):
        return [text.lower() == "true" for text in texts]
    if not all(re.fullmatch(r"-?(0|[1-9]\d{0,17})(\.\d+)?", text) for text in texts):
        return None
    return list(map(float, texts)) if any("." in text for text in texts) else list(map(int, texts))
