"""A signed rule as strict JSON. See docs/file-formats.md."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from pathlib import Path

import indecision_core as ic

from ..study.signed import VERSION, SignedRule
from ..study.target import Target
from ..tables import Choices, InputError, Layout, write_decisions
from ..tables.deciding import Totals
from ..tables.formats.inputs import sha256_of, size_of

FORMAT = "indecision-rule"
FIRST_LAYOUT = ("classes", "score", "scale", "direction", "predicted", "label", "count", "amount")
MOST_BYTES = 64 * 2**20


@dataclass(frozen=True)
class RuleFile(SignedRule):
    """A signed rule that can be stored, loaded and applied to files.

    Attributes
    ----------
    rule : indecision_core.Rule
    layout : Layout
        The columns that it takes, and what they hold.
    target, promise
        What was asked, and what is promised, if anything.
    observed, data : dict
        What the rule did on its source, and what that was.
    made : str or None
        When it was made, in ISO 8601. Files of versions 1 and 2 do not say.

    Examples
    --------
    >>> RuleFile.load("rule.json").apply(Path("new.csv"), "new.csv", Path("decided.csv"))  # doctest: +SKIP
    {'no': 512, 'yes': 301, 'undecided': 187}
    """

    def dumps(self) -> str:
        defaults = {field.name: field.default for field in fields(Layout) if field.name not in FIRST_LAYOUT}
        used = [name for name in vars(self.layout) if name not in defaults or vars(self.layout)[name] != defaults[name]]
        content = {
            "format": FORMAT,
            "version": self.version,
            "rule": self.rule.to_dict(),
            "layout": {name: value for name, value in asdict(self.layout).items() if name in used},
            "target": self.target.to_dict(),
            "promise": self.promise and self.promise.to_dict(),
            "observed": self.observed,
            "data": self.data,
        }
        content |= {"made": self.made} if self.made else {}
        return json.dumps(content | {"checksum": _checksum(content)}, indent=2, allow_nan=False) + "\n"

    @classmethod
    def loads(cls, text: str | bytes) -> RuleFile:
        if len(text) > MOST_BYTES:
            raise InputError(f"This is not a rule file: it is larger than {MOST_BYTES // 2**20} MB.")
        try:
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"This is not a rule file, or it is damaged: it is not valid JSON ({error}).") from None
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise InputError(f'This is not a rule file: it does not say "format": "{FORMAT}".')
        if content.get("version") not in range(1, VERSION + 1):
            version = json.dumps(content.get("version"))[:20]
            raise InputError(f"This rule file is of version {version}, and this release reads 1 to {VERSION}.")
        try:
            if content.pop("checksum") != _checksum(content):
                raise ValueError("it was changed after it was written, so its promise cannot be trusted")
            rule, layout = ic.Rule.from_dict(content["rule"]), Layout(**content["layout"])
            promise = content["promise"] and ic.Promise.from_dict(content["promise"])
            target = Target.from_dict(content["target"])
            observed = {name: None if rate is None else float(rate) for name, rate in dict(content["observed"]).items()}
            made = datetime.fromisoformat(content["made"]).isoformat() if "made" in content else None
            return cls(rule, layout, target, promise, observed, dict(content["data"]), int(content["version"]), made)
        except KeyError as error:
            raise InputError(f"The rule file is damaged: {error} is missing.") from None
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise InputError(f"The rule file is damaged: {error}.") from None

    @classmethod
    def load(cls, path: str | Path) -> RuleFile:
        with Path(path).open("rb") as file:
            return cls.loads(file.read(MOST_BYTES + 1))

    @staticmethod
    def is_one(path: Path) -> bool:
        try:
            return bool(RuleFile.load(path))
        except InputError:
            return False

    def apply(
        self,
        file: Path | bytes,
        name: str,
        out: Path,
        *,
        sheet: str | None = None,
        encoding: str | None = None,
        choices: Choices | None = None,
        force: bool = False,
    ) -> Totals:
        """Write the file's rows with a decision for each, and return how many got each decision.

        `choices` says how this file differs from the rule's own. `force` replaces an existing `out`.
        """
        layout = self.layout.given(self._told(choices or Choices(), size_of(file), lambda: sha256_of(file)))
        return write_decisions(file, name, layout, self._decider(), out, sheet=sheet, encoding=encoding, force=force)


def _checksum(content: Mapping[str, object]) -> str:
    """Of the values, not their spelling, so that reformatting the file does not damage it."""
    values = json.loads(json.dumps(content, allow_nan=False), parse_int=float)
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
