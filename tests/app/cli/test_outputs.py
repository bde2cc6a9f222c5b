"""Real processes that are stopped, or cannot write, leave no traceback and nothing half written."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

COMMAND, ROOT = [sys.executable, "-m", "indecision_app"], Path(__file__).parents[3]


@pytest.fixture
def rule(run, scored, tmp_path):
    run("calibrate", scored(), "--delta=0.1", "--out", tmp_path / "rule.json")
    return tmp_path / "rule.json"


@pytest.mark.parametrize("flag", ["--out", "--report"])
def test_only_an_earlier_output_is_replaced(run, scored, rule, tmp_path, flag):
    command, mine = ("calibrate", scored(), "--delta=0.1", flag), tmp_path / "mine.txt"
    mine.write_text('{"notes": 1}')
    code, _, said = run(*command, mine)
    assert (code, mine.read_text()) == (2, '{"notes": 1}') and "--force" in said
    assert [run(*command, mine, *force)[0] for force in (["--force"], [])] == [0, 0]
    assert run(*command, rule)[0] == (0 if flag == "--out" else 2)


def test_one_refused_output_stops_the_other(run, scored, tmp_path):
    (mine := tmp_path / "mine.html").write_text("<p>mine</p>")
    assert run("calibrate", scored(), "--delta=0.1", "--out", tmp_path / "new.json", "--report", mine)[0] == 2
    assert not (tmp_path / "new.json").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_partial_copy(rule, tmp_path, number):
    (rows := tmp_path / "rows.csv").write_text("score\n" + "0.1234\n0.9876\n" * 3_000_000)
    (folder := tmp_path / "out").mkdir()
    arguments = [*COMMAND, "apply", rule, rows, "--out", folder / "decided.csv.gz"]

    def heed():  # a test runner in the background may have been told to ignore it
        signal.signal(number, signal.SIG_DFL)

    with subprocess.Popen(arguments, cwd=ROOT, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        while process.poll() is None and not any(folder.iterdir()):
            time.sleep(0.002)
        process.send_signal(number)
        assert process.stderr.read() == "indecision: stopped\n"
    assert (process.returncode, list(folder.iterdir())) == (128 + number, [])


@pytest.mark.parametrize(("redirect", "code"), [(">&-", 0), ("| true", 0), ("> /dev/full", 2)])
def test_standard_output_that_cannot_be_written(rule, redirect, code):
    if "full" in redirect and not Path("/dev/full").exists():
        pytest.skip("no full device")
    line = f'"$0" -m indecision_app export "$1" {redirect}'
    done = subprocess.run(["sh", "-c", line, sys.executable, rule], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == code and "Traceback" not in done.stderr and "Exception" not in done.stderr


def test_a_pipeline(rule):
    arguments = [*COMMAND, "apply", rule, "-", "--out", "-"]
    done = subprocess.run(arguments, cwd=ROOT, input="score\n0.01\n0.5\n", capture_output=True, text=True)
    assert done.stdout == "score,decision\n0.01,no\n0.5,undecided\n" and "1 “undecided”" in done.stderr


def test_apply_changes_a_file_only_with_force(run, scored, rule, tmp_path):
    out = tmp_path / "decided.csv"
    command = ("apply", rule, scored(), "--out", out)
    assert [run(*command)[0], run(*command)[0]] == [0, 0]
    decided = out.read_text()
    reviewed = decided.replace("undecided", "yes", 1)
    out.write_text(reviewed)
    code, _, said = run(*command)
    assert (code, out.read_text()) == (2, reviewed)
    assert "--force" in said
    assert (run(*command, "--force")[0], out.read_text()) == (0, decided)
