"""What sets one engine apart from another: quoting, the case of names, collations, number types and limits."""

import re
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import sqlglot
from sqlglot import exp

import indecision_core as ic
from indecision_app.cli import main
from indecision_app.exports import LANGUAGES, SQL_DIALECTS, to_code, to_sql
from indecision_app.exports.reserved_words import POSTGRES_WORDS
from indecision_app.tables.layout import WRITTEN
from indecision_core.rules.curves import Isotonic
from tests.app.exporting import LAYOUTS, NAMES, applied, assert_all_decide, binary, typed_scores, with_neighbours

TEXTS = [
    *("O'Brien", "x' OR '1'='1", "back\\slash", "ends\\", "\\'", 'a"b', "a`b", "a]b", "-- /* #", "100% _0 _1"),
    *("${spark.master}", "$(HOME)", "$$ :x ? @y", "two\nlines", "a\\\nb", "bell\a\t\v\f\r\x1a", "Größe 判定 😀"),
]
COLUMNS = ["it's", 'a"b', "a`b", "a]b[", "ends\\", "${spark.master}", "x -- y", "_0", "a.b", "Größe 判定", "select"]


def named(engines, name):
    (engine,) = (engine for engine in engines if engine.name == name)
    return engine


def assert_decides(engine, dialect, saved, expected):
    assert engine.select(to_sql(saved, dialect)) == expected, engine.name


@pytest.fixture
def plain(made, tmp_path):
    """A rule on a CSV whose score has this heading, its rows, and their decisions."""

    def make(heading="p", *flags):
        rows, _, p = binary(300)
        rows = rows.assign(**{heading: p.round(4)})
        rows.to_csv(path := tmp_path / "rows.csv", index=False)
        flags = flags or ["--gamma=0.3"]
        saved = made(path, "--label=y", "--score", heading, "--scale=probability", "--positive", NAMES[1], *flags)
        return saved, rows, applied(saved, path)

    return make


def test_the_command_offers_every_language(plain, tmp_path, capsys):
    saved, *_ = plain()
    for language in LANGUAGES:
        assert main(["export", str(tmp_path / "rule.json"), "--as", language]) == 0
        assert capsys.readouterr().out.strip() == to_code(saved, language).strip()
    assert len({to_code(saved, language) for language in LANGUAGES}) == len(LANGUAGES) == 8
    assert len({language.suffix for language in LANGUAGES.values()}) == 8
    assert to_sql(saved, "sql") == to_sql(saved, "standard") == to_sql(saved)


@pytest.mark.parametrize("dialect", ["oracle", "numpy", "", None])
def test_another_dialect_is_refused_with_the_list(plain, dialect):
    with pytest.raises(ValueError, match="standard, sql, postgres, mysql, spark, bigquery, snowflake, tsql"):
        to_sql(plain()[0], dialect)


def test_the_default_form_does_not_load_the_library(plain, tmp_path):
    plain()
    script = "import sys; from indecision_app.cli import main; sys.exit(main(sys.argv[1:]) or 'sqlglot' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, "export", tmp_path / "rule.json"], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("layout", "target"),
    [
        ("logit reversed", "--delta 0.12"),
        ("percent", "--costs 0,3;1,0 --amount loan --abstain-cost 1 --recalibrate logistic"),
        ("predicted", "--costs 0,3;1,0 --amount loan"),
        ("4 logit", "--gamma 0.3"),
        ("4 probability", "--delta 0.08 --no-guarantee --each-class"),
    ],
)
def test_translated_back_they_decide_as_the_library_does(made, stand_ins, tmp_path, layout, target):
    rows, flags = LAYOUTS[layout]
    rows.to_parquet(path := tmp_path / "rows.parquet")
    saved = made(path, "--label=y", *flags, *target.split())
    (rows := with_neighbours(rows.head(300), saved)).to_parquet(path)
    assert_all_decide(stand_ins, saved, rows, applied(saved, path))


@pytest.mark.parametrize("kind", ["thousands", "infinite", "censored"])
def test_translated_back_they_read_text(made, stand_ins, tmp_path, kind):
    cells, flags = next(case[1:] for case in typed_scores() if case[0] == kind)
    (rows := binary(600)[0].assign(x=cells)).to_csv(path := tmp_path / "rows.csv", index=False)
    saved = made(path, "--label=y", "--score=x", "--positive", NAMES[1], *flags, "--alpha=0.1", "--beta=0.1")
    assert_all_decide(stand_ins, saved, rows.astype(str), applied(saved, path))


def test_any_text_stays_text(all_dialects):
    for engine in all_dialects:
        engine.load(pd.DataFrame({"k": range(len(TEXTS))}))
        for say in map(SQL_DIALECTS.get, engine.dialects):
            cases = [(f"k = {k}", say.text(text)) for k, text in enumerate(TEXTS)]
            assert engine.select(say.choose(cases, "NULL")) == TEXTS, engine.name


