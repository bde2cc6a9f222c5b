"""How standard SQL and numpy spell the few things that a rule needs. Arithmetic they spell alike."""

from collections.abc import Iterable, Sequence

from indecision_core.tolerances import FAR

Cases = Sequence[tuple[str, str]]  # (condition, value), tried in order


class Sql:
    """Standard SQL, as PostgreSQL, DuckDB and SQLite read it.

    MySQL takes "p" for a string. It has no CAST(… AS TEXT), which every rule uses, so there it fails at once.
    """

    title, suffix, nothing = "Standard SQL", "sql", "NULL"
    names_values = True
    fence = " LIMIT 1"  # without it, PostgreSQL would write every named value out again

    def number(self, value: float) -> str:
        """With an exponent, since most engines read 0.07 as a decimal and would not round as floats do."""
        digits = repr(float(value))
        return digits if "e" in digits else f"{digits.removesuffix('.0')}e0"

    def column(self, name: str) -> str:
        """The column that a file's heading becomes in a table."""
        return self.quoted(name)

    def quoted(self, name: str) -> str:
        """The column with exactly this name."""
        return '"' + name.replace('"', '""') + '"'

    def text(self, value: str) -> str:
        return "'" + value.replace("'", "''") + "'"

    def as_text(self, cell: str) -> str:
        return f"CAST({cell} AS TEXT)"

    def as_double(self, value: str) -> str:
        """A value that is a number already, but perhaps a decimal."""
        return f"CAST({value} AS DOUBLE PRECISION)"

    def as_number(self, cell: str) -> str:
        return self.as_double(cell)

    def is_numeral(self, text: str) -> str:
        """SQLite casts any text to a number, and has no patterns."""
        return f"LTRIM({text}, ' +-.eE0123456789') = '' AND LTRIM({text}, ' +-.eE') <> ''"

    def parsed(self, cell: str, words: Cases = (), stored: str | None = None) -> str:
        """A cell of any type as a number, or as nothing.

        `words` are cases for cells that are no numeral. `stored` is the cell before any marks were taken off it.
        """
        return self.choose([(self.is_numeral(self.as_text(cell)), self.as_number(cell)), *words], self.nothing)

    def as_extended(self, cell: str) -> str:
        """A cell that is a numeral or an infinity, with a very large number for the latter."""
        text = f"LOWER({self.as_text(cell)})"
        ends = [(f"{text} LIKE '%-i%'", self.number(-FAR)), (f"{text} LIKE '%i%'", self.number(FAR))]
        return self.choose(ends, self.as_number(cell))

    def clipped(self, value: str, low: float, high: float) -> str:
        least, most = self.number(low), self.number(high)  # SQLite has no LEAST
        return f"({self.choose([(f'{value} < {least}', least), (f'{value} > {most}', most)], value)})"

    def among(self, text: str, spellings: Iterable[str]) -> str:
        return f"{text} IN ({', '.join(map(self.text, spellings))})"

    def stripped(self, text: str, marks: str) -> str:
        """Without any of these characters at its ends."""
        return self.call("trim", text, self.text(marks))

    def has(self, text: str, part: str) -> str:
        return f"{self.call('replace', text, self.text(part), self.text(''))} <> {text}"

    def has_thousands_points(self, text: str) -> str:
        """Whether a numeral is like 6.895 or 1.234.567, and unlike 0.125, 6.5 or 1234.567."""
        digits = self.stripped(text, "-+ ")
        shapes = [f"{digits} LIKE {self.text(shape)}" for shape in ("_.___", "__.___", "___.___", "%.___.___")]
        return self.every([self.either(shapes), f"{digits} NOT LIKE {self.text('0%')}"])

    def between(self, value: str, low: float, high: float) -> str:
        return f"{value} BETWEEN {self.number(low)} AND {self.number(high)}"

    def same(self, one: str, other: str) -> str:
        return f"{one} = {other}"

    def call(self, function: str, *arguments: str) -> str:
        name = "LN" if function == "log" else function.upper()
        return f"{name}({', '.join(arguments)})"

    def every(self, conditions: Sequence[str]) -> str:
        return _nested(conditions, " AND ")

    def either(self, conditions: Sequence[str]) -> str:
        return f"({_nested(conditions, ' OR ')})"

    def choose(self, cases: Cases, otherwise: str, indent: str | None = None) -> str:
        gap, end = (" ", " ") if indent is None else (f"\n{indent}  ", f"\n{indent}")
        whens = "".join(f"{gap}WHEN {condition} THEN {value}" for condition, value in cases)
        rest = "" if otherwise == self.nothing else f"{gap}ELSE {otherwise}"
        return f"CASE{whens}{rest}{end}END" if cases else otherwise

    def value_name(self, layer: int, place: int) -> str:
        return f"value_{layer}_{place}"

    def where(self, body: str, layers: Sequence[dict[str, str]]) -> str:
        """`body`, with names for values. Each layer may use the names of those before it."""
        source = ""
        for depth, layer in enumerate(layers):
            named = [*(["*"] if depth else []), *(f"{value} AS {name}" for name, value in layer.items())]
            source = f" FROM (SELECT {', '.join(named)}{source}{self.fence}) AS step_{depth}"
        return f"(SELECT {body}{source})" if layers else body


