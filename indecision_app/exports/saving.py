"""Writing a rule file and a report: both or neither, and never over the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..present.words import Words
from ..study.calibration import Calibration
from ..tables.outputs.files import Output, check_outputs, is_standard_output, write_together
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
