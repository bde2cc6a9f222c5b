"""Other people's files, read in place where they are to be had."""

from pathlib import Path

import pytest

from indecision_app.tables import Ambiguous, Choices, open_table, read_scores

DATA = Path(__file__).parents[4] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the real files are not part of the repository")
HELP = {
    "exports/dcurves_df_binary.csv": Choices(label="cancer"),
    "exports/proc_asah.csv": Choices(score=("s100b",), positive="Poor"),
}


@pytest.mark.parametrize(
    ("name", "rows", "label", "positive", "answer"),
    [
        ("scored/taiwan_scored.csv", 6000, "default", "1", 0.7852),
        ("scored/covertype_scored.parquet", 116_203, "cover_type", None, 0.9727),
        ("scored/compas_two_year.csv.gz", 7214, "two_year_recid", "1", 0.7022),
        ("exports/pycaret_predictions.csv", 69, "PCR", "1", 0.8162),
        ("exports/mljar_income.csv", 6512, "target", "1", 0.9312),
        ("exports/mljar_iris.csv", 27, "target", None, 1),
        ("exports/caret_hpc_cv.csv", 3467, "obs", None, 0.7087),
        ("exports/dcurves_df_binary.csv", 750, "cancer", "TRUE", 0.8606),
        ("exports/tidymodels_segment.csv", 1010, "Class", "good", 0.8730),
        ("exports/tidymodels_species.csv", 110, "Species", None, 0.7727),
        ("exports/h2o_style_churn.csv", 2145, "Churn", "Yes", 0.8473),
        ("exports/proc_asah.csv", 113, "outcome", "Poor", 0.7314),
        ("exports/rocr_simple_csv2.csv", 200, "labels", "1", 0.8342),
        ("exports/rocr_simple_table.tsv", 200, "labels", "1", 0.8342),
        ("exports/cleanlab_cifar10.csv", 10_000, "label", None, 0.9294),
    ],
)
def test_listed_answer(name, rows, label, positive, answer):
    table = open_table(DATA / name, name)
    if name in HELP:
        with pytest.raises(Ambiguous):
            read_scores(table)
    reading = read_scores(table, HELP.get(name, Choices()))
    assert (reading.sample.total, reading.layout.label) == (rows, label)
    assert positive in (None, reading.layout.classes[1])
    assert (reading.sample.auc if positive else reading.sample.accuracy) == pytest.approx(answer, abs=5e-5)
