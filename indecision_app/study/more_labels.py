"""An estimate of what more labelled rows would buy."""

from dataclasses import dataclass
from typing import Self

import indecision_core as ic

from ..tables import InputError
from .result import best_case
from .subject import Subject
from .target import Target

FACTORS = (2, 5, 10)


def can_estimate(subject: Subject, target: Target) -> bool:
    further = target.each_class or target.each_group or target.cap or target.studied(subject).source.weighting
    return (
        target.objective == "error"
        and bool(target.confidence)
        and not (further or subject.source.window or subject.planned)
    )


@dataclass(frozen=True)
class MoreLabels:
    """The share reviewed with each multiple of the labelled rows. None stands for no rule."""

    labelled: int
    now: float | None
    estimates: dict[int, float | None]
    ranges: dict[int, tuple[float | None, float | None]]
    best_case: float | None

    @classmethod
    def of(cls, subject: Subject, target: Target) -> Self:
        sample, delta, level, band = subject.sample, target.delta, target.level, target.band
        if not (sample and delta and level and can_estimate(subject, target)):
            raise InputError(
                "More labels are estimated for one promised limit on all errors, with no weights and no cap."
            )
        estimates = {k: ic.projected_gamma(sample, delta, k, confidence=level, band=band) for k in (1, *FACTORS)}
        ranges = {k: ic.projected_range(sample, delta, k, confidence=level, band=band) for k in FACTORS}
        best, now = best_case(subject, target), estimates.pop(1)
        return cls(sample.total - sample.unlabelled, now, estimates, ranges, best.gamma if best else None)
