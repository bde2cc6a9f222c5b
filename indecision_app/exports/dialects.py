"""SQL for one engine each. sqlglot spells names, text, casts and functions; here is what it cannot know or gets wrong.

Each operation is translated once, as a template, and then filled in. Translating a whole formula would take minutes
where it has millions of characters.
"""

import math
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache

lazy import sqlglot
lazy from sqlglot import exp
lazy from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from indecision_core.tolerances import FAR

from .languages import Cases, Sql
from .reserved_words import POSTGRES_WORDS, SNOWFLAKE_WORDS

NUMERAL = "^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})? *$"
ELEMENT = re.compile(r"(.+)\[(0|[1-9][0-9]{0,2})\]", re.DOTALL)  # how the reader names an element of a vector


@cache
def _translated(template: str, dialect: str) -> str:
    return sqlglot.transpile(template, write=dialect, unsupported_level=sqlglot.ErrorLevel.RAISE)[0]


class Dialect(Sql):
    """What the engines share. `name` is sqlglot's for the dialect, and ours."""

    name: str

    def spelled(self, template: str, *parts: str) -> str:
        """The template in this dialect, with the parts in place of _0, _1 and so on."""
        return re.sub(r"\b_(\d+)\b", lambda place: parts[int(place[1])], _translated(template, self.name))

    def quoted(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.name)

    def text(self, value: str) -> str:
        return exp.Literal.string(value).sql(self.name)

    def call(self, function: str, *arguments: str) -> str:
        places = [f"_{k}" for k in range(len(arguments))]
        return self.spelled(super().call(function, *places), *arguments)

    def as_text(self, cell: str) -> str:
        return self.spelled("CAST(_0 AS TEXT)", cell)

    def as_double(self, value: str) -> str:
        return self.spelled("CAST(_0 AS DOUBLE)", value)

    def as_number(self, cell: str) -> str:
        """An optimiser may cast a cell before the CASE that guards it, so the cast must not raise."""
        return self.spelled("TRY_CAST(_0 AS DOUBLE)", cell)

    def exact(self, text: str) -> str:
        """Text that compares character for character, whatever the column's collation."""
        return text

    def is_numeral(self, text: str) -> str:
        return self.spelled("REGEXP_LIKE(_0, _1)", text, self.text(NUMERAL))

    def parsed(self, cell: str, words: Cases = (), stored: str | None = None) -> str:
        """A number that is stored as one never goes through text, which may keep as few as six of its digits."""
        cells = dict.fromkeys([stored or cell, cell])
        numbers = [(self.is_numeral(self.as_text(each)), self.as_number(each)) for each in cells]
        return self.choose([*numbers, *words], self.nothing)

    def clipped(self, value: str, low: float, high: float) -> str:
        return self.call("least", self.call("greatest", value, self.number(low)), self.number(high))

    def among(self, text: str, spellings: Iterable[str]) -> str:
        return super().among(self.exact(text), spellings)

    def has(self, text: str, part: str) -> str:
        return self.spelled("STR_POSITION(_0, _1) > 0", self.exact(text), self.text(part))

    def same(self, one: str, other: str) -> str:
        return super().same(self.exact(one), other)


class Folding(Dialect):
    """An engine that changes the case of a name created without quotes, and then tells cases apart."""

    unquoted: str  # the pattern of a name that needs no quotes, unless it is reserved
    reserved: frozenset[str]

    def column(self, name: str) -> str:
        if re.fullmatch(self.unquoted, name) and name.lower() not in self.reserved:
            name = normalize_identifiers(exp.to_identifier(name, quoted=False), dialect=self.name).name
        return self.quoted(name)


class Postgres(Folding):
    name, title, suffix = "postgres", "PostgreSQL", "postgres.sql"
    unquoted, reserved = r"(?![0-9$])[\w$]+", POSTGRES_WORDS

    def text(self, value: str) -> str:
        """Whether a backslash escapes is a setting of the server, except after an E."""
        return "E" + super().text(value.replace("\\", "\\\\")) if "\\" in value else super().text(value)

    def as_number(self, cell: str) -> str:
        return self.as_double(cell)

    def exact(self, text: str) -> str:
        return f'({text} COLLATE "C")'

    def is_numeral(self, text: str) -> str:
        """Casting one that no double can hold, such as 1e-400, would stop the query."""
        fits = f"COALESCE(NULLIF(ABS(CAST({text} AS NUMERIC)), 0), 1) BETWEEN 3e-324 AND {sys.float_info.max}"
        return self.choose([(super().is_numeral(self.exact(text)), fits)], "FALSE")


class MySql(Dialect):
    name, title, suffix = "mysql", "MySQL or MariaDB", "mysql.sql"
    names_values = False  # in MariaDB, a subquery in FROM cannot read the row around it

    def text(self, value: str) -> str:
        """Whether a backslash escapes is a setting of the server, so text that needs one is written as bytes."""
        written = super().text(value)
        return f"CONVERT(X'{value.encode().hex()}' USING utf8mb4)" if "\\" in written else written

    def as_number(self, cell: str) -> str:
        return self.as_double(cell)

    def as_extended(self, cell: str) -> str:
        return f"IF(LOWER({cell}) LIKE '%i%', IF({cell} LIKE '%-%', -1e300, 1e300), {cell} + 0e0)"

    def exact(self, text: str) -> str:
        return f"CAST({text} AS BINARY)"

    def is_numeral(self, text: str) -> str:
        """sqlglot writes REGEXP_LIKE, which MariaDB lacks."""
        return f"{text} REGEXP {self.text(NUMERAL)}"

    def stripped(self, text: str, marks: str) -> str:
        """sqlglot writes TRIM, which here takes off a whole string and not any of its characters."""
        return self.call("regexp_replace", text, self.text(f"^[{marks}]+|[{marks}]+$"), "''")


