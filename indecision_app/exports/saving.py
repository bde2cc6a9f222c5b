"""Writing a rule file and a report, both or neither, or a sheet to label. None is ever written over the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..present.words import Words
from ..study.calibration import Calibration
from ..study.planning import Plan
from ..tables.outputs.files import Output, check_outputs, is_standard_output, is_stream, write_together
from ..tables.outputs.sheet_writer import check_sheet_format
from .report import is_report, report_on
from .rule_file import RuleFile


@dataclass(frozen=True)
class Destinations:
    """Where a rule file and a report go. An earlier output of the same kind is replaced; else that takes `force`."""

    rule: Path | None = None
    report: Path | None = None
    inputs: Sequence[Path] = ()
    force: bool = False

    def check(self) -> None:
        """Refuse now what could not be written, since reading the data may take a while."""
        wanted = [(self.rule, RuleFile.is_one), (self.report, is_report)]
        check_outputs([(path, known) for path, known in wanted if path], inputs=self.inputs, force=self.force)

    def write(self, *, rule: str = "", report: str = "") -> None:
        wanted = [(self.rule, rule, RuleFile.is_one), (self.report, report, is_report)]
        outputs = [Output(path, text.encode(), known) for path, text, known in wanted if path]
        write_together(outputs, inputs=self.inputs, force=self.force)

    def write_calibration(self, made: Calibration, words: Words) -> None:
        if self.rule or self.report:
            saved = RuleFile.of(made)
            report = report_on(saved, words, made) if self.report else ""
            self.write(rule=saved.dumps(), report=report)

    @property
    def use_standard_output(self) -> bool:
        return any(is_standard_output(path) for path in (self.rule, self.report) if path)


def write_sheet(plan: Plan, path: Path, *, inputs: Sequence[Path], force: bool) -> None:
    """Write the sheet that is due. A file that differs from it may hold labels, so replacing one takes `force`."""
    suffix = path.suffix.lower() or (".csv" if is_stream(path) else "")
    check_sheet_format(path.name, suffix)
    content = plan.sheet(suffix)
    write_together([Output(path, content, lambda old: old.read_bytes() == content)], inputs=inputs, force=force)
