"""A refusal shows its message and the caller's line, without a trace through this library."""

import traceback
from collections.abc import Callable
from functools import wraps

from indecision_core import Unreachable

_PACKAGES = ("indecision", "indecision_app", "indecision_core")


class WrongKeyword(TypeError):
    """A keyword that the call does not take. Any other `TypeError` from inside the library is a bug."""


def brief_refusals[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Decorate a public function or method, so that the traceback of a refusal ends at the caller's own line.

    Other exceptions keep their whole trace, and so do those from other code, such as the caller's estimator.
    """

    @wraps(function)
    def wrapper(*args: P.args, **keywords: P.kwargs) -> R:
        try:
            return function(*args, **keywords)
        except Exception as error:
            if _is_refusal(error):
                error.__traceback__ = None
                error.__cause__ = None  # as `from None` does, this also hides the exception that led to it
            raise  # unlike `raise error`, it adds no entry for this frame

    return wrapper


def _is_refusal(error: Exception) -> bool:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, ValueError | Unreachable | WrongKeyword):
        package = frames[-1].f_globals.get("__name__", "").partition(".")[0]
        return package in _PACKAGES
    # Python refuses arguments that do not fit the signature before the function has a frame.
    return isinstance(error, TypeError) and len(frames) == 1
