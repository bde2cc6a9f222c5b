"""Nothing of the user's is replaced, and no part of an output is left behind."""

import errno
import io
import os
import stat
import sys
from pathlib import Path

import pytest

from indecision_app.tables import InputError
from indecision_app.tables.outputs.files import (
    Output,
    check_outputs,
    is_closed_pipe,
    is_standard_output,
    whole_or_nothing,
    write_together,
)


def is_ours(path):
    return path.read_text().startswith("ours")


def put(out, text="ours, new", inputs=(), force=False):
    write_together([Output(out, text.encode(), is_ours)], inputs=inputs, force=force)


def put_all(*paths):
    write_together([Output(path, b"ours, new", is_ours) for path in paths], inputs=(), force=False)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def refuse_renames(monkeypatch, is_refused):
    """As Windows does when the target is read-only, or open in another program."""
    replace = Path.replace

    def refusing(path, target):
        if is_refused(target):
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", refusing)


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").write_text("ours, old")
    return tmp_path / "out"


@pytest.mark.parametrize(("text", "mode"), [("theirs", 0o644), ("ours, old", 0o444)])
def test_other_files_and_read_only_ones_need_force(out, text, mode):
    out.write_text(text)
    out.chmod(mode)
    with pytest.raises(InputError, match="--force"):
        put(out)
    assert out.read_text() == text
    put(out, force=True)
    assert (out.read_text(), stat.S_IMODE(out.stat().st_mode)) == ("ours, new", mode)


def test_an_empty_file_is_replaced(out):
    out.write_text("")
    put(out)
    assert out.read_text() == "ours, new"


def test_the_input_is_never_replaced(out, tmp_path):
    (tmp_path / "soft").symlink_to(out)
    (tmp_path / "hard").hardlink_to(out)
    for name, source in [("out", out), ("soft", out), ("hard", out), ("out", tmp_path / "soft"), ("new", tmp_path)]:
        with pytest.raises(InputError, match="the input"):
            put(tmp_path / name, inputs=[source], force=True)
    assert out.read_text() == "ours, old"


def test_outputs_are_checked_together(out, tmp_path):
    (tmp_path / "link").symlink_to("new")
    for names, cause in [(["new", "link"], "two outputs"), (["out", "no/new"], "no folder"), (["."], "is a folder")]:
        with pytest.raises(InputError, match=cause):
            check_outputs([(tmp_path / name, is_ours) for name in names])


def test_permissions_are_kept_and_the_partial_copy_is_private(out, tmp_path):
    out.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(out, 12, 34)
    before = out.stat()
    with whole_or_nothing(out, force=True):
        assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob(".*")] == [0o600]
    assert (out.stat().st_mode, out.stat().st_uid, out.stat().st_gid) == (before.st_mode, before.st_uid, before.st_gid)


@pytest.mark.parametrize("text", ["ours", "ours, and rather longer"])
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_links_are_written_through(out, tmp_path, link, text):
    link(tmp_path / "link", out)
    put(tmp_path / "link", text)
    assert contents(tmp_path) == {"out": text, "link": text}


def test_pipes_and_descriptors_are_written_into(out, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    put(pipe)
    assert (os.read(reader, 99), pipe.is_fifo()) == (b"ours, new", True)
    os.close(reader)
    with out.open("a") as log:
        put(Path(f"/dev/fd/{log.fileno()}"), "; more")
    assert out.read_text() == "ours, old; more"


def test_standard_output(capfd, out):
    put(Path("-"), "one ")
    put(Path("/dev/stdout"), "two")
    assert capfd.readouterr().out == "one two"
    assert [is_standard_output(path) for path in (Path("-"), Path("/dev/stdout"), out)] == [True, True, False]


def test_an_interruption_leaves_what_was_there(out, tmp_path):
    with pytest.raises(KeyboardInterrupt), whole_or_nothing(out, force=True) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"out": "ours, old"}


@pytest.mark.parametrize("text", [b"ours, odd", b"ours", b"ours, older", b""])
def test_any_change_to_a_file_written_in_pieces_needs_force(out, tmp_path, text):
    with pytest.raises(InputError, match="--force"), whole_or_nothing(out) as file:
        file.write(text)
    assert contents(tmp_path) == {"out": "ours, old"}


