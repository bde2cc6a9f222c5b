"""Something about a reading that a user should check."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """`text` may go into a report. A cell's text and its line belong in `example`, which is only shown on screen."""

    text: str
    example: str = ""

    def __str__(self) -> str:
        return f"{self.text} {self.example}" if self.example else self.text
