"""A rule as a SQL expression or a numpy function, on the file's own columns and with the library's arithmetic."""

from dataclasses import dataclass

import numpy as np

import indecision_core as ic
from indecision_core.recalibration import LEAST, Curve
from indecision_core.rules import LARGEST, first_float
from indecision_core.sample import sum_tolerance

from ..tables import InputError, Layout
from ..tables.columns import SLACK
from ..tables.names import spellings
from ..tables.scoring import TOP, as_probability
from .languages import Cases, Numpy, SparkSql, Sql
from .rule_file import RuleFile

SQL_DIALECTS = {"standard": Sql(), "spark": SparkSql()}
MOST_PAIRWISE = 30  # classes; beyond, comparing each pair is too long and LEAST is used
MOST_CHARACTERS = 20_000_000
SOFTMAX_SLACK = 1e-13  # engines' exp functions differ in the last digit, and τ is some row's own confidence


def to_sql(saved: RuleFile, dialect: str = "standard") -> str:
    """A CASE expression that gives the class, or the word for undecided. NULL and unusable scores go to review."""
    return _Writer(saved.layout, SQL_DIALECTS[dialect]).decision(saved.rule) + "\n"


def to_numpy(saved: RuleFile) -> str:
    numeric = [*saved.layout.score, *filter(None, [saved.layout.amount])]
    return (
        "import numpy as np\n\n\n"
        '@np.errstate(all="ignore")\n'
        "def decide(columns):\n"
        '    """One decision a row, from a DataFrame or a dict of arrays."""\n'
        f"    x = {{name: np.asarray(columns[name], float) for name in {numeric!r}}}\n"
        f"    return {_Writer(saved.layout, Numpy()).decision(saved.rule)}\n"
    )


