"""pandas objects meet by index, as they do in pandas. Anything else is matched by position."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from indecision_app.study.request import Stated
from indecision_app.tables import InputError
from indecision_app.tables.errors import listed
from indecision_app.tables.values import names

type Indexed = pd.Series | pd.DataFrame


def index_of(values: object) -> pd.Index | None:
    return values.index if isinstance(values, pd.Series | pd.DataFrame) else None


def shared_index(columns: Mapping[str, object]) -> pd.Index | None:
    """The index that sets the order of loose columns: that of the first which has one."""
    indexes = {name: index for name, values in columns.items() if (index := index_of(values)) is not None}
    if not indexes:
        return None
    plain = [name for name in columns if name not in indexes]
    (first, rows), *others = indexes.items()
    for name, index in others:
        if len(index) != len(rows):
            raise InputError(f"Lengths differ: {first} has {len(rows):,}, {name} has {len(index):,}.")
        if index.equals(rows):
            continue
        if plain:
            raise InputError(
                f"{first} and {name} have different indexes, and {plain[0]} has none to say which order it is in. "
                "Put the columns in one data frame, or pass each with .to_numpy() to match them by position."
            )
        if not rows.is_unique:
            raise _repeats(first)
    return rows


def aligned(values: Indexed, rows: pd.Index, name: str) -> Indexed:
    """`values` in the order of `rows`. pandas would leave gaps for missing rows, which would pass as unlabelled."""
    if values.index.equals(rows):
        return values
    if not values.index.is_unique:
        raise _repeats(name)
    if values.index.nlevels != rows.nlevels:
        raise _unmatched(f"The index of {name} has other levels than the data's.")
    places = values.index.get_indexer(rows)
    missing = rows[places < 0]
    if len(missing):
        raise _unmatched(
            f"The index of {name} lacks {len(missing):,} of the data's {len(rows):,} rows, such as {missing[0]}."
        )
    return values.take(places)


def _repeats(name: str) -> InputError:
    return _unmatched(f"The index of {name} has repeated values, and differs from that of the other columns.")


def _unmatched(reason: str) -> InputError:
    return InputError(
        f"{reason} Series are matched by index. Give them the same one, or use .to_numpy() to match by position."
    )


def in_class_order(stated: Stated, classes: Sequence[str]) -> Stated:
    """Match costs, prices and shares that come with an index to the classes by name."""

    def places(index: pd.Index, keyword: str) -> list[int]:
        found = names.class_indices(list(classes), [str(name) for name in index])
        if sorted(found) == list(range(len(index))):
            return found
        if isinstance(index, pd.RangeIndex):
            return list(range(len(index)))
        raise InputError(f"{keyword}= is labelled {listed(index.astype(str))}, but the classes are {listed(classes)}.")

    def ordered(values: Any, keyword: str) -> Any:
        if isinstance(values, pd.DataFrame):
            return values.to_numpy()[np.ix_(places(values.index, keyword), places(values.columns, keyword))]
        return values.to_numpy()[places(values.index, keyword)] if isinstance(values, pd.Series) else values

    by_class = {keyword: ordered(getattr(stated, keyword), keyword) for keyword in ("costs", "abstain_cost", "shares")}
    return replace(stated, **by_class)
