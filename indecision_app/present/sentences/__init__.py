"""Results as plain text, worded the same on a page, in a report and in the terminal.

`targets` says what was asked for and what is promised. `outcomes` and `costs` say what a rule does, and `cautions`
says what its headline leaves out. A function returns None when it has nothing to say.
"""

from .outcomes import decided

__all__ = ["decided"]
