"""A rule with all that is needed to apply it and to defend it, as strict JSON. See docs/file-formats.md."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import indecision_core as ic

from ..subject import Subject
from ..tables import InputError, Layout, write_decisions
from ..target import Target

FORMAT, VERSION = "indecision-rule", 1
MOST_BYTES = 64 * 2**20
RATES = ("gamma", "risk", "type1", "type2", "expected_cost")


@dataclass(frozen=True)
class RuleFile:
    """`observed` is what the rule did on its source, and `data` says what that was."""

    rule: ic.Rule
    layout: Layout
    target: Target
    promise: ic.Promise | None
    observed: dict[str, float | None]
    data: dict[str, Any]

    def __post_init__(self) -> None:
        by_case = isinstance(self.rule, ic.CostRule) and self.rule.by_case
        if (
            self.rule.n_classes != len(self.layout.classes)
            or self.rule.takes_measurements != (self.layout.scale == "measurement")
            or by_case != (self.layout.amount is not None)
        ):
            raise ValueError("the rule does not fit its columns")

    @classmethod
    def of(cls, subject: Subject, target: Target, point: ic.OperatingPoint) -> "RuleFile":
        data: dict[str, Any] = {"mixture": str(subject.spec)}
        if reading := subject.reading:
            table, sample = reading.table, reading.sample
            data = {"name": table.name, "sheet": table.sheet, "sha256": table.digest, "bytes": table.size}
            data |= {"rows": len(sample.scores), "cases": sample.total}
        return cls(
            point.rule, replace(subject.layout, amount=target.amount), target, point.promise, cls.rates(point), data
        )

    @staticmethod
    def rates(point: ic.OperatingPoint) -> dict[str, Any]:
        return {name: getattr(point, name) for name in RATES if hasattr(point, name)}

    def dumps(self) -> str:
        content = {
            "format": FORMAT,
            "version": VERSION,
            "rule": self.rule.to_dict(),
            "layout": asdict(self.layout),
            "target": self.target.to_dict(),
            "promise": self.promise and asdict(self.promise),
            "observed": self.observed,
            "data": self.data,
        }
        return json.dumps(content | {"checksum": _checksum(content)}, indent=2, allow_nan=False) + "\n"

    @classmethod
    def loads(cls, text: str | bytes) -> "RuleFile":
        if len(text) > MOST_BYTES:
            raise InputError(f"This is not a rule file: it is larger than {MOST_BYTES // 2**20} MB.")
        try:
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"This is not a rule file, or it is damaged: it is not valid JSON ({error}).") from None
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise InputError(f'This is not a rule file: it does not say "format": "{FORMAT}".')
        if content.get("version") != VERSION:
            version = json.dumps(content.get("version"))[:20]
            raise InputError(f"This rule file is of version {version}, and this release reads version {VERSION}.")
        try:
            if content.pop("checksum") != _checksum(content):
                raise ValueError("it was changed after it was written, so its promise cannot be trusted")
            rule, layout = ic.Rule.from_dict(content["rule"]), Layout(**content["layout"])
            promise = content["promise"] and ic.Promise(**content["promise"])
            target = Target.from_dict(content["target"])
            observed = {name: None if rate is None else float(rate) for name, rate in dict(content["observed"]).items()}
            return cls(rule, layout, target, promise, observed, dict(content["data"]))
        except KeyError as error:
            raise InputError(f"The rule file is damaged: {error} is missing.") from None
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise InputError(f"The rule file is damaged: {error}.") from None

    @classmethod
    def load(cls, path: str | Path) -> "RuleFile":
        with Path(path).open("rb") as file:
            return cls.loads(file.read(MOST_BYTES + 1))

    def apply(
        self, file: Path | bytes, name: str, out: Path, *, sheet: str | None = None, encoding: str | None = None
    ) -> dict[str, int]:
        """Write the file's rows with a decision for each, and return how many got each decision."""
        draws = np.random.default_rng(0)  # a plateau is settled the same way on every run

        def decide(scores: np.ndarray, amounts: np.ndarray | None) -> np.ndarray:
            return self.rule.decide(scores, amounts=amounts, seed=int(draws.integers(2**62)))

        return write_decisions(file, name, self.layout, decide, out, sheet=sheet, encoding=encoding)


def _checksum(content: dict[str, Any]) -> str:
    """Of the values, not their spelling, so that reformatting the file does not damage it."""
    values = json.loads(json.dumps(content, allow_nan=False), parse_int=float)
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
