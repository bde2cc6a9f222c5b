"""What each command does, through the same code as the pages."""

import shlex
import sys
from argparse import Namespace
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from indecision_core import Unreachable

from ..exports import RuleFile, figures, to_code
from ..exports.figures import Figures
from ..exports.flags import as_flags
from ..exports.report import report_on
from ..exports.saving import Destinations, write_sheet
from ..exports.tradeoff_table import as_csv, as_rows
from ..present.refusals import explained
from ..present.sentences import plans
from ..present.tradeoffs import tradeoffs_grid
from ..present.views.checks import check_views
from ..present.views.plans import printed_forecast
from ..present.views.signed_rule import printed_views
from ..present.views.view import lines_of
from ..present.words import Audience, Words, parse_number
from ..study import calibration, checking
from ..study.drawing import Drawing
from ..study.forecast import Forecast
from ..study.planning import Plan, planned_target, pool_choices
from ..study.request import PRESET_COSTS, Stated
from ..study.subject import Subject
from ..study.tradeoffs import TradeOffs, varied
from ..study.verdicts import Verdict
from ..tables import Ambiguous, Choices, InputError, Reading, Table, open_table, read_scores
from ..tables.formats.inputs import file_or_bytes, size_of
from ..tables.outputs.files import Output, check_outputs, is_standard_output, is_stream, write_together
from ..tables.outputs.sheet_writer import SHEET_FORMATS
from ..tables.pools import filled_in, read_pool

DONE, UNREACHABLE, BAD_INPUT = 0, 1, 2
SKIPPED_SHOWN = ANSWERS_SHOWN = 10
SLOW_BYTES = 50e6


@dataclass(frozen=True)
class Reply:
    """`lines` are for people and `data` for --json; `problem` goes to standard error."""

    data: Figures
    lines: list[str] = field(default_factory=list)
    code: int = DONE
    problem: str = ""
    code_text: str = ""  # printed as it is, since a class's name must match to the letter
    used_stdout: bool = False  # for a file, so the rest goes to standard error


def run(options: Namespace) -> Reply:
    commands = {command.__name__: command for command in (inspect, calibrate, tradeoffs, plan, check, apply, export)}
    return commands[options.command](options)


def refusal(error: Exception) -> Reply:
    if isinstance(error, Ambiguous):
        flag = _flag(error.field)
        answers = {meaning: shlex.join(as_flags(changes)) for meaning, changes in error.answers.items()}
        ways = [f"\n  {meaning}: {flags}" for meaning, flags in list(answers.items())[:ANSWERS_SHOWN]]
        only_some = ", for example" if len(answers) > len(ways) else ""
        problem = f"{error.question} Choose with {flag}{only_some}:{''.join(ways)}"
        data: Figures = {"error": problem, "flag": flag, "candidates": error.candidates, "answers": answers}
        return Reply(data, [], BAD_INPUT, problem)
    problem = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
    problem = "There is not enough memory for this file." if isinstance(error, MemoryError) else problem
    return Reply({"error": problem}, [], BAD_INPUT, problem)


def _input(options: Namespace) -> Path | bytes:
    file = file_or_bytes(options.file)
    if sys.stderr and sys.stderr.isatty() and size_of(file) > SLOW_BYTES:
        print(f"Reading {size_of(file) / 1e6:,.0f} MB...", file=sys.stderr)
    return file


def _table(file: Path | bytes, options: Namespace) -> Table:
    return open_table(file, options.file.name, sheet=options.sheet, encoding=options.encoding)


def _choices(options: Namespace) -> Choices:
    return Choices.stated(vars(options))


def _subject(options: Namespace) -> Subject:
    file = _input(options)
    return Subject.of(read_scores(_table(file, options), _choices(options)), file, options.encoding)


def _account(reading: Reading) -> list[str]:
    skipped = [f"  line {line:,}: {reason}" for line, reason in reading.problem_rows[:SKIPPED_SHOWN]]
    if reading.problem_count > len(skipped):
        skipped.append(f"  and {reading.problem_count - len(skipped):,} more")
    notices = [f"Notice: {notice}" for notice in reading.notices]
    return [f"{reading.table.name}: {reading.summary}", *notices, *skipped]


