"""From a file with no labels to a rule, over several visits."""

import json

import numpy as np
import pandas as pd
from scipy import special

import indecision
from scripts.driving import download, go, main_text, settle, type_value, upload


def test_sheets_are_taken_back_in_a_fresh_browser_and_in_any_order(visit, tmp_path):
    random, pool = np.random.default_rng(0), tmp_path / "pool.csv"
    y = random.integers(0, 2, 5000)
    pd.DataFrame({"p": special.expit(2 * random.normal(2 * y) - 2)}).to_csv(pool, index=False)

    def filled(page, name):
        sheet = pd.read_csv(download(page, "Download the sheet as CSV"))
        sheet.assign(truth=y[sheet.indecision_row - 1]).sort_values("p").to_csv(tmp_path / name, index=False)
        return tmp_path / name

    page = visit("your_data")
    upload(page, pool)
    type_value(page, 700)
    assert "With 700 labels" in main_text(page) and "trusts the scores" in main_text(page)
    upload(page, filled(page, "pilot.csv"))
    main = filled(page, "main.csv")

    page = visit("your_data?v=2&delta=0.2")
    upload(page, main)
    assert "Now upload the file that it was drawn from" in main_text(page)
    upload(page, pool)
    page.get_by_role("button", name="See the rule").click()
    page.wait_for_url("**/error_target*")
    rule = json.loads(download(settle(page), "Download the rule").read_text())
    plan = indecision.plan(pool, delta=0.05, labels=700)
    while len(plan.to_label):
        plan = plan.add(y[plan.to_label.index])
    assert rule["rule"] == plan.fit().rule.to_dict()
    go(page, "Two errors")
    assert "only the surest have any" in main_text(page)


def test_a_file_of_alerts_leads_to_the_one_rate_that_it_can_promise(visit, tmp_path):
    random = np.random.default_rng(0)
    y = random.integers(0, 2, 5000)
    p = special.expit(2 * random.normal(2 * y) - 2)
    pd.DataFrame({"y": pd.Series(y, dtype="Int64").where(p >= 0.6), "p": p}).to_csv(
        tmp_path / "alerts.csv", index=False
    )
    page = visit("your_data")
    upload(page, tmp_path / "alerts.csv")
    page.get_by_role("button", name="Promise the PPV").click()
    page.wait_for_url("**/error_types*")
    rule = json.loads(download(settle(page), "Download the rule").read_text())
    assert rule["rule"] == indecision.calibrate(tmp_path / "alerts.csv", ppv=0.9).rule.to_dict()
