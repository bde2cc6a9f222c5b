"""Why a target cannot be met, and what to do about it."""

import indecision_core as ic
from indecision_core.solvers.refusals import in_words

__all__ = ["explained", "in_words", "with_advice"]


def explained(refusal: ic.Unreachable) -> str:
    return refusal.reason


def with_advice(refusal: ic.Unreachable) -> ic.Unreachable:
    """The same refusal, with the whole explanation as its message."""
    return refusal
