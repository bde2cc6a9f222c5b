"""The `indecision` command: its arguments and exit codes. The work is in `commands`."""

import argparse
import json
import os
import runpy
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

lazy from ..present.words import parse_number
lazy from ..tables.outputs.files import is_closed_pipe
lazy from . import commands  # loaded after parsing, so that --help is instant

LONGEST_RANGE = 10_000


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def _number(text: str, *, in_percent: bool = False) -> float:
    try:
        return parse_number(text, in_percent=in_percent)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _rate(text: str) -> float:
    return _number(text, in_percent=text.strip().endswith("%"))


def _rates(text: str) -> list[float]:
    """Several rates with commas between, each of which may be a range such as 50%:70%:5%."""
    rates = []
    for part in text.split(","):
        numbers = list(map(_rate, part.split(":")))
        if len(numbers) == 1:
            rates += numbers
            continue
        first, last, step = (*numbers, 0)[:3]
        if len(numbers) != 3 or step <= 0 or not 0 <= (last - first) / step <= LONGEST_RANGE:
            raise argparse.ArgumentTypeError(f"a range is first:last:step, with at most {LONGEST_RANGE:,} steps")
        rates += [round(first + k * step, 12) for k in range(int((last - first) / step + 1e-9) + 1)]
    return rates


def _file_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, help="CSV, TSV, JSON Lines (.gz and .zst too), Excel or Parquet; - for standard input"
    )
    parser.add_argument("--sheet", help="the workbook's sheet")
    parser.add_argument("--encoding", help="the text encoding, if not UTF-8, UTF-16 or cp1252")
    parser.add_argument("--json", action="store_true", help="print strict JSON, with rates as fractions")
    group = parser.add_argument_group("what the cells mean (asked for if in doubt)")
    group.add_argument("--scale", choices=["probability", "percent", "logit", "log", "measurement"])
    group.add_argument("--decimal", choices=["point", "comma"], help="the decimal mark, for numbers such as 1,234")
    group.add_argument("--ignore", action="append", metavar="VALUE", help='a truth that means "not labelled"')
    group.add_argument(
        "--other", action="append", metavar="VALUE", help="a truth that is no class: a mistake if decided"
    )
    group.add_argument("--read-as", action="append", metavar="VALUE=CLASS", help="another spelling of a class")


def _column_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("columns (guessed unless given)")
    group.add_argument("--label", help='the true class, or a column a class joined by +; "" for none')
    group.add_argument("--score", action="append", help="the score; repeat it for a column a class")
    group.add_argument("--positive", help="the positive class")
    group.add_argument("--direction", choices=["higher", "lower"], help="which values point to the positive class")
    group.add_argument("--predicted", help='the predicted class, when the score is its confidence; "" for none')
    group.add_argument("--count", help='how many cases each row stands for; "" for none')
    group.add_argument(
        "--correct", help='whether an answer was right, which the score is the confidence in; "" for none'
    )
    group.add_argument(
        "--answers", action="store_true", default=None, help="the score is the confidence in an answer not yet marked"
    )
    _population_columns(group)


def _population_columns(group: argparse._ActionsContainer) -> None:
    group.add_argument("--weight", help='sampling weights; "" for none')
    group.add_argument("--unit", help='the patient or customer, where one has several rows; "" for none')


def _word_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("your own words, for the sentences and the report")
    group.add_argument("--cases", metavar="NOUN", help="what the cases are, such as patients")
    group.add_argument("--names", metavar="A,B", help="what the classes are called, with the negative one first")
    group.add_argument("--undecided", metavar="WORDS", help='what happens to undecided cases, such as "seen again"')
    group.add_argument("--volume", type=_number, help="give counts out of this many cases (default 1,000)")
    group.add_argument("--title", help="the report's title")