def inspect(options: Namespace) -> Reply:
    subject = _subject(options)
    reading, layout = subject.reading, subject.layout
    assert reading is not None
    sample = reading.sample
    data = asdict(layout) | {
        "rows": len(sample.scored),
        "cases": sample.total,
        "labelled": sample.total - sample.unlabelled,
        "unscored": sample.unscored,
        "other_class": sample.others,
        "positive": layout.classes[1] if sample.n_classes == 2 else None,
        "auc": sample.auc,
        "accuracy": reading.accuracy,
        "notices": reading.notices,
        "skipped_count": reading.skipped_count,
        "skipped": [{"line": line, "reason": reason} for line, reason in reading.skipped],
    }
    measures = [
        f"{name}: {value:.4f}"
        for name, value in (("AUC", sample.auc), ("Accuracy", reading.accuracy))
        if value is not None
    ]
    return Reply(data, [*_account(reading), f"Classes: {', '.join(layout.classes)}", *measures])


def _numbers(flag: str, text: str) -> tuple[float, ...]:
    try:
        return tuple(parse_number(cell) for cell in text.split(","))
    except ValueError as error:
        raise InputError(f"{flag}: {error}. Separate numbers with commas, and rows with semicolons.") from None


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _keywords(options: Namespace) -> dict[str, object]:
    """The flags, with those that hold lists of numbers read."""
    stated = dict(vars(options))
    if options.costs is not None and options.costs not in PRESET_COSTS:
        stated["costs"] = [_numbers("--costs", row) for row in options.costs.split(";")]
    if options.abstain_cost is not None:
        prices = _numbers("--abstain-cost", options.abstain_cost)
        stated["abstain_cost"] = prices if prices[1:] else prices[0]
    stated["shares"] = _numbers("--shares", options.shares) if options.shares else None
    return stated


def calibrate(options: Namespace) -> Reply:
    stated, audience = Stated.of(_keywords(options), _flag), Audience.stated(vars(options))
    destinations = Destinations(options.out, options.report, [options.file], options.force)
    destinations.check()
    subject = _subject(options)
    return _calibrated(calibration.calibrate(subject, stated.request(subject)), audience, destinations)


def _calibrated(made: calibration.Calibration, audience: Audience, destinations: Destinations) -> Reply:
    assert made.subject.reading is not None
    data, words = figures.of_calibration(made), audience.words(made.subject.layout)
    lines = [*_account(made.subject.reading), *lines_of(printed_views(made, words))]
    if made.refusal:
        return Reply(data, lines, UNREACHABLE, explained(made.refusal))
    destinations.write_calibration(made, words)
    return Reply(data, lines, used_stdout=destinations.use_standard_output)


def tradeoffs(options: Namespace) -> Reply:
    first, values = varied(_keywords(options))
    stated, out = Stated.of(first, _flag), options.out
    if out and out.suffix.lower() != ".csv" and not is_stream(out):
        raise InputError("The table is written as CSV, so end the name of --out in .csv.")
    # Somebody may have added notes to an earlier table, so no file counts as ours to replace.
    check_outputs([(out, lambda _: False)] if out else [], inputs=[options.file], force=options.force)
    subject = _subject(options)
    assert subject.reading is not None
    table = TradeOffs.of(subject, stated.request(subject), values)
    lines = _account(subject.reading)
    if out:
        write_together([Output(out, as_csv(table), lambda _: False)], inputs=[options.file], force=options.force)
        lines.append(f"Wrote {out}: {len(table.reachable):,} rows, of which {table.reachable.sum():,} are reachable.")
    else:
        lines += ["", tradeoffs_grid(Words.of(subject.layout), table).text()]
    return Reply({"rows": as_rows(table)}, lines, used_stdout=_is_printed(out))