class Numpy(Sql):
    title, suffix, nothing = "Python (numpy)", "py", "np.nan"
    PREAMBLE = '''import numpy as np


def _numbers(cells):
    """Floats, with NaN for a cell that holds none."""
    cells = np.asarray(cells)
    if cells.dtype.kind in "biuf":
        return cells.astype(float).clip(-1e300, 1e300)
    found = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells.tolist()):
        try:
            found[row] = float(cell)
        except (TypeError, ValueError):
            pass
    return _numbers(found)


@np.errstate(all="ignore")
def decide(columns):
    """One decision a row, from a DataFrame or a dict of arrays."""
'''

    def number(self, value: float) -> str:
        return repr(float(value))

    def quoted(self, name: str) -> str:
        return f"columns[{name!r}]"

    def text(self, value: str) -> str:
        return repr(value)

    def as_text(self, cell: str) -> str:
        return f"np.asarray({cell}, str)"

    def as_double(self, value: str) -> str:
        return value

    def as_number(self, cell: str) -> str:
        return f"_numbers({cell})"

    as_extended = as_number

    def parsed(self, cell: str, words: Cases = (), stored: str | None = None) -> str:
        return self.as_number(cell)

    def clipped(self, value: str, low: float, high: float) -> str:
        return f"np.clip({value}, {self.number(low)}, {self.number(high)})"

    def among(self, text: str, spellings: Iterable[str]) -> str:
        return f"np.isin({text}, {list(spellings)!r})"

    def has(self, text: str, part: str) -> str:
        return f"np.char.find({text}, {part!r}) >= 0"

    def has_thousands_points(self, text: str) -> str:
        pattern = "[-+ ]*[1-9][0-9]{0,2}([.][0-9]{3})+ *"
        return f"np.array([re.fullmatch({pattern!r}, cell) is not None for cell in {text}], bool)"

    def between(self, value: str, low: float, high: float) -> str:
        return self.every([f"{value} >= {self.number(low)}", f"{value} <= {self.number(high)}"])

    def same(self, one: str, other: str) -> str:
        return f"{one} == {other}"

    def call(self, function: str, *arguments: str) -> str:
        if function in ("least", "greatest"):
            name = "minimum" if function == "least" else "maximum"
            return f"np.{name}.reduce(np.broadcast_arrays({', '.join(arguments)}))"
        name = {"lower": "char.lower", "trim": "char.strip", "replace": "char.replace"}.get(function, function)
        return f"np.{name}({', '.join(arguments)})"

    def every(self, conditions: Sequence[str]) -> str:
        return _nested([f"({condition})" for condition in conditions], " & ") if len(conditions) > 1 else conditions[0]

    def either(self, conditions: Sequence[str]) -> str:
        return f"({_nested([f'({condition})' for condition in conditions], ' | ')})"

    def choose(self, cases: Cases, otherwise: str, indent: str | None = None) -> str:
        if not cases:
            return otherwise
        gap = " " if indent is None else f"\n{indent}        "
        conditions, values = (", ".join(column) for column in zip(*cases, strict=True))
        return f"np.select({gap.lstrip(' ')}[{conditions}],{gap}[{values}],{gap}{otherwise})"

    def program(self, body: str, layers: Sequence[dict[str, str]]) -> str:
        named = "".join(f"    {name} = {value}\n" for layer in layers for name, value in layer.items())
        imports = "import re\n\n" if "re.fullmatch(" in body else ""
        return f"{imports}{self.PREAMBLE}{named}    return {body}\n"


def _nested(parts: Sequence[str], operator: str) -> str:
    """In groups, because parsers limit the depth of one long chain."""
    if len(parts) <= 50:
        return operator.join(parts)
    return _nested([f"({operator.join(parts[i : i + 50])})" for i in range(0, len(parts), 50)], operator)