def _target_options(parser: argparse.ArgumentParser, heading: str, **limit: Any) -> None:
    """`limit` says how the flag of each limit is read."""
    group = parser.add_argument_group(heading)
    group.add_argument("--delta", help="most wrong decisions among those made", **limit)
    group.add_argument("--gamma", help="most cases left undecided; alone, or with --alpha or --beta", **limit)
    group.add_argument("--alpha", help="most false alarms (type I)", **limit)
    group.add_argument("--beta", help="most misses (type II)", **limit)
    group.add_argument("--ppv", help="least share right among cases decided positive", **limit)
    group.add_argument("--npv", help="least share right among cases decided negative", **limit)
    group.add_argument("--sensitivity", help="least share of positives caught or reviewed", **limit)
    group.add_argument("--specificity", help="least share of negatives cleared or reviewed", **limit)
    group.add_argument("--each-class", action="store_true", help="the limit holds within each decided class")
    group.add_argument("--each-group", metavar="COLUMN", help="the limits hold within each of its values")
    group.add_argument("--max-gamma", help="with any target: review at most this share", **limit)
    group.add_argument(
        "--rates", choices=["per_class", "paper"], help="out of each class (default) or of all decisions"
    )
    group.add_argument("--band", choices=["symmetric", "free"], help="free places the two thresholds separately")
    promise = group.add_mutually_exclusive_group()
    promise.add_argument("--confidence", type=_rate, help="of the promise (default 0.95)")
    promise.add_argument("--no-guarantee", action="store_true", help="the plug-in rule: the best case on this file")
    group = parser.add_argument_group("the population and its reviewers")
    group.add_argument("--prevalence", type=_rate, help="the positives' real share, if not the file's")
    group.add_argument("--max-weight", type=_number, help="the largest weight in the population (default: the file's)")
    group.add_argument("--reviewer-accuracy", type=_rate, help="the share of reviews that come out right (default 1)")
    group = parser.add_argument_group("costs")
    group.add_argument("--costs", help='a row for each true class, as "0,1;5,0"; or accuracy, or balanced')
    group.add_argument("--shares", help='class shares for balanced, as "0.9,0.1" (default: the file\'s)')
    group.add_argument("--abstain-cost", help="the price of review: one number, or one a class")
    group.add_argument("--amount", help="a column with each row's cost of a miss")
    group.add_argument("--other-cost", type=_number, help="the cost of deciding a case whose truth is no class")
    group.add_argument(
        "--recalibrate", choices=["none", "isotonic", "logistic"], help="default: only if that is clearly cheaper"
    )


def _plan_options(plan: argparse.ArgumentParser) -> None:
    _file_options(plan)
    plan.add_argument("filled", type=Path, nargs="*", help="sheets that have been filled in; they record the plan")
    plan.add_argument("--labels", type=_number, help="how many rows can be labelled; without it, only the estimate")
    plan.add_argument("--out", type=Path, help="write the next sheet (.csv or .xlsx) or, after the last, the rule file")
    plan.add_argument("--report", type=Path, help="after the last sheet, write an HTML report")
    _column_options(plan)
    _target_options(plan, "target (rates as 0.05 or 5%)", type=_rate)
    _word_options(plan)


