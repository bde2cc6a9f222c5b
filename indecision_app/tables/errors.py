"""What users are told when a file cannot be read. Messages are plain text."""

from collections.abc import Iterable


class InputError(ValueError):
    """The file, or a choice made about it, cannot be used; the message names the cause."""


class TooLarge(InputError):
    """The file is past a limit."""


class Ambiguous(InputError):
    """Several readings are plausible. `field` is the `Choices` field (or "sheet") that settles it."""

    def __init__(self, question: str, field: str, candidates: Iterable[str]) -> None:
        self.field = field
        self.candidates = tuple(candidates)
        super().__init__(f"{question} Candidates: {listed(self.candidates)}.")


def listed(names: Iterable[str], most: int = 12) -> str:
    """Names for a message, quoted and cut short."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 60 else f'"{text[:59]}…"'
