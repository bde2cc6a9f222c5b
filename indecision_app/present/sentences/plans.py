"""Sentences about a plan for labels, and about labels that lie in a window."""

import indecision_core as ic

from ...study.drawing import AtRandom
from ...study.planning import Plan
from ..words import Words, percent, plain

TRUSTS_SCORES = "This estimate trusts the scores until there are labels."
CUT_OFF_ASSUMED = "the cut-off for labelling was set without seeing the outcomes"
WHY_AT_RANDOM = {
    AtRandom.TARGET: "this target needs labels for cases of every score",
    AtRandom.NO_CHANCES: "the scores are not probabilities, and so do not say how many cases are sure enough",
    AtRandom.NO_GAIN: "labelling only the surest cases would gain nothing here",
}


def sheets(plan: Plan) -> str:
    """Say how the budget is spent."""
    if plan.at_random:
        why = WHY_AT_RANDOM[plan.at_random]
        return f"The plan is one sheet of {len(plan.asked):,} rows drawn at random, because {why}."
    rest = f"{len(plan.asked):,}" if plan.window else f"up to {plan.labels - plan.pilot_size:,}"
    return (
        f"The plan has two sheets. A pilot of {plan.pilot_size:,} rows tests the scores, and then {rest} rows are "
        "drawn from the surest cases. The others need no labels, because they will go to review anyway."
    )


def pilot(plan: Plan) -> list[str]:
    """Say what the pilot found, so that a slip is seen before the rest of the budget is spent."""
    if (found := plan.pilot) is None or plan.is_complete:
        return []
    classes, blank = found.layout.classes, len(found.blank)
    taken = (
        f", with “{plain(classes[1])}” as the positive class" if len(classes) == 2 and not found.layout.accepts else ""
    )
    lines = [f"The scores were wrong on {found.wrong - blank:,} of the pilot's {plan.pilot_size:,} rows{taken}."]
    if blank:
        lines.append(
            f"The pilot has no label for {blank:,} more. A blank row counts as wrong, so fewer cases will be decided. "
            "If you can, complete the pilot and give it again, before anyone labels the main sheet."
        )
    return lines


def next_step(plan: Plan) -> str:
    """Say what to fill in on the sheet that is due."""
    which = {"pilot": "the pilot sheet", "main": "the main sheet", "random": "the sheet"}[plan.stage]
    layout, rows = plan.pool.layout, len(plan.to_label)
    what = "the true class"
    if layout.accepts:
        what = "the right answer" if layout.answer else "whether the answer was right (yes or no)"
    sentence = f"Next, fill in {what} in the column “{plan.truth_column}”, for all {rows:,} rows of {which}."
    if known := len(plan.asked) - rows:
        sentence += f" The file has labels for {known:,} more of the rows that were drawn."
    return f"{sentence} A row that is left blank or deleted counts as wrong."


def window(words: Words, sample: ic.Sample | None) -> str | None:
    """Say which cases the labels speak for, if not for all."""
    if not (sample and sample.window and sample.unseen_share):
        return None
    inside = f"{percent(1 - sample.unseen_share)} of the {words.cases}"
    if sample.window.side is None or words.accepts:
        which = f"the surest {inside}"
    else:
        which = f"the {inside} that point most to {words.name(sample.window.side)}"
    sentence = f"The labels speak only for {which}, so a rate that needs any others is not known."
    return sentence if sample.window.planned else f"{sentence} A promise assumes that {CUT_OFF_ASSUMED}."


def for_methods(data: dict[str, object]) -> str | None:
    """Say how the labelled rows were chosen, from what a rule file records of its data."""
    share = data.get("window")
    inside = f"the surest {percent(share)} of the cases" if isinstance(share, float) else None
    if "plan" not in data:
        return inside and f"Only {inside} had labels, and we assume that {CUT_OFF_ASSUMED}."
    sentence = f"We drew {data['tested']:,} rows at random from {inside or 'all the cases'}, and had them labelled."
    if inside:
        sentence += f" That window was chosen by a pilot of {data['pilot']:,} other rows, which were not tested on."
    return f"{sentence} Rows left blank ({data['blank']:,}) were counted as wrong." if data["blank"] else sentence
