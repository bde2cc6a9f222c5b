"""What each command does, through the same code as the pages."""

import sys
from argparse import Namespace
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import indecision_core as ic

from . import grids, sentences
from .exports import RuleFile, to_numpy, to_sql
from .subject import Subject
from .tables import Ambiguous, Choices, InputError, Table, open_table, read_as, read_scores
from .tables.writing import whole_or_nothing
from .target import FIELDS, Target, preset_costs
from .views import checks, view_of
from .views.view import Frame, View, present
from .words import Words, parse_number, percent, plain

DONE, UNREACHABLE, BAD_INPUT = 0, 1, 2
SKIPPED_SHOWN = 10
SLOW_BYTES = 50e6


@dataclass(frozen=True)
class Result:
    """`lines` are for people and `data` for --json; `problem` goes to standard error."""

    data: dict[str, Any]
    lines: list[str] = field(default_factory=list)
    code: int = DONE
    problem: str = ""
    code_text: str = ""  # printed as it is, since a class's name must match to the letter


def run(options: Namespace) -> Result:
    commands = {"inspect": inspect, "calibrate": calibrate, "check": check, "apply": apply, "export": export}
    return commands[options.command](options)


def refusal(error: Exception) -> Result:
    if isinstance(error, Ambiguous):
        problem = f"{error} Choose with --{error.field}."
        return Result(
            {"error": problem, "flag": f"--{error.field}", "candidates": error.candidates}, [], BAD_INPUT, problem
        )
    problem = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
    return Result({"error": problem}, [], BAD_INPUT, problem)


def _announce(path: Path) -> None:
    if sys.stderr.isatty() and path.is_file() and path.stat().st_size > SLOW_BYTES:
        print(f"Reading {path.stat().st_size / 1e6:,.0f} MB...", file=sys.stderr)


def _table(options: Namespace) -> Table:
    _announce(options.file)
    return open_table(options.file, options.file.name, sheet=options.sheet, encoding=options.encoding)


def _subject(options: Namespace) -> Subject:
    given = {choice.name: getattr(options, choice.name, None) for choice in fields(Choices)}
    given["score"] = options.score and tuple(options.score)
    choices = Choices(**given)
    return Subject.of(read_scores(_table(options), choices), options.file)


def _account(subject: Subject) -> list[str]:
    reading = subject.reading
    assert reading is not None
    skipped = [f"  line {line:,}: {reason}" for line, reason in reading.skipped[:SKIPPED_SHOWN]]
    more = [f"  and {reading.skipped_count - len(skipped):,} more"] * (reading.skipped_count > len(skipped))
    return [
        f"{subject.title}: {reading.summary}",
        *(f"Notice: {notice}" for notice in reading.notices),
        *skipped,
        *more,
    ]


def inspect(options: Namespace) -> Result:
    subject = _subject(options)
    reading, layout = subject.reading, subject.layout
    assert reading is not None
    sample = reading.sample
    data = asdict(layout) | {
        "rows": len(sample.scores),
        "cases": sample.total,
        "positive": layout.classes[1] if sample.n_classes == 2 else None,
        "auc": sample.auc,
        "accuracy": sample.accuracy,
        "notices": reading.notices,
        "skipped_count": reading.skipped_count,
        "skipped": [{"line": line, "reason": reason} for line, reason in reading.skipped],
    }
    measures = [
        f"{name}: {value:.4f}"
        for name, value in (("AUC", sample.auc), ("Accuracy", sample.accuracy))
        if value is not None
    ]
    return Result(data, [*_account(subject), f"Classes: {', '.join(layout.classes)}", *measures])


def _numbers(flag: str, text: str) -> tuple[float, ...]:
    try:
        return tuple(parse_number(cell) for cell in text.split(","))
    except ValueError as error:
        raise InputError(f"{flag}: {error}. Separate numbers with commas, and rows with semicolons.") from None


def _objective(options: Namespace) -> str:
    """Checked before the file is read, which may take a while."""
    leading = {"costs": "cost", "alpha": "neyman_pearson", "delta": "error", "gamma": "abstention"}
    lead = next((name for name in leading if getattr(options, name) is not None), None)
    if lead is None:
        raise InputError("Give a target: --delta, --gamma, --alpha (with --beta or --gamma) or --costs.")
    objective = leading[lead]
    if options.shares and options.costs != "balanced":
        raise InputError("--shares goes with --costs balanced.")
    own = ("compare", "more_labels") if objective == "error" else ()
    for name in sorted({*(name for names in FIELDS.values() for name in names), "compare", "more_labels"}):
        if (
            getattr(options, name) is not None
            and getattr(options, name) is not False
            and name not in (*FIELDS[objective], *own)
        ):
            raise InputError(f"--{name.replace('_', '-')} does not go with --{lead}.")
    if options.no_guarantee and options.more_labels:
        raise InputError("--more-labels is about the guarantee, so it does not go with --no-guarantee.")
    if options.rates == "paper" and not options.no_guarantee:
        raise InputError("--rates paper carries no guarantee on data; add --no-guarantee.")
    if options.max_gamma is not None and options.abstain_cost is None:
        raise InputError("--max-gamma caps review, which needs a price: add --abstain-cost.")
    return objective