@pytest.mark.parametrize(
    ("name", "dialect", "change", "back"),
    [
        ("PostgreSQL", "postgres", "standard_conforming_strings = off", "standard_conforming_strings = on"),
        ("MariaDB", "mysql", "sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES'", "sql_mode = DEFAULT"),
    ],
)
def test_text_stays_text_under_the_other_setting_for_backslashes(engines, name, dialect, change, back):
    engine = named(engines, name)
    engine.run(f"SET {change}")
    try:
        assert engine.run(f"SELECT {', '.join(map(SQL_DIALECTS[dialect].text, TEXTS))}") == [tuple(TEXTS)]
    finally:
        engine.run(f"SET {back}")


def test_what_is_replaced_before_parsing_is_never_written():
    spark, tsql = SQL_DIALECTS["spark"], SQL_DIALECTS["tsql"]
    assert "${" not in spark.text("${a}") + spark.column("${a}") + spark.column("${a}[1]")
    assert tsql.text("$(a)\\\nGO") == r"CONCAT(N'', NCHAR(36), N'(a)\', NCHAR(10), N'GO')"


def test_any_column_name_stays_a_name(all_dialects):
    for engine in all_dialects:
        # BigQuery has no point in a column's name, and sqlglot cannot read Spark's IDENTIFIER back.
        lacks = {"bigquery on DuckDB": ".", "spark on DuckDB": "${"}.get(engine.name)
        names = [name for name in COLUMNS if not (lacks and lacks in name)]
        engine.load(pd.DataFrame({name: [2**k] for k, name in enumerate(names)}))
        for say in map(SQL_DIALECTS.get, engine.dialects):
            assert engine.select(" + ".join(map(say.column, names))) == [2 ** len(names) - 1], engine.name


@pytest.mark.parametrize("heading", ["Score", "P_Fraud$1", "ÄRGER"])
def test_columns_created_without_quotes(plain, engines, heading):
    saved, rows, expected = plain(heading)
    for engine in engines:
        if engine.name in ("PostgreSQL", "MariaDB", "MySQL", "SQLite"):
            engine.load(rows.rename(columns={heading: "p"}))
            engine.run(f"CREATE TABLE t (place integer, {heading} double precision)")
            engine.run("INSERT INTO t SELECT row_order, p FROM scored")
            decided = engine.run(f"SELECT {to_sql(saved, engine.dialects[-1])} FROM t ORDER BY place")
            engine.run("DROP TABLE t")
            assert [decision for (decision,) in decided] == expected, engine.name


@pytest.mark.parametrize(("heading", "dialect"), [("Score", "sql"), ("My Score", "postgres"), ("Order", "postgres")])
def test_columns_created_in_quotes(plain, engines, heading, dialect):
    saved, rows, expected = plain(heading)
    (postgres := named(engines, "PostgreSQL")).load(rows)
    assert_decides(postgres, dialect, saved, expected)


def test_columns_that_differ_only_by_case_stay_apart(made, engines, tmp_path):
    rows, _, p = binary(300)
    (rows := rows.assign(P=p, p=rows.pop("loan"))).to_parquet(path := tmp_path / "rows.parquet")
    saved = made(path, "--label=y", "--score=P", "--positive", NAMES[1], "--costs=0,3;1,0", "--amount=p")
    (postgres := named(engines, "PostgreSQL")).load(rows)
    assert_decides(postgres, "postgres", saved, applied(saved, path))


def test_the_reserved_words_are_those_of_postgres(engines):
    words = named(engines, "PostgreSQL").run("SELECT word FROM pg_get_keywords() WHERE catcode IN ('R', 'T')")
    assert {word for (word,) in words} ^ POSTGRES_WORDS <= {"system_user"}  # reserved from version 16


def test_snowflake_gets_capitals_and_doubles(plain):
    snowflake = SQL_DIALECTS["snowflake"]
    assert list(map(snowflake.column, ["Score", "my score", "group"])) == ['"SCORE"', '"my score"', '"group"']
    tree = sqlglot.parse_one(to_sql(plain("p", "--costs=0,3;1,0", "--amount=loan")[0], "snowflake"), "snowflake")
    assert not any(literal.is_number for literal in tree.find_all(exp.Literal))


@pytest.mark.parametrize("flags", ["--gamma=0.3", "--costs=0,3;1,0 --amount=loan --abstain-cost=1"])
def test_decimal_columns(plain, all_dialects, tmp_path, flags):
    saved, rows, expected = plain("p", *flags.split())
    rows = rows.assign(**{name: [Decimal(f"{x:.4f}") for x in rows[name]] for name in ("p", "loan")})
    rows.to_parquet(path := tmp_path / "decimals.parquet")
    assert applied(saved, path) == expected
    assert_all_decide([engine for engine in all_dialects if engine.name != "SQLite"], saved, rows, expected)


def test_whole_numbers_are_not_divided_as_such(made, all_dialects, tmp_path):
    rows, _, p = binary(300)
    rows = rows.assign(pct=(100 * p).astype(int), loan=rows.loan.astype(int))
    rows.to_parquet(path := tmp_path / "rows.parquet")
    saved = made(path, "--label=y", "--score=pct", "--positive", NAMES[1], "--costs=0,3;1,0", "--amount=loan")
    assert_all_decide(all_dialects, saved, rows, applied(saved, path))