class Spark(Dialect):
    """Spark replaces ${name} with a setting before it parses, even within quotes."""

    name, title, suffix = "spark", "Spark or Databricks", "spark.sql"

    def text(self, value: str) -> str:
        return super().text(value).replace("${", "$\\{")

    def quoted(self, name: str) -> str:
        written = super().quoted(name)
        return f"IDENTIFIER({self.text(written)})" if "${" in name else written

    def column(self, name: str) -> str:
        """SQL cannot index an ML vector, or call vector_to_array. But a dense one prints as JSON, with every digit."""
        if not (element := ELEMENT.fullmatch(name)):
            return self.quoted(name)
        return f"GET(FROM_JSON({self.as_text(self.quoted(element[1]))}, 'ARRAY<DOUBLE>'), {element[2]})"

    def as_extended(self, cell: str) -> str:
        return self.clipped(self.as_number(cell), -FAR, FAR)

    def value_name(self, layer: int, place: int) -> str:
        return f"ELEMENT_AT(values_{layer}, {place + 1})"

    def where(self, body: str, layers: Sequence[dict[str, str]]) -> str:
        """Each layer is the argument of a function, which unlike a subquery may stand anywhere."""
        for depth, layer in reversed(list(enumerate(layers))):
            body = f"ELEMENT_AT(TRANSFORM(ARRAY(ARRAY({', '.join(layer.values())})), values_{depth} -> {body}), 1)"
        return body


class BigQuery(Dialect):
    name, title, suffix = "bigquery", "BigQuery", "bigquery.sql"
    fence = ""
    as_extended = Spark.as_extended

    def column(self, name: str) -> str:
        element = ELEMENT.fullmatch(name)
        return f"{self._path(element[1])}[SAFE_OFFSET({element[2]})]" if element else self._path(name)

    def _path(self, name: str) -> str:
        """No column here can have a point in its name, so scores.spam is a field of the struct scores."""
        fields = name.split(".")
        return ".".join(map(self.quoted, fields)) if all(fields) else self.quoted(name)

    def as_text(self, cell: str) -> str:
        return f"COLLATE({super().as_text(cell)}, '')"


class Snowflake(Folding):
    name, title, suffix = "snowflake", "Snowflake", "snowflake.sql"
    unquoted, reserved = r"[A-Za-z_][A-Za-z0-9_$]*", SNOWFLAKE_WORDS
    names_values = False  # it takes few kinds of subquery that read the row around them

    def number(self, value: float) -> str:
        """A bare numeral is a decimal of at most 37 places, even with an exponent."""
        return self.as_double(f"'{float(value)!r}'")

    def as_text(self, cell: str) -> str:
        return f"COLLATE({super().as_text(cell)}, '')"

    def as_number(self, cell: str) -> str:
        """TRY_CAST takes only text, and as text a float keeps ten digits. So it only says whether the cast is safe."""
        safe = f"TRY_CAST({super().as_text(cell)} AS DOUBLE) IS NOT NULL"
        return self.as_double(self.choose([(safe, cell)], self.nothing))


class TSql(Dialect):
    """SQL Server 2022 has LEAST and GREATEST, which keep every rule within the ten levels that CASE may nest."""

    name, title, suffix = "tsql", "SQL Server", "tsql.sql"
    fence = ""
    MOST_ARGUMENTS = 254

    def number(self, value: float) -> str:
        """A float too small to be normal is read as 0, which would put 0 on the wrong side of it."""
        least = sys.float_info.min
        return super().number(math.copysign(least, value) if 0 < abs(value) < least else value)

    def text(self, value: str) -> str:
        """Without N, letters outside the code page are lost. A backslash hides a line break, and sqlcmd reads $(x)."""
        parts = re.split(r"([\x00-\x1f]|\$(?=\())", value)
        written = [f"NCHAR({ord(part)})" if k % 2 else "N" + Dialect.text(self, part) for k, part in enumerate(parts)]
        return f"CONCAT({', '.join(written)})" if len(parts) > 1 else written[0]

    def call(self, function: str, *arguments: str) -> str:
        if len(arguments) > (most := self.MOST_ARGUMENTS):  # only LEAST and GREATEST have so many
            arguments = (*arguments[: most - 1], self.call(function, *arguments[most - 1 :]))
        return super().call(function, *arguments)

    def as_text(self, cell: str) -> str:
        return self.spelled("CAST(_0 AS NVARCHAR(MAX))", cell)

    def exact(self, text: str) -> str:
        return f"{text} COLLATE Latin1_General_100_BIN2"

    def is_numeral(self, text: str) -> str:
        """There are no patterns, and TRY_CAST alone takes empty text for 0."""
        only_marks = f"{self.stripped(self.exact(text), ' +-.eE0123456789')} = ''"
        return self.every([only_marks, f"{self.stripped(text, ' +-.eE')} <> ''", f"{self.as_number(text)} IS NOT NULL"])


DIALECTS = {each.name: each for each in (Postgres(), MySql(), Spark(), BigQuery(), Snowflake(), TSql())}
