"""`make bench`, or `make bench ARGS="library drag"` for some sections. Prints Markdown tables."""

import os
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from . import browser, command_line, crowd, designs, frames, guarantee, library, plans, stated_limits

SECTIONS = {
    "library": library.run,
    "guarantee": guarantee.run,
    "stated": stated_limits.run,
    "designs": designs.run,
    "plans": plans.run,
    "planning": plans.run_timings,
    "python": frames.run,
    "tradeoffs": frames.run_tradeoffs,
    "command": command_line.run,
    "options": command_line.run_options,
    "workbook": command_line.run_workbook,
    "limits": command_line.run_limits,
    "drag": browser.run_drag,
    "grab": browser.run_grab,
    "map": browser.run_map,
    "first": browser.run_first,
    "rows": browser.run_rows,
    "crowd": crowd.run,
}

if unknown := set(sys.argv[1:]) - set(SECTIONS):
    sys.exit(f"Unknown section {', '.join(unknown)}; choose from {', '.join(SECTIONS)}.")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every process that is timed would compile its imports
print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
with TemporaryDirectory() as folder:
    for name in sys.argv[1:] or SECTIONS:
        SECTIONS[name](Path(folder))