def test_constants_are_multiplied_as_floats(plain, all_dialects, tmp_path):
    saved, rows, _ = plain()
    # At 0.1 the classes cost 0.1 × 63 and 0.9 × 7: a tie in decimals, but not in floats.
    saved = replace(saved, rule=ic.CostRule(((0.0, 7.0), (63.0, 0.0)), curves=(Isotonic((0.5,), (0.0, 0.1)),)))
    assert_all_decide(all_dialects, saved, rows, applied(saved, tmp_path / "rows.csv"))


def test_text_that_only_looks_like_a_number_goes_to_review(plain, all_dialects):
    saved, *_ = plain()
    cells = ["2024-01-31", "1.2.3", "1e", "e5", "--1", "1 2", "", " ", "-", ".", "0x0", "1d", "1e999", "1e99999999999"]
    for engine in all_dialects:
        if (dialect := engine.dialects[-1]) != "standard":
            engine.load(pd.DataFrame({"p": [*cells, " 1. ", "1e-320"]}))
            assert_decides(engine, dialect, saved, ["undecided"] * len(cells) + [NAMES[1], NAMES[0]])


def test_stored_numbers_keep_their_digits_where_the_file_had_text(plain, engines, tmp_path):
    saved, rows, _ = plain()
    saved = replace(saved, layout=replace(saved.layout, written=("decimal comma",)))
    steps = np.float32(saved.rule.upper) + np.arange(-5, 6, dtype=np.float32) * np.float32(6e-8)
    (rows := pd.DataFrame({"p": steps})).astype(float).to_parquet(path := tmp_path / "steps.parquet")
    (mariadb := named(engines, "MariaDB")).load(rows)  # it prints six digits of a FLOAT
    assert_decides(mariadb, "mysql", saved, applied(saved, path))


@pytest.mark.parametrize("groups", [("a", "A"), ("resume", "résumé")])
def test_collations_do_not_merge_groups(made, all_dialects, tmp_path, groups):
    rows, _, p = binary(400)
    rows = rows.assign(p=p ** np.resize([1, 3], 400), site=np.resize(["x", "y"], 400))
    rows.to_parquet(path := tmp_path / "rows.parquet")
    saved = made(path, "--label=y", "--score=p", "--positive", NAMES[1], "--gamma=0.3", "--each-group=site")
    saved = replace(saved, rule=replace(saved.rule, groups=groups), layout=replace(saved.layout, groups=groups))
    (rows := rows.assign(site=np.resize([*groups, "rèsume"], 400))).to_parquet(path)
    assert_all_decide(all_dialects, saved, rows, applied(saved, path))


def test_sql_server_takes_the_deepest_rule(made, tmp_path):
    rows, flags = LAYOUTS["predicted"]
    rows.to_parquet(path := tmp_path / "rows.parquet")
    saved = made(path, "--label=y", *flags, "--costs=0,3;1,0", "--amount=loan")
    curve = Isotonic((0.5,), (0.1, 0.9))
    layout = replace(saved.layout, written=WRITTEN)
    sql = to_sql(replace(saved, rule=replace(saved.rule, curves=(curve,)), layout=layout), "tsql")
    assert 5 < np.cumsum([1 if word == "CASE" else -1 for word in re.findall(r"\b(CASE|END)\b", sql)]).max() <= 10


def test_sql_server_takes_many_classes_and_tiny_thresholds():
    tsql = SQL_DIALECTS["tsql"]
    tree = sqlglot.parse_one(tsql.call("least", *(f"c{k}" for k in range(1000))), "tsql")
    assert max(1 + len(least.expressions) for least in tree.find_all(exp.Least)) == 254
    assert len(set(tree.find_all(exp.Column))) == 1000
    assert [float(tsql.number(x)) for x in (5e-324, -5e-324, 0)] == [sys.float_info.min, -sys.float_info.min, 0]


def test_snowflake_keeps_the_case_of_names_that_need_quotes():
    snowflake = SQL_DIALECTS["snowflake"]
    for name in ("constraint", "localtime", "case", "when", "true", "try_cast", "window"):
        assert snowflake.column(name) == f'"{name}"'
    assert list(map(snowflake.column, ["account", "left"])) == ['"ACCOUNT"', '"LEFT"']


def test_bigquery_reads_a_field_of_a_struct(plain, stand_ins):
    saved, rows, expected = plain("scores.spam")
    bigquery = named(stand_ins, "bigquery on DuckDB")
    bigquery.load(pd.DataFrame({"scores": [{"ham": 1 - p, "spam": p} for p in rows["scores.spam"]]}))
    assert_decides(bigquery, "bigquery", saved, expected)
    assert SQL_DIALECTS["bigquery"].column("model.scores[1]") == "`model`.`scores`[SAFE_OFFSET(1)]"


def test_bigquery_reads_an_element_of_an_array(plain, stand_ins):
    saved, rows, expected = plain("probability[1]")
    bigquery = named(stand_ins, "bigquery on DuckDB")
    bigquery.load(pd.DataFrame({"probability": [[1 - p, p] for p in rows["probability[1]"]]}))
    assert_decides(bigquery, "bigquery", saved, expected)