def test_the_first_difference_stops_the_writing(out):
    pieces = iter([b"x" * 2**20] * 50)
    with pytest.raises(InputError, match="--force"), whole_or_nothing(out) as file:
        file.writelines(pieces)
    assert len(list(pieces)) == 49


def test_two_outputs_are_both_written(out, tmp_path):
    put_all(out, tmp_path / "new")
    assert contents(tmp_path) == {"out": "ours, new", "new": "ours, new"}


@pytest.mark.parametrize("first", ["out", "new", "hard link"])
def test_when_the_second_cannot_be_replaced_neither_is(out, tmp_path, monkeypatch, first):
    out.chmod(0o640)
    if first == "hard link":
        (tmp_path / first).hardlink_to(out)
    (locked := tmp_path / "locked").write_text("ours, locked")
    before = contents(tmp_path)
    refuse_renames(monkeypatch, lambda target: target.name == "locked")
    with pytest.raises(InputError, match='Cannot write "locked"'):
        put_all(tmp_path / first, locked)
    assert contents(tmp_path) == before
    assert stat.S_IMODE(out.stat().st_mode) == 0o640


def test_when_the_second_does_not_fit_neither_is_written(out, tmp_path):
    resource = pytest.importorskip("resource")
    outputs = [Output(out, b"ours, new", is_ours), Output(tmp_path / "large", bytes(2**25), is_ours)]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**24, limits[1]))
    try:
        with pytest.raises(InputError, match='Cannot write "large"'):
            write_together(outputs, inputs=(), force=False)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == {"out": "ours, old"}


def test_when_a_stream_fails_the_file_is_as_it_was(out, tmp_path):
    with Path(os.devnull).open() as not_for_writing, pytest.raises(InputError, match="Cannot write"):
        put_all(Path(f"/dev/fd/{not_for_writing.fileno()}"), out)
    assert contents(tmp_path) == {"out": "ours, old"}


def test_a_reader_that_leaves_does_not_undo_the_file(out, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    with pytest.raises(BrokenPipeError):
        put_all(Path(f"/dev/fd/{writing}"), out)
    os.close(writing)
    assert contents(tmp_path) == {"out": "ours, new"}


def test_a_file_that_cannot_be_restored_is_kept_under_another_name(out, tmp_path, monkeypatch):
    refusals = iter([False, True, True])
    refuse_renames(monkeypatch, lambda _: next(refusals))
    with pytest.raises(InputError, match="could not be restored") as refusal:
        put_all(out, tmp_path / "new")
    (spare,) = tmp_path.glob(".*")
    assert spare.name in str(refusal.value)
    assert spare.read_text() == "ours, old"


def test_force_replaces_a_read_only_file_on_windows(out, tmp_path, monkeypatch):
    out.chmod(0o444)
    refuse_renames(monkeypatch, lambda target: not target.stat().st_mode & stat.S_IWUSR)
    put(out, force=True)
    assert contents(tmp_path) == {"out": "ours, new"}
    assert stat.S_IMODE(out.stat().st_mode) == 0o444


def test_a_read_only_file_stays_so_when_it_cannot_be_replaced(out, tmp_path, monkeypatch):
    out.chmod(0o444)
    refuse_renames(monkeypatch, lambda _: True)
    with pytest.raises(InputError, match="Access is denied"):
        put(out, force=True)
    assert contents(tmp_path) == {"out": "ours, old"}
    assert stat.S_IMODE(out.stat().st_mode) == 0o444


@pytest.mark.parametrize(
    ("platform", "number", "expected"),
    [
        ("linux", errno.EPIPE, True),
        ("linux", errno.EINVAL, False),
        ("win32", errno.EPIPE, True),
        ("win32", errno.EINVAL, True),
        ("win32", errno.ENOSPC, False),
    ],
)
def test_which_errors_are_a_closed_pipe(monkeypatch, platform, number, expected):
    monkeypatch.setattr(sys, "platform", platform)
    assert is_closed_pipe(OSError(number, os.strerror(number))) is expected


def test_on_windows_an_invalid_argument_is_a_closed_pipe_only_for_a_stream(out, monkeypatch):
    class Failing(io.FileIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(os, "fdopen", Failing)
    with pytest.raises(BrokenPipeError):
        put(Path("-"))
    with pytest.raises(InputError, match="Invalid argument"):
        put(out)