def plan(options: Namespace) -> Reply:
    keywords, audience = _keywords(options), Audience.stated(vars(options))
    sheets = [own for path in options.filled for own in filled_in(file_or_bytes(path), path.name)]
    choices = pool_choices(sheets, _choices(options)) if sheets else _choices(options)
    file = _input(options)
    pool = Subject.of(read_pool(_table(file, options), choices), file, options.encoding)
    stated = Stated.of(keywords, _flag) if Stated.is_given(keywords) or not sheets else None
    if stated and not sheets and options.labels is None:
        if options.out or options.report:
            raise InputError("A sheet needs a budget: say how many rows can be labelled, with --labels.")
        return _forecast(Drawing.of(pool, planned_target(pool, stated)), None, audience)
    try:
        made = Plan.stated(pool, stated, options.labels, sheets, _choices(options))
    except Unreachable as refusal:
        data: Figures = {"error": refusal.reason, "cause": refusal.cause, "rows_needed": refusal.rows_needed}
        return Reply(data, [], UNREACHABLE, refusal.reason)
    if made.is_complete:
        return _planned_rule(made, options, audience)
    estimate = Reply({}) if sheets else _forecast(made.drawing, made.labels, audience)
    lines = [
        *estimate.lines,
        plans.sheets(made),
        *plans.pilot(made),
        _write_sheet(made, options),
        plans.next_step(made),
    ]
    return Reply(estimate.data | figures.of_plan(made), lines, used_stdout=_is_printed(options.out))


def _is_printed(out: Path | None) -> bool:
    return bool(out and is_standard_output(out))


def _forecast(drawing: Drawing, labels: int | None, audience: Audience) -> Reply:
    view = printed_forecast(drawing, labels, audience.words(drawing.subject.layout))
    lines = [*_account(drawing.reading), *lines_of([view]), ""]
    return Reply(figures.of_forecast(Forecast.of(drawing)), lines)


def _write_sheet(made: Plan, options: Namespace) -> str:
    if options.report:
        raise InputError(f"There is no rule to report on yet: {len(made.to_label):,} rows are still to be labelled.")
    if not options.out:
        return "To write the sheet, add --out with a name that ends in .csv or .xlsx."
    write_sheet(made, options.out, inputs=[options.file, *options.filled], force=options.force)
    return f"Wrote {options.out}. Once it is filled in, give it to this command after the name of the pool."


def _planned_rule(made: Plan, options: Namespace, audience: Audience) -> Reply:
    if options.out and options.out.suffix.lower() in SHEET_FORMATS:
        raise InputError("The last sheet is in, so --out now takes the name of the rule file, such as rule.json.")
    destinations = Destinations(options.out, options.report, [options.file, *options.filled], options.force)
    reply = _calibrated(made.calibration(), audience, destinations)
    return replace(reply, data=reply.data | figures.of_plan(made))


def check(options: Namespace) -> Reply:
    saved, request = RuleFile.load(options.rule), checking.CheckRequest.stated(vars(options))
    destinations = Destinations(None, options.report, [options.file, options.rule], options.force)
    request.require_fits(saved, _flag)
    destinations.check()
    words = Audience.stated(vars(options)).words(saved.layout)
    reading = saved.read(_table(_input(options), options), _choices(options))
    found = checking.check(saved, reading, request)
    if options.report:
        destinations.write(report=report_on(saved, words, None, [found]))
    lines = [f"{reading.table.name}: {reading.summary}", *lines_of(check_views(found, words))]
    code = UNREACHABLE if found.verdict is Verdict.CONTRADICTED else DONE
    return Reply(figures.of_check(found), lines, code, used_stdout=destinations.use_standard_output)


def apply(options: Namespace) -> Reply:
    saved, out = RuleFile.load(options.rule), options.out
    check_outputs([(out, lambda _: True)], inputs=[options.file, options.rule], force=options.force)
    opening = {"sheet": options.sheet, "encoding": options.encoding}
    counts = saved.apply(
        _input(options), options.file.name, out, **opening, choices=_choices(options), force=options.force
    )
    summary = ", ".join(f"{count:,} “{decision}”" for decision, count in counts.items())
    if counts.unscored:
        summary += f" ({counts.unscored:,} of those had no usable score)"
    data: Figures = {"rows": sum(counts.values()), "decisions": counts, "unscored": counts.unscored}
    return Reply(data, [f"Wrote {out}: {summary}."], used_stdout=is_standard_output(out))


def export(options: Namespace) -> Reply:
    return Reply({}, code_text=to_code(RuleFile.load(options.rule), options.language))
