"""Checks that a request makes sense: that its limits go together, and that they suit the source."""

from collections.abc import Sequence
from itertools import combinations

from ..checks import check_rate, rate_text
from ..rates import Limit
from ..sources.source import Source, check_source

CLASS_NOUNS = ("negatives", "positives")


def check_together(limits: Sequence[Limit]) -> None:
    """Refuse limits that repeat each other, or that no one shape of rule serves."""
    for one, other in combinations(limits, 2):
        if (one.rate.side is None) != (other.rate.side is None):
            raise ValueError(
                f"{one.name} and {other.name} do not go together: limit all errors at once (delta), or each kind "
                "(ppv, npv, sensitivity, specificity, alpha, beta)"
            )
        if (one.rate.side, one.rate.out_of) == (other.rate.side, other.rate.out_of):
            raise ValueError(f"{one.name} and {other.name} limit the same errors twice: give one of them")


def check_reviews(limits: Sequence[Limit], cap: Limit | None, spend: float | None) -> None:
    """Refuse a share to review, or a cap on it, that does not go with the limits."""
    if spend is None:
        if cap and not limits:
            raise ValueError("max_gamma caps the reviews of another target; to review a set share, give gamma")
        return
    if cap and spend > cap.value:
        raise ValueError(
            f"reviewing {rate_text(spend)} (gamma) contradicts a cap of {rate_text(cap.value)} (max_gamma)"
        )
    names = [limit.name for limit in limits]
    if names not in ([], ["alpha"], ["beta"]):
        settling = " and ".join(names)
        raise ValueError(f"{settling} will settle the share to review, so gamma cannot: to cap it, give max_gamma")


def check_each_class(limits: Sequence[Limit], band: str | None) -> None:
    """Refuse limits that cannot hold within each decided class."""
    if not limits:
        raise ValueError("each_class needs a limit on errors, such as delta")
    for limit in limits:
        if limit.rate.side is not None and limit.rate.out_of != "side":
            raise ValueError(f"each_class holds a limit within each decided class, and {limit.name} is not such a rate")
    if band == "symmetric":
        raise ValueError("each_class gives each class a threshold of its own, so the band cannot be symmetric")


def promised_at(source: Source, limits: Sequence[Limit], confidence: float | None) -> float | None:
    """Check limits against a source, and return the confidence, or None where there is nothing to promise."""
    check_source(source)
    if confidence is not None:
        confidence = source.confidence_needed(check_rate("confidence", confidence))
    if not limits:
        return None
    source.require_labels()
    for limit in limits:
        side = limit.rate.side
        if side is None:
            continue
        if source.n_classes != 2:
            raise ValueError(f"limits on the {limit.title} need 2 classes, got {source.n_classes}")
        if not source.class_totals[1 - side] and not source.window:  # a window may well hold no mistake
            raise ValueError(f"there are no {CLASS_NOUNS[1 - side]}, so the {limit.title} is undefined")
        if confidence and limit.rate.out_of == "decisions":
            raise ValueError('on data, rates="paper" carries no guarantee; pass confidence=None for the plug-in rule')
    return confidence
