"""Rows that were left unlabelled on purpose are counted, but are neither noticed nor listed as problems."""

from indecision_app.tables import listing


def test_unlabelled_rows_get_no_notice(read):
    reading = read("y,p / 0,0.1 / ,0.4 / NA,0.5 / pending,0.6 / 1,0.9", label="y", ignore=("pending",))
    assert reading.summary.endswith("3 not labelled")
    assert reading.notices == reading.public_notices == ()
    assert (reading.problem_count, reading.problem_rows) == (0, ())
    assert (reading.skipped_count, [line for line, _ in reading.skipped]) == (3, [3, 4, 5])


def test_other_rows_that_lack_something_are_problems(read):
    reading = read("y,p / 0,0.1 / ,0.4 / , / ,NA / cat,0.5 / 1,0.9 / Total,2", other=("cat",))
    assert reading.problem_rows == (
        (5, 'p is "NA", not a number: counted as sent to review'),
        (6, 'y is "cat", not one of the classes: counted as a mistake if decided'),
        (8, "a summary row: not a case"),
    )
    assert (reading.problem_count, reading.skipped_count) == (3, 4)


def test_many_unlabelled_rows_do_not_crowd_out_a_problem(read, csv):
    n = listing.MOST_LISTED + 10
    reading = read(csv(y=[*[""] * n, 0, 1, 1], p=[*[0.5] * n, 0.1, 0.9, ""]))
    assert reading.problem_rows == ((n + 4, "p is empty: counted as sent to review"),)
    assert (reading.problem_count, reading.skipped_count, len(reading.skipped)) == (1, n + 1, listing.MOST_LISTED)
