"""A model's own output on local Spark: its vector column, and Parquet both ways. Runs under `make test-engines`."""

import pytest

from indecision_app.exports import SQL_DIALECTS, to_sql


@pytest.fixture(scope="module", params=[2, 3], ids=["2 classes", "3 classes"])
def predictions(request, spark):
    from pyspark.ml.classification import LogisticRegression
    from pyspark.ml.feature import VectorAssembler

    cases = spark.cursor.range(2000, numPartitions=3).selectExpr(
        "id",
        f"CAST(id % {request.param} AS DOUBLE) AS label",
        f"2 * (id % {request.param}) + RANDN(0) AS x",
        "CAST(id / 7 AS DECIMAL(12, 2)) AS price",
        "TIMESTAMP_SECONDS(1700000000 + id) AS seen",
    )
    cases = VectorAssembler(inputCols=["x"], outputCol="features").transform(cases)
    return LogisticRegression(maxIter=10).fit(cases).transform(cases).cache()


@pytest.fixture
def saved(predictions, made, tmp_path):
    predictions.write.parquet(str(tmp_path / "scored"))
    saved = made(tmp_path / "scored", "--label=label", "--delta=0.08")
    assert all(name.startswith("probability[") for name in saved.layout.score)
    saved.apply(tmp_path / "scored", "scored", tmp_path / "decided.parquet")
    return saved


@pytest.fixture
def decided(saved, spark, tmp_path):
    """What `apply` wrote, as Spark reads it."""
    return spark.cursor.read.parquet(str(tmp_path / "decided.parquet"))


def by_id(frame, expression):
    return dict(frame.selectExpr("id", expression).collect())


def test_spark_reads_back_what_it_wrote_with_a_decision(predictions, decided):
    assert decided.dtypes == [*predictions.dtypes, ("decision", "string")]
    assert decided.drop("decision").orderBy("id").collect() == predictions.orderBy("id").collect()


@pytest.mark.parametrize("ansi", ["true", "false"])
def test_the_vector_column_decides_as_apply_does(predictions, saved, decided, spark, ansi):
    from pyspark.ml.functions import vector_to_array

    expected, sql = by_id(decided, "decision"), to_sql(saved, "spark") + " AS decision"
    assert set(expected.values()) == {*saved.layout.classes, "undecided"}
    arrays = predictions.withColumn("probability", vector_to_array("probability"))
    spark.cursor.conf.set("spark.sql.ansi.enabled", ansi)
    try:
        for frame in (predictions, arrays, arrays.withColumn("probability", arrays.probability.cast("string"))):
            assert by_id(frame, sql) == expected
    finally:
        spark.cursor.conf.unset("spark.sql.ansi.enabled")


def test_an_element_keeps_every_digit(predictions):
    stored = {key: vector[1] for key, vector in by_id(predictions, "probability").items()}
    assert by_id(predictions, SQL_DIALECTS["spark"].column("probability[1]")) == stored


def test_a_sparse_short_or_missing_vector_is_undecided(saved, spark):
    from pyspark.ml.linalg import Vectors, VectorUDT
    from pyspark.sql.types import StructType

    vectors = [Vectors.sparse(3, {0: 0.0, 1: 1.0, 2: 0.0}), Vectors.dense([1.0]), None]
    schema = StructType().add("id", "long").add("probability", VectorUDT())
    frame = spark.cursor.createDataFrame(list(enumerate(vectors)), schema)
    assert set(by_id(frame, to_sql(saved, "spark")).values()) == {"undecided"}


def test_a_column_that_ignores_case_does_not_merge_classes(spark):
    say = SQL_DIALECTS["spark"]
    test = say.among(say.as_text("guess"), ["a"])
    found = spark.run(f"SELECT {test} FROM (SELECT col1 COLLATE UTF8_LCASE AS guess FROM VALUES ('a'), ('A'))")
    assert [same for (same,) in found] == [True, False]
