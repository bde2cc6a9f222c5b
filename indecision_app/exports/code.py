"""A rule as a SQL expression or a numpy function, on the file's own columns and with the library's arithmetic."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import special

import indecision_core as ic
from indecision_core.rules.rule import LARGEST
from indecision_core.scores import as_probability, for_class_one, sum_tolerance
from indecision_core.tolerances import FAR

from ..study.cutoffs import cutoffs
from ..tables import InputError, Layout
from ..tables.values import names
from ..tables.values.scales import SLACK, TOP, value_range
from .cell_code import CellCode
from .dialects import DIALECTS
from .formulas import LEAST_EXPONENT, MOST_CHARACTERS, Formula, TooLongError, total
from .languages import Cases, Numpy, Sql
from .rule_file import RuleFile

SQL_DIALECTS = {"standard": Sql(), "sql": Sql(), **DIALECTS}
LANGUAGES: dict[str, Sql] = {"sql": Sql(), **DIALECTS, "numpy": Numpy()}
MOST_PAIRWISE = 30  # classes; beyond, comparing each pair is too long and LEAST is used
UNDERFLOW_GUARD = 1e-280  # PostgreSQL stops at a product that rounds to 0
SOFTMAX_SLACK = 1e-13  # engines' exp functions differ in the last digit, and τ may be some row's own confidence


def to_sql(saved: RuleFile, dialect: str = "standard") -> str:
    """A CASE expression that gives the class, or the word for undecided. NULL and unusable scores go to review.

    Parameters
    ----------
    saved : RuleFile
    dialect : {"standard", "sql", "postgres", "mysql", "spark", "bigquery", "snowflake", "tsql"}
        "standard", or "sql", is for SQLite, DuckDB and PostgreSQL, and spells each column exactly as the file did.
        "postgres" and "snowflake" are for columns that were created without quotes.

    Returns
    -------
    str

    Raises
    ------
    ValueError
        For any other dialect, or a rule that has no formula.

    Examples
    --------
    >>> query = f"SELECT *, {to_sql(RuleFile.load('rule.json'))} AS decision FROM scored"  # doctest: +SKIP
    """
    if dialect not in SQL_DIALECTS:
        raise InputError(f"There is no SQL dialect {dialect!r}. Choose one of: {', '.join(SQL_DIALECTS)}.")
    return _Writer(saved.layout, SQL_DIALECTS[dialect]).sql(saved.rule) + "\n"


def to_numpy(saved: RuleFile) -> str:
    """Python source that defines `decide(columns)`, which takes a data frame or a dict of arrays.

    Parameters
    ----------
    saved : RuleFile

    Returns
    -------
    str

    Examples
    --------
    >>> Path("rule.py").write_text(to_numpy(RuleFile.load("rule.json")))  # doctest: +SKIP
    """
    language = Numpy()
    writer = _Writer(saved.layout, language, names_all=True)
    usable, decision = writer.decision(saved.rule)
    return language.program(language.choose([(usable, decision)], writer.outcomes[ic.ABSTAIN], ""), writer.layers)


def to_code(saved: RuleFile, language: str) -> str:
    """The rule in one of LANGUAGES. For a later file's columns, give it `replace(saved, layout=reading.layout)`."""
    return to_numpy(saved) if language == "numpy" else to_sql(saved, language)


def _usable_range(scale: str) -> tuple[float, float]:
    """Give the range of a scale, widened by as much as rounding explains."""
    if top := TOP.get(scale):
        return -SLACK * top, (1 + SLACK) * top
    return -LARGEST, SLACK if scale == "log" else LARGEST