def _parser() -> argparse.ArgumentParser:
    about = "With no command, start the app; options such as --server.port=8080 then go to Streamlit."
    parser = _Parser(prog="indecision", description=about, epilog="Exit 0: done. 1: target not met. 2: bad input.")
    commands = parser.add_subparsers(dest="command", required=True)

    inspect = commands.add_parser("inspect", help="show how a file is read")
    _file_options(inspect)
    _column_options(inspect)

    calibrate = commands.add_parser("calibrate", help="find the rule for a target")
    tradeoffs = commands.add_parser("tradeoffs", help="tabulate the rules for many values of the limits")
    for command in (calibrate, tradeoffs):
        _file_options(command)
        _column_options(command)
        rival = "another model's score; add :lower or :logit and the like to say how it is read"
        command.add_argument("--compare", action="append", metavar="COLUMN", help=rival)
        command.add_argument("--pick-best", action="store_true", help="use the best score, keeping the promise")
    _target_options(calibrate, "target (rates as 0.05 or 5%)", type=_rate)
    _target_options(tradeoffs, "target (each limit a list, as 0.5,0.6 or 50%:70%:5%)", type=_rates, action="extend")
    tradeoffs.add_argument("--out", type=Path, help="write the table as CSV; - for standard output")
    calibrate.add_argument("--out", type=Path, help="write the rule file")
    calibrate.add_argument("--report", type=Path, help="write an HTML report")
    calibrate.add_argument("--more-labels", action="store_true", help="estimate what more rows would buy, with --delta")

    plan = commands.add_parser("plan", help="say how many rows to label, and which")
    _plan_options(plan)

    check = commands.add_parser("check", help="check a rule on a second labelled file")
    apply = commands.add_parser("apply", help="write a file's rows with a decision for each")
    export = commands.add_parser("export", help="print a rule as SQL or numpy")
    for command in (check, apply, export):
        command.add_argument("rule", type=Path, help="a rule file")
    for command in (check, apply):
        _file_options(command)
    for command in (calibrate, check):
        command.add_argument("--by", metavar="COLUMN", help="break the rates down by a group column")
        _word_options(command)
    check.add_argument("--label", help="the true class, if the column has another name here")
    check.add_argument("--correct", help="whether an answer was right, likewise")
    check.add_argument("--count", help="how many cases each row stands for")
    check.add_argument("--prevalence", type=_rate, help="the positives' real share (default: as the rule was told)")
    _population_columns(check)
    check.add_argument("--time", metavar="COLUMN", help="watch the rates over this column's dates; an alarm exits 1")
    check.add_argument("--every", choices=["day", "week", "month"], help="the period (default: week, from Monday)")
    check.add_argument("--dates", metavar="FORM", help="how to read dates that are in doubt, such as day-first")
    check.add_argument("--report", type=Path, help="write an HTML report")
    for command in (check, apply):
        command.add_argument("--score", action="append", help="the score, if the column has another name here")
        command.add_argument("--predicted", help="the predicted class, likewise")
    check.add_argument("--other-cost", type=_number, help="the cost of deciding a case whose truth is no class")
    apply.add_argument(
        "--out", type=Path, required=True, help=".csv, .tsv, .jsonl (or .gz, .zst), .parquet, .xlsx or -"
    )
    for command in (calibrate, tradeoffs, plan, check, apply):
        command.add_argument("--force", action="store_true", help="replace an existing file")
    languages = ["sql", "postgres", "mysql", "spark", "bigquery", "snowflake", "tsql", "numpy"]
    export.add_argument("--as", dest="language", choices=languages, default="sql")
    return parser


def start_app(options: Sequence[str]) -> NoReturn:
    root = Path(__file__).parents[2]
    script = root / "app.py" if (root / "pyproject.toml").exists() else root / "indecision_site" / "app.py"
    sys.argv = ["streamlit", "run", str(script), *options]
    runpy.run_module("streamlit", run_name="__main__")
    sys.exit()


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("--") and "." in arguments[0].split("=")[0]):
        start_app(arguments)
    try:
        with _stopping_cleanly():
            return _run(arguments)
    except KeyboardInterrupt as stop:
        _complain("stopped")
        return 128 + (stop.args[0] if stop.args else signal.SIGINT)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Signals that would kill at once become Ctrl-C, so that a half-written file is removed on the way out."""

    def stop(number: int, _: object) -> NoReturn:
        for known in handlers:  # a second signal must not cut the clearing up short
            signal.signal(known, signal.SIG_IGN)
        raise KeyboardInterrupt(number)

    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    in_charge = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.signal(number, stop) for number in numbers if in_charge}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _run(arguments: Sequence[str]) -> int:
    try:
        options = _parser().parse_args(arguments)
        result = commands.run(options)
    except BrokenPipeError:  # as under `| head`
        return 0
    except (ValueError, OSError, MemoryError) as error:
        result = commands.refusal(error)
    if result.problem:
        _complain(result.problem)
    if "--json" in arguments:
        text = json.dumps(result.data, indent=2, allow_nan=False) + "\n"
    else:
        text = result.code_text or "".join(f"{_printable(line)}\n" for line in result.lines)
    stream = sys.stderr if result.used_stdout else sys.stdout
    try:
        if stream and text:
            stream.buffer.write(text.encode("utf-8" if result.code_text else stream.encoding or "utf-8"))
            stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python would try again as it exits
        if not is_closed_pipe(error):
            _complain(f"Cannot write the output: {error.strerror}.")
            return 2
    return result.code


def _complain(problem: str) -> None:
    with suppress(OSError):
        if sys.stderr:
            print(f"indecision: {_printable(problem)}", file=sys.stderr, flush=True)


def _printable(text: str) -> str:
    """A file's text must not steer the terminal, nor fail on one that lacks a character."""
    shown = "".join(c if c.isprintable() or c in "\n\t" else repr(c)[1:-1] for c in text.replace("\x1f", ""))
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return shown.encode(encoding, "backslashreplace").decode(encoding)
