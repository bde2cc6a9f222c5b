"""Taking a plan's filled sheets on Your data, before or after their pool."""

from dataclasses import replace

import streamlit as st

from ..study.planning import Plan
from ..study.returned import Returned
from ..study.uploads import Changes, Upload
from ..tables.errors import Ambiguous, SheetError
from ..tables.opening import open_every_sheet
from ..tables.pools import filled_in
from ..tables.sheets import is_sheet
from . import pickers, state, text, upload
from .locker import locker


def receive(file: Upload) -> None:
    """Take a file of scores, or a sheet."""
    held = locker()
    unsettled, returned, earlier = held.pending, held.returned, held.upload
    upload.receive_scores(file)
    if held.pending and held.pending is not unsettled and _holds_sheets(file, held.pending[1]):
        held.pending = unsettled
        held.returned = replace(returned, waiting=tuple(filled_in(file.data, file.name)), problem=None)
    elif earlier and earlier.data == file.data:  # the same pool again keeps its sheets
        held.returned = Returned(waiting=returned.every_sheet, told=returned.told)
    _take_waiting()


def _holds_sheets(file: Upload, why_unread: ValueError) -> bool:
    if isinstance(why_unread, Ambiguous) and why_unread.field == "sheet":
        return any(map(is_sheet, open_every_sheet(file.data, file.name)))
    return isinstance(why_unread, SheetError)


def _take_waiting() -> None:
    """A file that could not be read may be the pool, since a sheet records the answers to questions about it."""
    held = locker()
    pools = [own for own in (held.pending and held.pending[0], held.upload) if own]
    for pool in pools if held.returned.waiting else ():
        held.returned = held.returned.taken_for(pool)
        if (plan := held.returned.plan) and held.returned.pool and not held.returned.problem:
            follow(plan, held.returned.pool)
            return


def follow(plan: Plan, pool: Upload) -> None:
    """Take on a plan's target and, once it is complete, its labels."""
    held = locker()
    returned = replace(held.returned, plan=plan)
    upload.take(pool, plan.labelled if plan.is_complete else plan.pool)
    held.returned = returned
    state.put(replace(state.scenario().asking_for(plan.target, plan.pool), labels=plan.labels, loaded=False))


def forget() -> None:
    held = locker()
    if held.upload and (plan := held.returned.plan):
        upload.take(held.upload, plan.pool)


def waiting() -> None:
    """Say why a sheet has not been taken, and ask whatever would settle that."""
    returned = locker().returned
    if not returned.waiting:
        return
    name = returned.waiting[0].table.name
    if returned.problem:
        text.warning(f"{name} cannot be used yet. {pickers.problem(returned.problem)}")
        pickers.question(returned.problem, _answer, "sheets")
    else:
        text.note(f"{name} is a sheet of a plan. Now upload the file that it was drawn from.")
    st.button("Discard this sheet", on_click=_discard)


def _answer(changes: Changes) -> None:
    held = locker()
    held.returned = replace(held.returned, told=held.returned.told.answered(changes))
    _take_waiting()


def _discard() -> None:
    locker().returned = replace(locker().returned, waiting=(), problem=None)
