"""What leaves the product: a rule file, the rule as code, decisions and a report."""

from .code import SQL_DIALECTS, to_numpy, to_sql
from .rule_file import RuleFile

__all__ = ["SQL_DIALECTS", "RuleFile", "to_numpy", "to_sql"]