@dataclass
class _Writer:
    """Writes one rule in one language. `layers` collects the values that were given names along the way."""

    layout: Layout
    language: Sql
    names_all: bool = False
    layers: list[dict[str, str]] = field(default_factory=list)
    greatest: dict[str, Formula] = field(default_factory=dict)  # of each set of logits, by the first one's code

    @cached_property
    def cells(self) -> CellCode:
        return CellCode(self.layout, self.language)

    @property
    def outcomes(self) -> list[str]:
        """The classes, with the word for undecided last, at index ABSTAIN."""
        return [self.language.text(name) for name in (*self.layout.classes, self.layout.undecided)]

    @property
    def softmax(self) -> bool:
        return self.layout.scale == "logit" and len(self.layout.score) > 2

    def named(self, values: list[Formula]) -> list[Formula]:
        """Names for values that are used again and again. In SQL they take a subquery, so only softmax gets them."""
        if not (self.names_all or (self.softmax and self.language.names_values)):
            return values
        self.layers.append(
            {self.language.value_name(len(self.layers), k): value.code for k, value in enumerate(values)}
        )
        return [Formula(name, self.language) for name in self.layers[-1]]

    def sql(self, rule: ic.Rule) -> str:
        usable, decision = self.decision(rule)
        return self.language.choose(
            [(usable, self.language.where(decision, self.layers))], self.outcomes[ic.ABSTAIN], ""
        )

    def decision(self, rule: ic.Rule) -> tuple[str, str]:
        """Which rows have a usable score, and the decision for those."""
        if rule.is_random:
            raise InputError("This rule decides a plateau at random, which a formula cannot. Use the rule file.")
        language, undecided = self.language, self.outcomes[ic.ABSTAIN]

        def at_end(far: bool) -> str:
            scores = self.named([Formula(self.cells.value(name, far_end=far), language) for name in self.layout.score])
            return self._decided(rule, scores, "  ")

        decision = at_end(False)
        if "censored" in self.layout.written:  # decided only if the whole range is
            decision = language.choose([(language.same(decision, at_end(True)), decision)], undecided)
        return language.every(self._usable()), decision

    def _decided(self, rule: ic.Rule, scores: list[Formula], indent: str) -> str:
        if isinstance(rule, ic.SplitRule) and rule.by == "group":
            parts = [(place, own) for place, own in enumerate(rule.rules) if own]
            cases: Cases = [(self._in_group(place), self._decided(own, scores, indent + "  ")) for place, own in parts]
        elif isinstance(rule, ic.CostRule):
            cases = self._cheapest(rule, scores)
        elif rule.n_classes == 2 or self.layout.predicted:
            cases = self._thresholds(rule, scores)
        else:
            cases = self._most_probable(rule, scores)
        return self.language.choose(cases, self.outcomes[ic.ABSTAIN], indent)

    def _usable(self) -> list[str]:
        """Write the conditions that a row must meet to be decided at all."""
        layout, language = self.layout, self.language
        low, high = _usable_range(layout.scale)
        scores = [self.cells.checked(name) for name in layout.score]
        conditions = [language.between(score, low, high) for score in scores]
        if layout.never_negative:  # but for minus infinity, which stands for <LOD
            conditions = [
                language.either([language.between(scores[0], 0, high), language.between(scores[0], low, -FAR)])
            ]
        if len(scores) > 1 and layout.scale != "logit" and layout.sums_to_one:
            slack = sum_tolerance(len(scores))
            whole = total([as_probability(Formula(score, language), layout.scale) for score in scores])
            conditions.append(language.between(whole.code, 1 - slack, 1 + slack))
        if layout.amount:
            conditions.append(language.between(self.cells.amount(), 0, 1e299))
        if layout.predicted:
            conditions.append(language.either([self._predicts(k) for k in range(len(layout.classes))]))
        return conditions

    def _predicts(self, k: int) -> str:
        return self._spells(self.layout.predicted or "", self.layout.spellings(k), self.layout.case_sensitive)

    def _in_group(self, place: int) -> str:
        case_sensitive = names.key(self.layout.groups[place]) in names.twins(self.layout.groups)
        return self._spells(self.layout.group or "", self.layout.group_spellings(place), case_sensitive)

    def _spells(self, column: str, spellings: list[str], case_sensitive: bool) -> str:
        """Write the test that a cell is one of these spellings."""
        language = self.language
        text = language.call("trim", language.as_text(self.cells.column(column)))
        # Engines differ in what they do to the case of letters beyond ASCII.
        exact = [word for word in spellings if case_sensitive or not word.isascii()]
        folded = [word for word in spellings if word == word.lower() and not case_sensitive]
        tests = []
        if exact:
            tests.append(language.among(text, exact))
        if folded:
            tests.append(language.among(language.call("lower", text), folded))
        return language.either(tests) if len(tests) > 1 else tests[0]

    def _single_score(self, scores: list[Formula]) -> Formula:
        """The one number that a binary rule, or a predicted class's confidence, is read from."""
        return scores[1] - scores[0] if len(scores) == 2 and self.layout.scale == "logit" else scores[-1]

    def _thresholds(self, rule: ic.Rule, scores: list[Formula]) -> Cases:
        """Compare the score with thresholds in its column's own units, so that the code needs no arithmetic."""
        language, cases = self.language, []
        for k in range(rule.n_classes) if self.layout.predicted else [None]:
            for cut in cutoffs(rule, self.layout, k):
                operator = cut.operator if np.isfinite(cut.value) else cut.operator[0] + "="
                test = (
                    f"{self._single_score(scores)} {operator} {language.number(np.clip(cut.value, -LARGEST, LARGEST))}"
                )
                cases.append(
                    (test if k is None else language.every([self._predicts(k), test]), self.outcomes[cut.decision])
                )
        return cases

    def _most_probable(self, rule: ic.Rule, scores: list[Formula]) -> Cases:
        """Decide the most probable of several classes, unless the model is too unsure of it."""
        undecided, cases = self.outcomes[ic.ABSTAIN], self._first_least([-score for score in scores])
        if not isinstance(rule, ic.SplitRule):
            unsure = self._unsure(rule, scores, scores)
            return [(unsure, undecided), *cases] if unsure else cases

        def decided(own: ic.Rule | None, score: Formula, name: str) -> str:
            if own is None:
                return undecided
            unsure = self._unsure(own, scores, [score])
            return self.language.choose([(unsure, undecided)], name) if unsure else name

        parts = zip(rule.rules, scores, cases, strict=True)
        return [(test, decided(own, score, name)) for own, score, (test, name) in parts]

    def _unsure(self, rule: ic.Rule, scores: list[Formula], candidates: list[Formula]) -> str | None:
        """The test that the most probable class, which is among the candidates, falls short; None if none does."""
        assert isinstance(rule, ic.ConfidenceRule)
        tau = rule.tau - rule.tie.width
        if rule.tau in (0, 1 / rule.classes) and not rule.log_odds:
            return None
        if not self.softmax:
            return self.language.every([str(as_probability(score, self.layout.scale) < tau) for score in candidates])
        lead = special.logit(tau * (1 - SOFTMAX_SLACK)) if rule.log_odds is None else rule.log_odds - rule.tie.width
        # Σ exp(rival − best) ≤ exp(−lead), scaled so that nothing overflows and no digit is lost.
        return self.language.every([str(total(self._powers(scores, lead, 1)) > 1 + np.exp(min(lead, 1)))])

    def _powers(self, logits: list[Formula], shift: float, most: float) -> list[Formula]:
        """exp(logit − the greatest + shift), with the exponent held to at most `most`."""
        if (key := logits[0].code) not in self.greatest:
            if len(logits) <= MOST_PAIRWISE and self.layers:
                tests = [test for test, _ in self._first_least([-x for x in logits])]
                (self.greatest[key],) = self.named([logits[0].chosen(tests, logits, logits[-1])])
            else:
                (self.greatest[key],) = self.named([self._call("greatest", logits)])
        return [
            self._call("exp", [(logit - self.greatest[key] + shift).clip(LEAST_EXPONENT, most)]) for logit in logits
        ]

    def _call(self, function: str, values: list[Formula]) -> Formula:
        if sum(len(value.code) for value in values) * len(values) > MOST_CHARACTERS:  # it is then used for each class
            raise TooLongError
        return Formula(self.language.call(function, *map(str, values)), self.language)

    def _first_least(self, values: list[Formula], margin: float = 0) -> Cases:
        """The first class whose value is least, to within the margin."""
        if sum(len(value.code) for value in values) * len(values) > MOST_CHARACTERS:
            raise TooLongError
        least = self.named([self._call("least", values)]) if len(values) > MOST_PAIRWISE else None
        tests = []
        for k, own in enumerate(values):
            rivals = least or values[k + 1 :] or [own]  # the last class is what remains, so its test always holds
            lowered = own - margin if margin else own
            tests.append(self.language.every([str(lowered <= rival) for rival in rivals]))
        return list(zip(tests, self.outcomes, strict=False))

    def _cost_inputs(self, rule: ic.CostRule, scores: list[Formula]) -> list[Formula]:
        """The scores as the rule takes them: one for two classes, else one a class."""
        layout = self.layout
        if self.softmax:
            powers = self.named(self._powers(scores, 0, 0))
            (whole,) = self.named([total(powers)])
            return [power / whole for power in powers]
        if len(layout.classes) > 2:
            return [self._probability(score) for score in scores]
        value, (low, high) = self._single_score(scores), value_range(layout.scale)
        low, high = (end if edge is None else edge for edge, end in zip(layout.censored, (low, high), strict=True))
        value = value.clip(max(low, -LARGEST), min(high, LARGEST)) if np.isfinite([low, high]).any() else value
        if layout.scale == "measurement":
            return [value]
        opposed = Formula(self._predicts(0), self.language) if layout.predicted else layout.direction == "lower"
        signed = rule.on_log_odds and layout.scale == "logit"
        return [for_class_one(value if signed else self._probability(value), opposed, signed=signed)]

    def _probability(self, score: Formula) -> Formula:
        scale = self.layout.scale
        return as_probability(score + UNDERFLOW_GUARD if scale in TOP else score, scale)

    def _cheapest(self, rule: ic.CostRule, scores: list[Formula]) -> Cases:
        """Decide the class with the least expected cost, unless a review costs less than any."""
        amounts = Formula(self.cells.amount(), self.language) if rule.by_case else None
        risks = rule.risks(self.named(rule.calibrated(self._cost_inputs(rule, scores))), amounts, total)
        cases = self._first_least(risks[: rule.n_classes], rule.margin)
        if not rule.review:
            return cases
        dearer = [str(risk - risks[-1] > rule.tie.width) for risk in risks[:-1]]
        return [(self.language.every(dearer), self.outcomes[ic.ABSTAIN]), *cases]
