"""Other models at the same target, and what more labels would buy."""

from ...study.comparison import FOLLOW_FIRST, Comparison, Measure
from ...study.more_labels import FACTORS, MoreLabels
from ...study.result import Attempt
from ..figures import error_curves
from ..grids import Grid
from ..sentences import targets
from ..words import Words, capital, exact_percent, number, percent, stressed
from .view import Frame, View


def models_view(comparison: Comparison, words: Words) -> View:
    target, (title, winning) = comparison.first.target, _measure(comparison.measure, words)

    def shown(value: float | None) -> str:
        if value is None:
            return "out of reach"
        return number(value * words.volume) if comparison.measure == "expected_cost" else percent(value)

    def row(name: str, own: Attempt) -> list[str]:
        layout, measured = own.subject.layout, shown(comparison.value(own.result))
        lower = f", lower is {'surer' if words.accepts else 'positive'}" if layout.direction == "lower" else ""
        if name not in comparison.measurable:
            return [
                name,
                layout.scale + lower,
                *["not known"] * (1 + bool(target.confidence)),
                f"{own.subject.source.unscored:,}",
            ]
        if own.result and own.result.not_met:
            measured += f", without {targets.limits_in_words(own.result.not_met)}"
        best_case = [shown(comparison.best_cases[name])] if target.confidence else []
        return [name, layout.scale + lower, measured, *best_case, f"{own.subject.source.unscored:,}"]

    header = ["Model", "Read as", title, *(["Best case on this file"] if target.confidence else []), "With no score"]
    rows = [row(name, own) for name, own in comparison.attempts.items()]
    headline = f"{stressed('No model')} meets this target."
    if winners := comparison.winners:
        least = stressed(shown(comparison.value(comparison.best.result)))
        headline = f"{stressed(' and '.join(winners))} {'have' if len(winners) > 1 else 'has'} {winning}: {least}."
    curves = comparison.curves
    view = View(
        Frame(headline, [targets.asked_for(words, target), _choosing(comparison)]),
        [error_curves.comparison_chart(words, curves, target.delta)] if curves else [],
        grids=[Grid(f"Each model at this target, on {comparison.first.subject.title}", header, rows)],
    )
    first, *rivals = [(name, own.subject.reading) for name, own in comparison.attempts.items() if own.subject.reading]
    for name, reading in rivals:
        view.add_notices(reading, prefix=f"{name}: ", skipped=first[1].notices)
    return view


def _choosing(comparison: Comparison) -> str:
    target, first = comparison.first.target, next(iter(comparison.attempts))
    if len(comparison.measurable) < len(comparison.attempts):
        return FOLLOW_FIRST
    if not comparison.picking:
        sentence = f"The rule uses {first}."
        if target.confidence:
            sentence += (
                " Choosing another because it did best here would weaken the promise. Let Indecision pick the best "
                "(--pick-best), which allows for that."
            )
        return sentence
    sentence = f"The rule uses {next(iter(comparison.winners), first)}."
    if target.confidence and target.level:
        sentence += (
            f" Each score was tested at {percent(target.level)} confidence, so that the promise holds at "
            f"{exact_percent(target.confidence)} for whichever is chosen."
        )
    return sentence


def _measure(measure: Measure, words: Words) -> tuple[str, str]:
    """Return the measure's heading, and the words for being best at it."""
    return {
        "expected_cost": (f"Cost of {words.of_volume}", f"the least cost for {words.of_volume}"),
        "risk": (f"Wrong among {words.decided}", "the lowest error rate"),
        "type2": ("Misses", "the fewest misses"),
        "type1": ("False alarms", "the fewest false alarms"),
        "gamma": (capital(words.undecided), "the least need of review"),
    }[measure]


def more_labels_view(more: MoreLabels, words: Words) -> View:
    def shown(*gammas: float | None) -> str:
        return " to ".join(dict.fromkeys("no rule" if gamma is None else percent(gamma) for gamma in gammas))

    rows = [[f"{more.labelled:,} (now)", shown(more.now), ""]]
    for k in FACTORS:
        rows.append([f"{k * more.labelled:,} ({k}×, estimated)", shown(more.estimates[k]), shown(*more.ranges[k])])
    rows.append(["No limit (best case on this file)", shown(more.best_case), ""])
    most = FACTORS[-1]
    now, then = stressed(shown(more.now)), stressed(shown(more.estimates[most]))
    headline = f"An estimate: ten times the labels would take the share {words.undecided} from {now} to about {then}"
    headline += f" (likely range: {shown(*more.ranges[most])})."
    if more.estimates[most] is None:
        headline = f"An estimate: {stressed('even ten times the labels')} would probably not be enough."
    header = ["Labelled rows", capital(words.undecided), "Likely range"]
    note = "The range holds about four times in five. It allows for this file's luck and for that of the larger one."
    return View(Frame(headline), grids=[Grid("What more labels would buy", header, rows, note)])
