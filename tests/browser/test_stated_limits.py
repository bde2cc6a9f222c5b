"""Limits as people state them, set on the pages and found again in the rule that is downloaded."""

import pandas as pd

from indecision_app.exports import RuleFile
from scripts.driving import choose, download, go, main_text, settle, unfold, upload


def fill(page, label, value):
    page.get_by_label(label, exact=True).fill(value)
    page.keyboard.press("Enter")
    settle(page)


def test_predictive_values_with_every_option(visit):
    page = visit("error_types?v=1&source=credit")
    assert "Sensitivity" not in main_text(page)
    page.get_by_text("PPV, NPV…").click()
    settle(page)
    fill(page, "PPV at least, typed", "55")
    page.get_by_text("NPV", exact=True).first.click()
    settle(page)
    assert "“repays” is never decided" in main_text(page)
    page.get_by_text("Sensitivity", exact=True).first.click()
    fill(settle(page), "Sensitivity at least, typed", "80")
    page.get_by_role("button", name="Options").click()
    choose(page, "Hold it within each value of", "sex")
    fill(page, "Real share of positives (%)", "30")
    fill(page, "Reviewers are right (%)", "90")
    fill(page, "Review at most (%)", "5")
    assert "The lowest cap that goes with them" in main_text(page)
    fill(page, "Review at most (%)", "80")
    page.keyboard.press("Escape")
    saved = RuleFile.load(download(page, "Download the rule"))
    assert saved.promise.stated == {"ppv": 0.55, "sensitivity": 0.8, "max_gamma": 0.8}
    assert (saved.rule.groups, saved.target.prevalence, saved.target.reviewer_accuracy) == (
        ("female", "male"),
        0.3,
        0.9,
    )
    assert RuleFile.load(download(visit(page.url), "Download the rule")) == saved
    go(page, "Sign off")
    unfold(page)
    assert "The rule for each group" in main_text(page) and "the whole system makes" in main_text(page)


def test_the_preset_for_answers(visit):
    page = visit("learn")
    page.locator(".st-key-open_answers button").click()
    assert "are escalated" in main_text(settle(page))
    go(page, "Sign off")
    unfold(page)
    choose(page, "Other models' scores", "entropy")
    assert "entropy has the least need of review" in main_text(page)
    go(page, "Costs")
    assert "only one kind of mistake" in main_text(page)


def test_the_unit_is_asked_for_where_the_promise_would_be(visit, write_scores, tmp_path):
    write_scores(path := tmp_path / "visits.csv", n=1500)
    pd.concat([pd.read_csv(path).rename_axis("patient_id")] * 2).to_csv(path)
    page = visit("your_data")
    upload(page, path)
    go(page, "Error target")
    assert "Promised" not in main_text(page)
    choose(page, "Your answer", 'rows with the same "patient_id" belong together')
    assert "promised for one row of each patient_id" in main_text(page)


def test_watching_over_time_asks_day_or_month_and_goes_into_the_report(visit, write_scores, tmp_path):
    write_scores(path := tmp_path / "later.csv", n=6000, seed=3)
    rows = pd.read_csv(path).assign(when=[f"03/{1 + k // 500:02}/2026" for k in range(6000)])
    rows.loc[4000:, "actual"] = rows.actual[4000:].to_numpy()[::-1]
    rows.to_csv(path, index=False)
    write_scores(first := tmp_path / "first.csv")
    upload(page := visit("your_data"), first)
    go(page, "Sign off")
    unfold(page)
    upload(page, path, which=-1)
    choose(page, "Watch it over time, by", "when")
    choose(page, "Your answer", "the day comes first: 2026-01-03")
    choose(page, "Every", "month")
    assert "first seen in the month from 2026-09-01" in main_text(page)
    assert "2026-09-01 (alarm)" in download(page, "Download the report").read_text()
