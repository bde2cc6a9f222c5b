"""How SQL and numpy spell the few things that a rule needs. Arithmetic and comparisons they spell alike."""

from collections.abc import Iterable, Sequence

Cases = Sequence[tuple[str, str]]  # (condition, value), tried in order


class Sql:
    """Standard SQL, as PostgreSQL, DuckDB, SQLite and Snowflake read it."""

    def number(self, value: float) -> str:
        """With an exponent, since most engines read 0.07 as a decimal and would not round as floats do."""
        digits = repr(float(value))
        return digits if "e" in digits else f"{digits.removesuffix('.0')}e0"

    def column(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def text(self, value: str) -> str:
        return "'" + value.replace("'", "''") + "'"

    def spelled(self, name: str) -> str:
        return f"LOWER(TRIM(CAST({self.column(name)} AS TEXT)))"

    def among(self, name: str, spellings: Iterable[str]) -> str:
        return f"{self.spelled(name)} IN ({', '.join(map(self.text, spellings))})"

    def call(self, function: str, *arguments: str) -> str:
        return f"{ {'log': 'LN'}.get(function, function.upper()) }({', '.join(arguments)})"

    def every(self, conditions: Sequence[str]) -> str:
        return _nested(conditions, " AND ")

    def either(self, conditions: Sequence[str]) -> str:
        return f"({_nested(conditions, ' OR ')})"

    def choose(self, cases: Cases, otherwise: str, indent: str | None = None) -> str:
        gap, end = (" ", " ") if indent is None else (f"\n{indent}  ", f"\n{indent}")
        whens = "".join(f"{gap}WHEN {condition} THEN {value}" for condition, value in cases)
        return f"CASE{whens}{gap}ELSE {otherwise}{end}END" if cases else otherwise


class SparkSql(Sql):
    """Spark, Databricks and BigQuery, where "x" is a string and the backslash escapes."""

    def column(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def text(self, value: str) -> str:
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n").replace("${", "$\\{") + "'"

    def spelled(self, name: str) -> str:
        return f"LOWER(TRIM(CAST({self.column(name)} AS STRING)))"


class Numpy(Sql):
    def number(self, value: float) -> str:
        return repr(float(value))

    def column(self, name: str) -> str:
        return f"x[{name!r}]"

    def text(self, value: str) -> str:
        return repr(value)

    def among(self, name: str, spellings: Iterable[str]) -> str:
        return f"np.isin(np.char.lower(np.char.strip(np.asarray(columns[{name!r}], str))), {list(spellings)!r})"

    def call(self, function: str, *arguments: str) -> str:
        if function == "least":
            return f"np.minimum.reduce(np.broadcast_arrays({', '.join(arguments)}))"
        return f"np.{function}({', '.join(arguments)})"

    def every(self, conditions: Sequence[str]) -> str:
        return _nested([f"({condition})" for condition in conditions], " & ") if conditions[1:] else conditions[0]

    def either(self, conditions: Sequence[str]) -> str:
        return f"({_nested([f'({condition})' for condition in conditions], ' | ')})"

    def choose(self, cases: Cases, otherwise: str, indent: str | None = None) -> str:
        if not cases:
            return otherwise
        gap = " " if indent is None else f"\n{indent}        "
        conditions, values = (", ".join(column) for column in zip(*cases, strict=True))
        return f"np.select({gap.lstrip(' ')}[{conditions}],{gap}[{values}],{gap}{otherwise})"


def _nested(parts: Sequence[str], operator: str) -> str:
    """In groups, because parsers limit the depth of one long chain."""
    if len(parts) <= 50:
        return operator.join(parts)
    return _nested([f"({operator.join(parts[i : i + 50])})" for i in range(0, len(parts), 50)], operator)
