"""The controls of the costs page."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from ..present.audience import words_for
from ..present.words import as_typed, parse_number
from ..study.scenario import COST, DEFAULT, MOST_EDITABLE_CLASSES
from ..study.subject import Subject, has_probabilities
from ..study.target import AUTO, Matrix, as_matrix
from . import state

MATRICES = {"own": "My costs", "accuracy": "Accuracy", "balanced": "Balanced accuracy"}
CELLS = {
    "False alarm costs": (0, 1),
    "Miss costs": (1, 0),
    "Right “no” costs": (0, 0),
    "Right “yes” costs": (1, 1),
}
NO_COLUMN = "(no column)"


def matrix_choice() -> None:
    def choose(matrix: str) -> None:
        """An accuracy has no price of review, unless the visitor has set one."""
        now = state.scenario()
        switching = (matrix == "own") != (now.matrix == "own") and now.price == DEFAULT.price
        state.change(matrix=matrix, review=matrix == "own" if switching else now.review)

    style = {"options": list(MATRICES), "format_func": MATRICES.get, "required": True, "label_visibility": "collapsed"}
    state.bound(st.segmented_control, "Costs", "set_matrix", state.scenario().matrix, choose, wrap=True, **style)


def _cost(typed: str | None) -> float:
    if not str(typed or "").strip():
        raise ValueError("a cell is blank; type 0 if it costs nothing")
    return COST.read(repr(parse_number(str(typed))))


def _set_cell(truth: int, decided: int, typed: str | None) -> None:
    if subject := state.subject():
        matrix = np.array(state.scenario().cost_matrix(subject))
        matrix[truth, decided] = _cost(typed)
        state.change(costs=tuple(matrix.ravel().tolist()))


def matrix_editor(subject: Subject) -> None:
    now = state.scenario()
    try:
        matrix = now.cost_matrix(subject)
    except ValueError:  # the answer below says why
        return
    if subject.n_classes == 2:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for label, (truth, decided) in CELLS.items():
                by_case = (truth, decided) == (1, 0) and now.target(subject).amount is not None
                shown = "its amount" if by_case else f"{matrix[truth][decided]:.10g}"
                state.bound(
                    st.text_input,
                    label,
                    f"cost_{truth}{decided}",
                    shown,
                    partial(_set_cell, truth, decided),
                    disabled=by_case or now.matrix != "own",
                    help="A gain is a negative cost." if truth == decided else None,
                    width=135,
                )
            if now.matrix == "own":
                _amount_picker(subject)
    elif subject.n_classes <= MOST_EDITABLE_CLASSES:
        with st.expander("The cost matrix: a row for each true class, a column for each decision"):
            _grid(matrix, words_for(now, subject).classes, editable=now.matrix == "own")
    if subject.source.others:
        other_cost()


def other_cost(key: str = "other_cost") -> None:
    cost, label = state.scenario().other_cost, "Deciding a case that is none of the classes costs"
    shown = "" if cost is None else f"{cost:.10g}"
    state.bound(st.text_input, label, key, shown, lambda typed: state.change(other_cost=parse_number(typed)), width=340)


def _grid(matrix: Matrix, names: tuple[str, ...], *, editable: bool) -> None:
    """The editor keeps its key, and so the focus, for as long as it shows the scenario's matrix."""
    turn, first, shown = st.session_state.get("cost_grid", (0, None, None))
    if shown != (matrix, names) or f"cost_grid_{turn}" not in st.session_state:
        turn, first, _ = st.session_state.cost_grid = turn + 1, matrix, (matrix, names)
    key = f"cost_grid_{turn}"

    def apply() -> None:
        costs, refused = np.array(first), False
        for truth, cells in st.session_state[key]["edited_rows"].items():
            for decided, typed in cells.items():
                try:
                    costs[int(truth), int(decided)] = _cost(typed)
                except ValueError as error:
                    which = f"deciding “{names[int(decided)]}” for “{names[int(truth)]}”"
                    state.complain(f"The cost of {which} was not changed: {error}.")
                    costs[int(truth), int(decided)], refused = matrix[int(truth)][int(decided)], True
        state.change(costs=tuple(costs.ravel().tolist()))
        st.session_state.cost_grid = turn, first, None if refused else (as_matrix(costs), names)

    table = pd.DataFrame([[f"{cost:.10g}" for cost in row] for row in first], columns=list(map(str, range(len(names)))))
    table.insert(0, "truth", names)
    headers = {str(k): st.column_config.TextColumn(f"→ {name}") for k, name in enumerate(names)}
    locked = ["truth"] if editable else list(table)
    st.data_editor(
        table, key=key, on_change=apply, column_config=headers, disabled=locked, hide_index=True, row_height=28
    )


def cost_options(subject: Subject) -> None:
    now, size = state.scenario(), subject.n_classes
    state.setting(st.toggle, "Review is an option", "review")
    state.percent_setting("Review at most (%)", "cap", disabled=not now.review, step=5.0)
    if now.matrix == "balanced":

        def set_shares(typed: str) -> None:
            shares = tuple(
                parse_number(part, in_percent=True) for part in typed.replace(";", " ").replace(", ", " ").split()
            )
            if shares and (len(shares) != size or abs(sum(shares) - 1) > 1e-9):
                raise ValueError(f"it needs {size} percentages, with spaces between, that sum to 100")
            state.change(shares=shares)

        shown = " ".join(f"{100 * share:.10g}" for share in now.shares)
        state.bound(st.text_input, "Class shares (%)", "shares", shown, set_shares, placeholder="as in the source")
    if not subject.reading:
        return
    methods = {AUTO: "If that is clearly cheaper", "none": "No", "isotonic": "Isotonic", "logistic": "Logistic"}
    if not has_probabilities(subject.layout):
        methods |= {AUTO: "Isotonic (the default for these scores)", "none": "Isotonic (these scores need it)"}
    state.setting(st.selectbox, "Recalibrate the scores", "recalibrate", options=list(methods), format_func=methods.get)


def _amount_picker(subject: Subject) -> None:
    columns = subject.reading.spare_numbers if subject.reading else ()
    if columns:
        shown = current if (current := subject.column(state.scenario().amount)) in columns else NO_COLUMN
        state.bound(
            st.selectbox,
            "Or take a miss's cost from",
            "amount",
            shown,
            _set_amount,
            options=[NO_COLUMN, *columns],
            width=190,
        )


def _set_amount(column: str) -> None:
    subject, now = state.subject(), state.scenario()
    # A bad column is refused here, and the old one stays.
    amounts = subject.amounts(column) if subject and column != NO_COLUMN else None
    before = _usual_costs(subject.amounts(subject.column(now.amount) or "") if subject else None)
    after = _usual_costs(amounts)
    # Whatever the visitor has not touched moves to the scale of the amounts, and back again.
    if now.costs == before["costs"]:
        state.change(**{name: after[name] for name in before if getattr(now, name) == before[name]})
    state.change(amount=subject.token(column) if subject and amounts is not None else "")


def _usual_costs(amounts: np.ndarray | None) -> dict[str, object]:
    if amounts is None or not amounts.any():
        return {"costs": DEFAULT.costs, "price": DEFAULT.price}
    unit = float(f"{amounts.mean() / 300:.1g}")
    return {"costs": tuple(as_typed(unit * cost) for cost in (0, 100, 300, 0)), "price": as_typed(unit * DEFAULT.price)}
