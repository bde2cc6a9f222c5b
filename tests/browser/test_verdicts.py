"""On the pages, a failure is never hidden, and no setting is lost or changed by accident."""

import json

import numpy as np
import pandas as pd

from scripts.driving import choose, download, go, main_text, settle, unfold, upload


def rule(page):
    return json.loads(download(page, "Download the rule").read_text())


def test_each_file_keeps_its_verdict_and_the_worst_leads(visit, write_scores, tmp_path):
    first, decayed, sound, empty = (tmp_path / f"{name}.csv" for name in ("first", "decayed", "sound", "empty"))
    write_scores(first)
    write_scores(sound, 40_000, seed=1)
    write_scores(decayed, 6000, seed=3)
    rows = pd.read_csv(decayed).assign(when=[f"2026-{1 + k // 500:02}-03" for k in range(6000)])
    rows.loc[4000:, "actual"] = rows.actual[4000:].to_numpy()[::-1]
    rows.to_csv(decayed, index=False)
    empty.write_text("\n")
    upload(page := visit("your_data"), first)
    go(page, "Sign off")
    unfold(page)
    upload(page, decayed, -1)
    choose(page, "Watch it over time, by", "when")
    upload(page, sound, -1)
    upload(page, empty, -1)
    banner = page.locator(".ind-verdict")
    assert banner.inner_text().startswith("decayed.csv: Alarm") and "The rule holds on this file" in main_text(page)
    assert banner.bounding_box()["y"] < page.locator("[data-chart=flow]").bounding_box()["y"]
    (report := tmp_path / "report.html").write_bytes(download(page, "Download the report").read_bytes())
    offline = visit(report.as_uri(), settle=False)
    assert "Alarm" in offline.locator(".ind-verdict").inner_text()
    assert (
        offline.locator(".ind-verdict").bounding_box()["y"] < 150
        and "signed off" not in offline.text_content(".ind-stamp").lower()
    )


def test_a_renamed_truth_is_a_question(visit, write_scores, tmp_path):
    write_scores(first := tmp_path / "first.csv")
    write_scores(later := tmp_path / "later.csv", 40_000, seed=1, headings=("confirmed_result", "score", "site"))
    upload(page := visit("your_data"), first)
    go(page, "Sign off")
    unfold(page)
    upload(page, later, -1)
    assert "later.csv cannot be used yet" in main_text(page)
    page.get_by_role("combobox", name="Your answer").scroll_into_view_if_needed()
    settle(page).get_by_role("combobox", name="Your answer").click()
    page.get_by_role("option", name="confirmed_result").click()
    assert "later.csv: The rule holds" in settle(page).locator(".ind-verdict").inner_text()


def test_settings_stay_when_a_corrected_file_is_uploaded(visit, write_scores, tmp_path):
    write_scores(first := tmp_path / "first.csv", 6000)
    write_scores(corrected := tmp_path / "corrected.csv", 6000, seed=1)
    upload(page := visit("your_data?v=2&delta=0.1"), first)
    go(page, "Error target")
    page.get_by_role("button", name="Options").click()
    page.get_by_label("Real share of positives (%)").fill("30")
    page.keyboard.press("Enter")
    choose(settle(page), "Hold it within each value of", "site")
    page.keyboard.press("Escape")
    go(page, "Your data")
    upload(page, corrected)
    go(page, "Error target")
    saved = rule(page)
    assert (saved["data"]["name"], saved["promise"]["prevalence"], saved["layout"]["group"]) == (
        "corrected.csv",
        0.3,
        "site",
    )


def test_adopting_a_compared_score_shares_the_confidence(visit, write_scores, tmp_path):
    write_scores(path := tmp_path / "scores.csv")
    rows = pd.read_csv(path)
    noisy = (rows.score + np.random.default_rng(1).normal(0, 0.1, len(rows))).clip(0, 1)
    rows.assign(newer=rows.score, score=noisy).to_csv(path, index=False)
    upload(page := visit("your_data?v=2&delta=0.1"), path)
    if "Your answer" in main_text(page):
        choose(page, "Score", "score")
    go(page, "Sign off")
    unfold(page)
    choose(page, "Other models' scores", "newer")
    page.keyboard.press("Escape")
    assert "best_of" not in rule(page)["promise"]
    go(page, "Your data")
    choose(page, "Score", "newer")
    go(page, "Error target")
    saved = rule(page)
    assert (saved["layout"]["score"], saved["promise"]["best_of"], saved["promise"]["confidence"]) == (
        ["newer"],
        2,
        0.95,
    )
    assert "It uses newer, the best of 2 scores" in main_text(page)


def test_a_finger_that_scrolls_over_a_chart_sets_nothing(visit):
    page = visit("error_target", viewport={"width": 390, "height": 700}, has_touch=True, is_mobile=True)
    touch, typed = page.context.new_cdp_session(page), page.locator(".ind-typed input")

    def swipe(across, down):
        chart = page.locator(".ind-stage").nth(1)
        chart.scroll_into_view_if_needed()
        box = chart.bounding_box()
        x, y = box["x"] + 0.8 * box["width"], box["y"] + box["height"] / 2
        for step in range(9):
            points = [{"x": x + across * step / 8, "y": y + down * step / 8}]
            touch.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points}
            )
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return box["y"] - settle(page).locator(".ind-stage").nth(1).bounding_box()["y"]

    assert abs(swipe(0, 120)) > 50 and typed.input_value() == "5"
    swipe(-150, 0)
    assert float(typed.input_value()) > 5
