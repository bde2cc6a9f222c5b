"""Rule files and links that users have stored must keep opening. Never regenerate the fixtures; add to them."""

import json
from dataclasses import fields
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indecision_app.exports import RuleFile, to_sql
from indecision_app.exports.rule_file import _checksum
from indecision_app.study.families import MixtureSpec
from indecision_app.study.presets import PRESETS
from indecision_app.study.scenario import KINDS, Scenario
from indecision_app.tables import InputError

STORED = Path(__file__).parent / "stored"
fuzz = settings(max_examples=300, derandomize=True, deadline=None)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@pytest.mark.parametrize(
    ("name", "scores", "amounts", "decisions"),
    [
        ("band", [0.1, 0.5, 0.9], None, [0, -1, 1]),
        ("confidence", np.array([[0.95] + [0.05 / 9] * 9, [0.1] * 10]), None, [0, -1]),
        ("cost", [0.02, 0.3, 0.9], [10_000, 300_000, 300_000], [0, -1, 1]),
    ],
)
def test_version_1_rule_files_open_whole(name, scores, amounts, decisions):
    text = (STORED / f"{name}.v1.json").read_text()
    saved = RuleFile.loads(text)
    assert saved.rule.decide(scores, amounts=amounts).tolist() == decisions
    assert json.loads(saved.dumps()) == json.loads(text)


def test_a_rule_for_each_group_opens_whole():
    text = (STORED / "groups.v2.json").read_text()
    saved = RuleFile.loads(text)
    assert saved.rule.decide([0.01, 0.99, 0.99], groups=["male", "female", "new"]).tolist() == [0, 1, -1]
    assert (saved.promise.stated["max_gamma"], saved.promise.conditions["prevalence"]) == (0.8, 0.3)
    assert json.loads(saved.dumps()) == json.loads(text)


def test_reformatting_is_harmless_but_damage_is_refused():
    text = (STORED / "band.v1.json").read_text()
    assert RuleFile.loads(
        json.dumps(json.loads(text), sort_keys=True).replace("1.0", "1").encode("utf-16")
    ) == RuleFile.loads(text)
    for damaged, cause in [
        (text[:200], "not valid JSON"),
        (text.replace('"version": 1', '"version": 4'), "version 4"),
        (text.replace('"delta": 0.05', '"delta": 0.01'), "changed after it was written"),
        ("[" * 100_000, "not valid JSON"),
        ("{}", "not a rule file"),
    ]:
        with pytest.raises(InputError, match=cause):
            RuleFile.loads(damaged)


@fuzz
@given(st.sampled_from(["band", "confidence", "cost"]), st.data(), JSON)
def test_any_value_anywhere_in_a_rule_file_is_refused_or_usable(name, data, value):
    content = json.loads((STORED / f"{name}.v1.json").read_text())
    del content["checksum"]
    holder, key = content, data.draw(st.sampled_from(list(content)))
    while isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 5)):
        holder = holder[key]
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = value
    try:
        content["checksum"] = _checksum(content)  # as if another program had written it
    except ValueError:
        content["checksum"] = ""
    try:
        saved = RuleFile.loads(json.dumps(content))
        assert to_sql(saved).startswith("CASE")
        assert all(rate is None or np.isfinite(rate) for rate in saved.observed.values())
    except InputError as error:
        assert "rule" in str(error)


def test_version_1_links_keep_their_meaning():
    defaults = json.loads((STORED / "link-defaults.v1.json").read_text())
    assert (
        Scenario.from_query(defaults) == Scenario.from_query({"v": "1"}) == (Scenario(recalibrate="none", draws=1), [])
    )
    link = {"v": "1", "mixture": "student~0.7_0.3~0_2~1_1.5~4", "costs": "0~1~5~0", "review": "no"}
    mixture = MixtureSpec("student", (0.7, 0.3), (0, 2), (1, 1.5), 4)
    assert Scenario.from_query(link)[0] == Scenario(
        mixture=mixture, costs=(0, 1, 5, 0), review=False, recalibrate="none", draws=1
    )
    assert "version 3" in Scenario.from_query({"v": "3", "delta": "0.1"})[1][0]


@pytest.mark.parametrize("name", PRESETS)
def test_presets_survive_a_link(name):
    assert Scenario.from_query(PRESETS[name].scenario.to_query()) == (PRESETS[name].scenario, [])


@fuzz
@given(
    st.sampled_from([field.name for field in fields(Scenario)]),
    st.text(max_size=8) | st.text("0123456789.-e~_naif", max_size=12),
)
def test_any_link_value_is_used_or_named(name, text):
    scenario, ignored = Scenario.from_query({name: text})
    if ignored:
        assert scenario == Scenario() and ignored[0].startswith(name)
    else:
        assert getattr(scenario, name) == KINDS[name].read(text)
        assert Scenario.from_query(scenario.to_query()) == (scenario, [])


@pytest.mark.parametrize("name", ["thousands", "logits"])
def test_version_1_rules_decide_their_own_files_as_they_did(name, tmp_path):
    """The first read 6.895 as 6895, and the second has thresholds that sit on rows."""
    rows = STORED / f"{name}.v1.csv"
    RuleFile.load(rows.with_suffix(".json")).apply(rows, rows.name, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == rows.with_suffix(".decided.csv").read_text()


def test_version_2_rule_files_open_whole():
    text = (STORED / "logits.v2.json").read_text()
    saved = RuleFile.loads(text)
    assert json.loads(saved.dumps()) == json.loads(text)
    assert saved.rule.decide([[0.99, 0.005, 0.005], [0.4, 0.3, 0.3]]).tolist() == [0, -1]


def test_version_3_rule_files_open_whole():
    text = (STORED / "picked.v3.json").read_text()
    saved = RuleFile.loads(text)
    assert json.loads(saved.dumps()) == json.loads(text)
    assert (saved.made[:10], saved.promise.conditions, saved.layout.score) == (
        "2027-01-05",
        {"best_of": 2},
        ("entropy",),
    )
    assert saved.rule.decide([0.1, 2.5]).tolist() == [1, -1]


def test_a_new_rule_file_says_when_it_was_made(made, scored):
    when = datetime.fromisoformat(made(scored(), "--score=score", "--delta=0.15").made)
    assert timedelta(0) <= datetime.now(UTC) - when < timedelta(minutes=1)


def test_version_2_links_keep_their_meaning():
    assert Scenario.from_query(json.loads((STORED / "link-defaults.v2.json").read_text())) == (Scenario(), [])
    examples = {"adult": (0.05, 0.05, 0.85, 0.95), "credit": (0.12, 0.2, 0.6, 0.9), "digits": (0.02, 0.05, 0.9, 0.9)}
    for source, limits in examples.items():
        new, old = (Scenario.from_query({"v": version, "source": source})[0] for version in "21")
        assert (new.delta, new.beta, new.ppv, new.npv) == limits
        assert (old.delta, old.beta, old.ppv, old.npv) == (0.05, 0.05, 0.9, 0.9)
