"""Counting a sample's decisions into an `Outcome`.

See "Intervals" and "Labels for only some rows" in docs/methods.md.
"""

from dataclasses import replace

import numpy as np

from ..audit import Audit, Strata, uneven_within
from ..checks import Floats, Ints
from ..intervals import Spread
from ..ordering import gathered
from ..outcome import Outcome
from ..rules.rule import ABSTAIN
from .rows import UNLABELLED, Rows
from .weighting import WeightedRows


def as_sampled(weighted: WeightedRows, decisions: Ints, strata: Strata | None) -> Outcome:
    """Count the decisions, allowing for sampling weights, units and missing labels, but for no prevalence."""
    rows = weighted.rows
    plain = _table(rows, decisions, rows.counts)
    masses = rows.counts if rows.sampling_weights is None else weighted.masses
    if rows.sampling_weights is None:
        spread = None if rows.units is None else _spread(rows, decisions, None, 0)
        outcome = Outcome(plain, rows.unscored, spread=spread)
    else:
        spread = _spread(rows, decisions, weighted.weights, weighted.heaviest_unseen)
        outcome = Outcome(_table(rows, decisions, masses), rows.unscored, unweighted=plain, spread=spread)
    if rows.labels is None or not outcome.counts[-1].any():
        return outcome
    if rows.window and strata is None:
        return _in_window(outcome, rows, masses, decisions)
    return outcome.audited(audit(rows, masses, decisions, strata or strata_of(rows, decisions)))


def _in_window(outcome: Outcome, rows: Rows, masses: Floats | None, decisions: Ints) -> Outcome:
    """Inside, the labels need no weights. Nothing is known of a decision that is given to any case outside."""
    outside = ~rows.in_window
    unseen = np.zeros(outcome.counts.shape, bool)
    unseen[:, np.flatnonzero(np.bincount(decisions[outside].astype(np.intp) + 1)) - 1] = True
    strata = Strata(2 * (decisions.astype(np.intp) + 1) + outside, uneven=False)
    return replace(outcome, unseen=unseen, audit=audit(rows, masses, decisions, strata))


def _spread(rows: Rows, decisions: Ints, weights: Floats | None, heaviest_unseen: float) -> Spread:
    """The rows of one unit may all go wrong together, so each counts as if it weighed as much as all of them."""
    if rows.units is None:
        assert weights is not None
        whole_units = together = weights
    else:
        whole_units = rows.unit_sizes.astype(np.float64) if weights is None else np.bincount(rows.units, weights)
        together = gathered(whole_units, rows.units)
    squares = together if weights is None else weights * together
    table = _table(rows, decisions, squares if rows.counts is None else rows.counts * squares)
    return Spread(table, np.full(table.shape, whole_units.max(initial=heaviest_unseen)))


def _table(rows: Rows, decisions: Ints, masses: Floats | None) -> Floats:
    """Of two classes, a skipped row that is decided counts as the other class, and so against every rate."""
    table = _as_labelled(rows, decisions, masses)
    if rows.n_classes == 2 and rows.labelling and rows.labelling.skipped:
        table[[1, 0], [0, 1]] += table[2, :2]
        table[2, :2] = 0
    return table


def _as_labelled(rows: Rows, decisions: Ints, masses: Floats | None) -> Floats:
    """Count truth against decision. "Not labelled" and "undecided" are −1, and so come last."""
    labels = np.full(len(decisions), UNLABELLED, np.int8) if rows.labels is None else rows.labels
    if rows.n_classes == 2 and masses is None:  # a few comparisons are several times quicker than a bincount
        table, chosen = np.zeros((4, 3)), [decisions == decision for decision in (0, 1, ABSTAIN)]
        for truth in (0, 1, 2, UNLABELLED):
            if (own := labels == truth).any():
                table[truth] = [np.count_nonzero(own & given) for given in chosen]
        return table
    columns = rows.n_classes + 1
    size = (columns + 1) * columns
    cells = labels.astype(np.min_scalar_type(-size))  # the fewer the bytes, the quicker
    cells *= columns
    cells += decisions
    cells += columns + 1
    sums = np.zeros(size)
    np.add.at(sums, cells, 1.0 if masses is None else masses)
    return np.roll(sums.reshape(-1, columns), (-1, -1), axis=(0, 1))


def strata_of(rows: Rows, decisions: Ints) -> Strata:
    strata = Strata.of(decisions, rows.levels, rows.labelled, rows.counts)
    # The rows of a unit may lack labels together, which the test for strata would take for a pattern.
    return strata if rows.units is None else replace(strata, uneven=strata.uneven and rows.uneven_labels)


def strata_in_batches(rows: Rows, decisions: Ints, batches: Ints) -> Strata:
    levels, labelled = rows.levels, rows.labelled
    if not any(uneven_within(batches, order, labelled, rows.counts) for order in (decisions.astype(float), levels)):
        return Strata(decisions.astype(np.intp) + 1, uneven=False)
    has_labels = np.bincount(batches, labelled) > 0  # a batch with none yet says nothing about how they are chosen
    return replace(Strata.of(decisions, levels, labelled, rows.cases * has_labels[batches]), uneven=True)


def audit(rows: Rows, masses: Floats | None, decisions: Ints, strata: Strata) -> Audit:
    truths, decision_of = rows.n_classes + 2, np.zeros(strata.of_row.max() + 1, np.intp)
    decision_of[strata.of_row] = decisions
    cells = strata.of_row * truths + rows.require_labels() % truths
    table = np.bincount(cells, masses, len(decision_of) * truths).astype(np.float64)
    return Audit(decision_of, table.reshape(-1, truths), strata.uneven)