@dataclass(frozen=True)
class _Writer:
    layout: Layout
    say: Sql

    @property
    def columns(self) -> list[str]:
        return [self.say.column(name) for name in self.layout.score]

    @property
    def outcomes(self) -> list[str]:
        """The classes, with the word for undecided last, at index ABSTAIN."""
        return [self.say.text(name) for name in (*self.layout.classes, self.layout.undecided)]

    def decision(self, rule: ic.Rule) -> str:
        if rule.is_random:
            raise InputError("This rule decides a plateau at random, which a formula cannot. Use the rule file.")
        if isinstance(rule, ic.BandRule):
            cases = self._band(rule)
        else:
            cases = self._cheapest(rule) if isinstance(rule, ic.CostRule) else self._most_probable(rule)  # type: ignore[arg-type]
        undecided = self.outcomes[ic.ABSTAIN]
        return self.say.choose(
            [(self.say.every(self._usable()), self.say.choose(cases, undecided, "  "))], undecided, ""
        )

    def _within(self, value: str, low: float, high: float) -> list[str]:
        """Also false for NaN, which some engines rank above every number."""
        return [f"{value} >= {self.say.number(low)}", f"{value} <= {self.say.number(high)}"]

    def _usable(self) -> list[str]:
        layout, say, top = self.layout, self.say, TOP.get(self.layout.scale)
        low, high = (-SLACK * top, (1 + SLACK) * top) if top else (-LARGEST, LARGEST)
        conditions = [test for column in self.columns for test in self._within(column, low, high)]
        if top and len(self.columns) > 1:
            slack = sum_tolerance(len(self.columns))
            conditions += self._within(_total(self.columns), (1 - slack) * top, (1 + slack) * top)
        if layout.amount:
            conditions += self._within(say.column(layout.amount), 0, LARGEST)
        if layout.predicted:
            conditions.append(say.either([self._predicts(k) for k in range(len(layout.classes))]))
        return conditions

    def _predicts(self, k: int) -> str:
        return self.say.among(self.layout.predicted or "", spellings(self.layout.classes, k))

    def _single(self) -> str:
        """The one number that a binary rule, or a predicted class's confidence, is read from."""
        if len(self.columns) == 2 and self.layout.scale == "logit":
            return f"({self.columns[1]} - {self.columns[0]})"
        return self.columns[-1]

    def _band(self, rule: ic.BandRule) -> Cases:
        if not self.layout.predicted:
            return self._thresholds(rule, flipped=self.layout.direction == "lower")
        return [
            (self.say.every([self._predicts(k), condition]), value)
            for k in (0, 1)
            for condition, value in self._thresholds(rule, flipped=k == 0)
        ]

    def _thresholds(self, rule: ic.BandRule, *, flipped: bool) -> Cases:
        """The band carried back to the column's own units, float for float, so the export needs no arithmetic."""

        def decision(x: float) -> int:
            if self.layout.scale == "measurement":
                return rule.apply(np.array([x]))[0]
            value = as_probability(np.array([x]), self.layout.scale).clip(0, 1)
            return rule.apply(1 - value if flipped else value)[0]

        low, high = (1, 0) if flipped else (0, 1)
        past_low, first_high = first_float(lambda x: decision(x) != low), first_float(lambda x: decision(x) == high)
        sides = [(low, past_low > -LARGEST, "<=", "<", past_low), (high, first_high < np.inf, ">", ">=", first_high)]
        cases = []
        for k, occurs, for_previous, for_edge, edge in sides:
            if occurs:  # "<= 4" and "< 4.000000000000001" are one test; the shorter reads better
                previous = float(np.nextafter(edge, -np.inf)) if edge > -LARGEST else edge
                shorter = edge == np.inf or len(repr(previous)) < len(repr(edge))
                operator, at = (for_previous, previous) if shorter else (for_edge, edge)
                cases.append((f"{self._single()} {operator} {self.say.number(at)}", self.outcomes[k]))
        return cases

    def _most_probable(self, rule: ic.ConfidenceRule) -> Cases:
        say, tau = self.say, rule.tau - rule.tie.width
        if self.layout.predicted:
            least = max(tau, float(np.nextafter(1 / rule.classes, 1)))
            edge = first_float(lambda x: as_probability(np.array([x]), self.layout.scale)[0] >= least)
            sure = f"{self._single()} >= {say.number(edge)}"
            return [(say.every([sure, self._predicts(k)]), self.outcomes[k]) for k in range(rule.classes)]
        tau *= 1 - SOFTMAX_SLACK * (self.layout.scale == "logit")
        cases = self._first_least([f"-{column}" for column in self.columns])
        if tau <= 1 / rule.classes:
            return cases
        unsure = say.every([f"{p} < {say.number(tau)}" for p in self._probabilities()])
        return [(unsure, self.outcomes[ic.ABSTAIN]), *cases]

    def _first_least(self, values: list[str]) -> Cases:
        if len(values) <= MOST_PAIRWISE:
            tests = [
                self.say.every([f"{own} <= {other}" for other in values[k + 1 :] or [own]])
                for k, own in enumerate(values)
            ]
        else:
            least = self.say.call("least", *values)
            _check_length(len(least) * len(values))
            tests = [f"{own} <= {least}" for own in values]
        return list(zip(tests, self.outcomes, strict=False))

    def _probability(self, value: str) -> str:
        say, one = self.say, self.say.number(1)
        if self.layout.scale == "logit":
            return f"({one} / ({one} + {say.call('exp', f'-{self._clipped(value, -700, 700)}')}))"
        return f"({value} / {say.number(100)})" if self.layout.scale == "percent" else value

    def _clipped(self, value: str, low: float, high: float) -> str:
        least, most = self.say.number(low), self.say.number(high)
        return f"({self.say.choose([(f'{value} < {least}', least), (f'{value} > {most}', most)], value)})"

    def _probabilities(self) -> list[str]:
        """The scores as the rule takes them: one for two classes, else one a class."""
        say, layout = self.say, self.layout
        if len(layout.classes) > 2 and layout.scale == "logit":
            powers = [say.call("exp", column) for column in self.columns]
            _check_length(len(powers) ** 2 * len(powers[0]))
            return [f"({power} / {_total(powers)})" for power in powers]
        if len(layout.classes) > 2:
            return list(map(self._probability, self.columns))
        value = self._probability(self._single())
        value = self._clipped(value, 0, 1) if layout.scale in TOP else value
        opposite = f"(-{value})" if layout.scale == "measurement" else f"({say.number(1)} - {value})"
        if layout.predicted:
            return [f"({say.choose([(self._predicts(1), value)], opposite)})"]
        return [opposite if layout.direction == "lower" else value]

    def _recalibrated(self, curve: Curve, value: str) -> str:
        say, one = self.say, self.say.number(1)
        if isinstance(curve, ic.Isotonic):
            steps = [
                (f"{value} < {say.number(step)}", say.number(p))
                for step, p in zip(curve.steps, curve.values, strict=False)
            ]
            return f"({say.choose(steps, say.number(curve.values[-1]))})"
        if curve.on_log_odds:
            clipped = self._clipped(value, LEAST, 1 - LEAST)
            value = say.call("log", f"{clipped} / ({one} - {clipped})")
        line = self._clipped(f"({say.number(curve.slope)} * {value} + {say.number(curve.intercept)})", -700, 700)
        return f"({one} / ({one} + {say.call('exp', f'-{line}')}))"

    def _cheapest(self, rule: ic.CostRule) -> Cases:
        say, p = self.say, self._probabilities()
        p = (
            [self._recalibrated(curve, value) for curve, value in zip(rule.curves, p, strict=True)]
            if rule.curves
            else p
        )
        p = [f"({say.number(1)} - {p[0]})", p[0]] if len(p) == 1 else p
        _check_length(sum(len(p[k]) for terms in rule.terms for k, _ in terms) * rule.n_classes)
        amount, zero = say.column(self.layout.amount or ""), f"{say.number(0)} * {self.columns[0]}"
        risks = [
            _total([f"{p[k]} * {amount if weight is None else say.number(weight)}" for k, weight in terms] or [zero])
            for terms in rule.terms
        ]
        cases = self._first_least(risks[: rule.n_classes])
        if not rule.review:
            return cases
        dearer = [f"{risk} - {risks[-1]} > {say.number(rule.tie.width)}" for risk in risks[:-1]]
        return [(say.every(dearer), self.outcomes[ic.ABSTAIN]), *cases]


def _total(terms: list[str]) -> str:
    return f"({' + '.join(terms)})"


def _check_length(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise InputError("With this many classes the formula would be too long to run. Apply the rule file instead.")
