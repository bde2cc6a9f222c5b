"""A long file whose probabilities are held as numbers reads just as it does when all its text is kept."""

import gzip

import numpy as np
import pytest

from indecision_app.tables import Choices, open_table, read_scores
from indecision_app.tables.formats import decoding
from indecision_app.tables.guessing.units import unit_codes

ROWS = 12_000


def long_file(classes, odd):
    rng = np.random.default_rng(0)
    p = rng.dirichlet(np.ones(classes), ROWS)
    headings = [f"p_{k}" for k in range(classes)] if classes > 2 else ["score"]
    cells = np.char.mod("%.6f", p[:, -len(headings) :]).astype(object)
    cells[7000 : 7000 + 700 * len(odd) : 700, -1] = odd
    labels = (p.cumsum(axis=1) < rng.random((ROWS, 1))).sum(axis=1)
    rows = [["label", *headings], *([str(label), *row] for label, row in zip(labels, cells, strict=True))]
    return "\n".join(map(",".join, rows)).encode()


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("odd", [[], ["1.50", "", "NA", "oops", "0.1,0.2"], ["5.00001%", "<0.0000001"]])
@pytest.mark.parametrize("classes", [2, 25])
def test_dropping_text_changes_nothing(monkeypatch, classes, odd, packed):
    data = gzip.compress(long_file(classes, odd), 1) if packed else long_file(classes, odd)
    kept = read_scores(open_table(data, "long.csv"), Choices(scale="probability"))
    monkeypatch.setattr(decoding, "BLOCK_SIZE", 1000 * (classes + 3))
    held = read_scores(open_table(data, "long.csv"), Choices(scale="probability"))
    last = kept.table.columns[-1]
    assert held.table.by_name[last].cells.null_count > ROWS / 3 > kept.table.by_name[last].cells.null_count
    assert (held.layout, held.skipped, held.notices) == (kept.layout, kept.skipped, kept.notices)
    assert np.array_equal(held.sample.scored.values, kept.sample.scored.values, equal_nan=True)
    assert held.table.head().equals(kept.table.head())
    assert np.array_equal(*(unit_codes(reading.table.by_name[last]) for reading in (held, kept)))


def test_scores_in_another_order_than_the_files(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_SIZE", 28_000)
    table = open_table(long_file(25, []), "long.csv")
    forward, backward = (read_scores(table, Choices(score=table.columns[1:][::way])) for way in (1, -1))
    assert backward.layout.score == forward.layout.score[::-1]
    assert np.array_equal(backward.sample.scores, forward.sample.scores[:, ::-1])
    assert np.shares_memory(forward.sample.scores, table.by_name["p_0"].held[0].values)
