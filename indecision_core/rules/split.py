"""A rule of its own for each decided class, or for each group."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..checks import Floats, Ints, check_option
from ..ordering import members
from ..scores import Cell, Scores
from .rule import ABSTAIN, Rule, Tie


@dataclass(frozen=True)
class SplitRule(Rule):
    """Each case is decided by the rule of its cell. One whose cell has none, or whose group is new, is undecided.

    Parameters
    ----------
    by : {"class", "group"}
        Whether a case's cell is its most probable class, or its group.
    rules : tuple of Rule or None
        One for each class, or for each of `groups`.
    groups : tuple of str

    Examples
    --------
    >>> from indecision_core import BandRule
    >>> rule = SplitRule("group", (BandRule(0.2, 0.8), BandRule(0.4, 0.6)), ("north", "south"))
    >>> rule.decide([0.7, 0.7, 0.99], groups=["north", "south", "west"]).tolist()
    [-1, 1, -1]
    """

    by: str
    rules: tuple[Rule | None, ...]
    groups: tuple[str, ...] = ()
    kind = "split"

    def __post_init__(self) -> None:
        check_option("by", self.by, ("class", "group"))
        if len({(rule.n_classes, rule.takes_measurements) for rule in self.parts}) != 1:
            raise ValueError("a split rule needs at least one rule, and all of them for the same scores")
        if len(self.rules) != (self.n_classes if self.by == "class" else len(set(self.groups))):
            raise ValueError(f"a split rule needs one entry for each {self.by}")

    @classmethod
    def restore(cls, values: dict[str, Any]) -> Rule:
        rules = tuple(None if rule is None else Rule.from_dict(rule) for rule in values["rules"])
        return cls(values["by"], rules, tuple(map(str, values["groups"])))

    def to_dict(self) -> dict[str, Any]:
        rules = [rule and rule.to_dict() for rule in self.rules]
        return {"kind": self.kind, "by": self.by, "rules": rules, "groups": list(self.groups)}

    @property
    def parts(self) -> list[Rule]:
        return [rule for rule in self.rules if rule is not None]

    @property
    def n_classes(self) -> int:
        return self.parts[0].n_classes

    @property
    def takes_measurements(self) -> bool:
        return self.parts[0].takes_measurements

    @property
    def takes_log_odds(self) -> bool:
        return any(rule.takes_log_odds for rule in self.parts)

    @property
    def ties(self) -> tuple[Tie, ...]:
        return tuple(tie for rule in self.parts for tie in rule.ties)

    def may_decide(self, decision: int | None) -> bool:
        if self.by == "class" and decision is not None:
            return self.rules[decision] is not None
        return any(rule.may_decide(decision) for rule in self.parts)

    def _decisions(self, scores: Scores, draws: Floats | float, amounts: Floats | None) -> Ints:
        smallest: type[np.integer] = np.int8 if self.n_classes == 2 else np.int32
        decisions = np.full(len(scores), ABSTAIN, smallest)
        for rule, (rows, own) in self._with_cells(scores):
            if rule is not None and len(rows):
                decisions[rows] = rule.apply(own, draws if np.ndim(draws) == 0 else np.asarray(draws)[rows])
        return decisions

    def _with_cells(self, scores: Scores) -> Iterable[tuple[Rule | None, Cell]]:
        """Pair each cell of the scores with its rule."""
        if self.by == "class":
            cells = ((rows, scores.top_only[rows]) for rows in members(scores.top[0], len(self.rules)))
            return zip(self.rules, cells, strict=True)
        if scores.groups is None:
            raise ValueError("this rule differs by group: pass groups=, one for each score")
        rule_of = dict(zip(self.groups, self.rules, strict=True))
        return zip(map(rule_of.get, scores.group_names), scores.each_group, strict=True)
