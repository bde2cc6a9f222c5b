"""What the name of a column suggests about its role.

An `is_` test needs the whole name to speak for a role. Most `means_` tests are content with one word of it.
"""

import re
from collections.abc import Iterable
from enum import IntEnum

from .names import EVENTS, word_set, words

PROBABILITY = word_set("p pr prob probs proba probability probabilities posterior phat pd propensity probabilité")
CONFIDENCE = word_set("confidence conf certainty")
PERCENT = word_set("% pct percent percentage")
LOGIT = word_set("logit logits logodds")
PREDICTION = word_set("pred preds predict predicted prediction predictions yhat ypred decision guess scored")
LOG = word_set("logprob logprobs logprobability logproba logp lprob")
SCORE = LOG | PROBABILITY | CONFIDENCE | LOGIT | PREDICTION | word_set("score scores risk fitted output distribution")
SURELY_TRUTH = word_set("truth true actual actuals target obs observed gold outcome reference groundtruth gt ytrue")
MAYBE_TRUTH = word_set("label labels class classes response")
NEVER_TRUTH = word_set("sex gender race ethnicity fold resample split group site region error correct id")
INDEX = word_set("id ids index idx row rowid rownames inst unnamed")
COUNT = word_set("count counts cnt n freq frequency")
COUNTED = word_set("num number of rows cases obs records star row case total")
VERDICT = word_set("correct correctness iscorrect correctly em exact")
DOUBT = word_set(
    "entropy perplexity ppl loss uncertainty nll surprisal variance std doubt disagreement distance error wrong "
    "incorrect hallucination risk"
)
SURENESS = CONFIDENCE | LOG | word_set("softmax msp max margin agreement consistency similarity likelihood correct")
NEGATED = word_set("neg negative minus")
WEIGHT = word_set("weight weights sampleweight sampleweights samplingweight samplingweights")
UNIT = word_set(
    "patient subject participant person customer client user account member borrower applicant household student "
    "speaker question prompt mrn pid uid usubjid subjid"
)
IDENTIFIER = word_set("id uuid guid identifier")
GROUPING = word_set(
    "site fold split group region centre center hospital country class label target category type model run batch "
    "seed epoch task dataset answer"
)
_ANSWER = word_set("answer answers")
_RIGHT_ANSWER = word_set("correct right expected solution")
_MODELS_ANSWER = word_set("model llm response output completion generation generated")

# Words that may stand beside a role's own in a name, and do not make it the name of something else.
_TRUTH_FILLERS = word_set(
    "y is test val valid validation ground standard correct value name category answer binary final"
)
_PREDICTION_FILLERS = word_set("y model test top final value name category answer binary")
_SCORE_FILLERS = PERCENT | word_set(
    "y model test class label pos positive true yes of is hat estimated calibrated raw final top max min mean avg "
    "average sum total log ln token answer sequence verbalized verbalised semantic predictive function oof cv"
)
_VERDICT_FILLERS = PREDICTION | word_set("is was answer answered model response match classified")
_ANSWER_FILLERS = word_set("y ground text final extracted parsed choice option letter")


def says(name: str, vocabulary: frozenset[str]) -> bool:
    """Tell whether any word of the name is in the vocabulary."""
    return not vocabulary.isdisjoint(words(name))


def only_says(name: str, vocabulary: frozenset[str], fillers: frozenset[str], about: Iterable[str] = ()) -> bool:
    """Tell whether the whole name is made of these words, with nothing else but fillers, numbers and words of `about`.

    `true_label` only says "truth". `target_group` says it too, but is the name of something else.
    """
    allowed = vocabulary | fillers | {word for other in about for word in words(other)}
    return says(name, vocabulary) and all(word in allowed or word.lstrip("-").isdigit() for word in words(name))


def is_truth(name: str, about: Iterable[str] = ()) -> bool:
    """Tell whether the whole name is one for the truth. `about` has names that say what is predicted."""
    return _is_y(name) or only_says(name, SURELY_TRUTH | MAYBE_TRUTH, _TRUTH_FILLERS, about)


def is_prediction(name: str, about: Iterable[str] = ()) -> bool:
    return only_says(name, PREDICTION | MAYBE_TRUTH, _PREDICTION_FILLERS, about)


def is_score(name: str, about: Iterable[str] = ()) -> bool:
    return only_says(name, SCORE, _SCORE_FILLERS, about)


def is_signal(name: str) -> bool:
    """Tell whether the whole name is one for how sure an answer is."""
    return only_says(name, SCORE | SURENESS | DOUBT, _SCORE_FILLERS | NEGATED)


def is_verdict(name: str) -> bool:
    """Tell whether the whole name is one for whether an answer was right, as `is_correct` is and `correct_format` is
    not.
    """
    return only_says(name, VERDICT, _VERDICT_FILLERS)


def is_answer(name: str) -> bool:
    """Tell whether the whole name is one for a model's answer, or for the right one."""
    return only_says(
        name, _RIGHT_ANSWER | _MODELS_ANSWER | _ANSWER | SURELY_TRUTH | MAYBE_TRUTH | PREDICTION, _ANSWER_FILLERS
    )


def may_be_chance(name: str) -> bool:
    """Tell whether a column of numbers from 0 to 1 is named as a model's output, or has no name."""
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
    """Tell whether the name is that of a natural log of a probability."""
    logged = says(name, LOG) or (says(name, word_set("log ln")) and says(name, SCORE | word_set("softmax likelihood")))
    return logged and not re.search("log_?(10|2)", name.lower())


def means_event(name: str) -> bool:
    return says(name, EVENTS | {"is"})


def means_verdict(name: str) -> bool:
    """Tell whether some word of the name suggests a column that says if an answer was right. See `is_verdict`."""
    holds_answer = re.search(r"correct (answer|response|class|label|option|choice|letter|i[nd])", " ".join(words(name)))
    return (
        says(name, VERDICT)
        and not says(name, PROBABILITY | {"not"})
        and (not holds_answer or says(name, word_set("is")))
    )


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
    """Tell whether the name is that of a confidence or its opposite, and so not of one class's score."""
    return says(name, (SURENESS | DOUBT) - LOG - {"risk"})


def surer_direction(name: str) -> str | None:
    """Say whether "higher" or "lower" values go with a surer answer, or None if the name does not tell."""
    if not says(name, DOUBT | SURENESS | SCORE) and not name.startswith("column "):
        return None
    return "lower" if says(name, DOUBT) != says(name, NEGATED) else "higher"


def means_weight(name: str) -> bool:
    return "".join(words(name)) in WEIGHT


def means_unit(name: str) -> bool:
    """Tell whether the name is `patient`, `CustomerID` or the like, and not `patient_age`."""
    stem = re.sub(r"(id|uuid|identifier|no|nr|num|number|key|code|name|hash)$", "", "".join(words(name)))
    return stem in UNIT or "".join(words(name)) in UNIT or (says(name, UNIT) and means_identifier(name))


def means_identifier(name: str) -> bool:
    return says(name, IDENTIFIER) and not says(name, GROUPING | PREDICTION)


def means_count(name: str) -> bool:
    return says(name, COUNT) and set(words(name)) - {"1"} <= COUNT | COUNTED