def _target(objective: str, options: Namespace, subject: Subject) -> Target:
    given = {name: value for name in FIELDS[objective] if (value := getattr(options, name)) is not None}
    if "confidence" in FIELDS[objective] and not options.no_guarantee:
        given.setdefault("confidence", 0.95)
    if objective != "cost":
        return Target(objective, **given)
    if options.costs in ("accuracy", "balanced"):
        given["costs"] = preset_costs(
            subject, options.costs, _numbers("--shares", options.shares) if options.shares else ()
        )
    else:
        given["costs"] = tuple(_numbers("--costs", row) for row in options.costs.split(";"))
    if options.abstain_cost is not None:
        prices = _numbers("--abstain-cost", options.abstain_cost)
        given["abstain_cost"] = prices if prices[1:] else prices[0]
    given["amount"] = subject.layout.amount
    return Target(objective, **given)


def calibrate(options: Namespace) -> Result:
    objective = _objective(options)
    for path in filter(None, (options.out, options.report)):
        if path.exists() and path.samefile(options.file):
            raise InputError(f"{path} is the input file. Write to another one.")
    if options.out and options.report and options.out.resolve() == options.report.resolve():
        raise InputError("--out and --report name the same file.")
    subject = _subject(options)
    assert subject.reading is not None
    target, words = _target(objective, options, subject), Words.of(subject.layout)
    extras = [checks.models_view(subject, options.compare, target, words)] if options.compare else []
    extras += [checks.more_labels_view(subject, target, words)] if options.more_labels else []
    try:
        point = target.solve(subject)
    except ic.Unreachable as error:
        data: dict[str, Any] = {
            "error": error.reason,
            "cause": error.cause,
            "best": error.best,
            "rows_needed": error.rows_needed,
        }
        return Result(data | _sections(extras), [*_account(subject), *_text(extras)], UNREACHABLE, error.reason)
    # The digest takes a pass over the file, so a rule file is made only when something needs it.
    if options.out or options.report or options.by:
        saved = RuleFile.of(subject, target, point)
        extras += [checks.group_view(saved, subject.reading, options.by, words)] if options.by else []
        if options.report:
            from .report import to_html

            _write(options.report, to_html(subject, words, saved, view_of(subject, target, words), extras))
        if options.out:
            _write(options.out, saved.dumps())
    # Added after the report, whose cost view says this already.
    if objective == "cost" and subject.n_classes == 2 and not target.amount and subject.source.class_totals.all():
        best = ic.best_threshold(subject.reading.sample, target.costs)
        figures = {
            "rule": best.rule.to_dict(),
            "held_out_cost": best.held_out_cost,
            "in_words": sentences.luckiest(words, best),
        }
        extras.insert(0, View(Frame(sentences.luckiest(words, best)), figures={"best_threshold": figures}))
    data = RuleFile.rates(point) | {"rule": point.rule.to_dict(), "promise": point.promise and asdict(point.promise)}
    data |= {"classes": subject.layout.classes, "target": target.to_dict(), "notices": subject.reading.notices}
    data |= {"status": point.status} if isinstance(point, ic.TwoErrorPoint) else {}
    return Result(data | _sections(extras), [*_account(subject), "", *_answer(words, target, point), *_text(extras)])


def _answer(words: Words, target: Target, point: Any) -> list[str]:
    lines = [sentences.headline(words, point), sentences.rule_in_words(words, point.rule)]
    lines.append(f"On all rows: gamma {percent(point.gamma)}, risk {percent(point.risk)}.")
    if point.promise or "confidence" in target.arguments:
        lines.append(sentences.promise(point.promise) if point.promise else sentences.NO_PROMISE)
    tables = [grids.confusion(words, point.outcome, counted=True)]
    if isinstance(point, ic.TwoErrorPoint):
        lines += present(sentences.status(words, point))
        tables.append(grids.both_meanings(words, point.outcome))
    if isinstance(point, ic.CostPoint):
        lines += [] if point.always is None else [sentences.always_wins(words, point.always)]
        tables.append(grids.arithmetic(words, point.bill, held_out=point.held_out))
    return [
        *lines,
        *present(sentences.neglected_classes(words, point.outcome)),
        *(f"\n{table.text()}" for table in tables),
    ]


def _text(views: list[View]) -> list[str]:
    return [
        line
        for view in views
        for line in (
            "",
            view.frame.headline,
            *view.frame.details,
            *view.warnings,
            *(f"\n{grid.text()}" for grid in view.grids),
        )
    ]


def _sections(views: list[View]) -> dict[str, Any]:
    return {name: value for view in views for name, value in view.figures.items()}


def _write(path: Path, text: str) -> None:
    with whole_or_nothing(path) as file:
        file.write(text.encode())


def check(options: Namespace) -> Result:
    saved = RuleFile.load(options.rule)
    saved = replace(saved, layout=replace(saved.layout, label=options.label or saved.layout.label))
    reading, words = read_as(_table(options), saved.layout), Words.of(saved.layout)
    views = [checks.second_file_view(saved, reading, words)]
    views += [checks.group_view(saved, reading, options.by, words)] if options.by else []
    data = _sections(views) | {"message": plain(views[0].frame.headline), "notices": views[0].warnings}
    code = UNREACHABLE if data["verdict"] == "contradicted" else DONE
    return Result(data, [f"{reading.table.name}: {reading.summary}", *_text(views)], code)


def apply(options: Namespace) -> Result:
    saved = RuleFile.load(options.rule)
    _announce(options.file)
    counts = saved.apply(options.file, options.file.name, options.out, sheet=options.sheet, encoding=options.encoding)
    summary = ", ".join(f"{count:,} “{decision}”" for decision, count in counts.items())
    return Result({"rows": sum(counts.values()), "decisions": counts}, [f"Wrote {options.out}: {summary}."])


def export(options: Namespace) -> Result:
    saved = RuleFile.load(options.rule)
    dialect = "spark" if options.language == "spark" else "standard"
    return Result({}, code_text=to_numpy(saved) if options.language == "numpy" else to_sql(saved, dialect))
