"""Every objective on every kind of source gives a view that Plotly accepts and whose slider tells the truth."""

import json
import re

import numpy as np
import pytest

import indecision_core as ic
from indecision_app.exports import RuleFile
from indecision_app.exports.report import report_on
from indecision_app.present.audience import figure_words, words_for
from indecision_app.present.figures import phase
from indecision_app.present.figures.chart import NEUTRAL, plotly_text
from indecision_app.present.figures.plotly_figure import to_figure
from indecision_app.present.gallery import preset_view
from indecision_app.present.views import scenario_view, theory
from indecision_app.present.views.start import start_view
from indecision_app.present.words import exact_percent, percent, plain
from indecision_app.study.calibration import calibrate
from indecision_app.study.examples import EXAMPLES
from indecision_app.study.families import FAMILIES, MixtureSpec
from indecision_app.study.presets import OBJECTIVES, PRESETS
from indecision_app.study.scenario import Scenario
from indecision_app.study.simulations import Design
from indecision_app.study.subject import Subject, example_subject, mixture_subject
from indecision_app.tables import Choices, open_table, read_scores

FILES = {
    "all tied": ("y,p\n1,.6\n0,.6\n0,.6\n1,.6\n", Choices("y", ("p",))),
    "one row": ("y,p\n1,.6\n", Choices("y", ("p",))),
    "no positives": ("y,p\n0,.1\n0,.4\n0,.7\n", Choices()),
    "no errors": ("y,p,n\n0,0,500\n1,1,500\n", Choices()),
    "no labels": ("p\n.1\n.4\n.7\n", Choices()),
    "deciles": (
        "y,x,n\n" + "".join(f"0,{x},{20 * x}\n1,{x},{220 - 20 * x}\n" for x in range(1, 11)),
        Choices("y", ("x",), "1", "measurement", "lower", count="n"),
    ),
    "three, one absent": ("y,a,b,c\na,.8,.1,.1\nb,.2,.5,.3\nb,.4,.3,.3\n", Choices()),
    "script": ("y,p\n</script>,.2\n<!--,.9\n", Choices("y", ("p",), "<!--")),
}
SETTINGS = [
    {},
    {"promise": False, "free": True, "delta": 0.3},
    {"goal": "gamma"},
    {"objective": "types"},
    {"objective": "types", "second": "gamma", "gamma": 0.9, "promise": False},
    {"objective": "types", "rates": "paper", "alpha": 0.4},
    {"objective": "types", "second": "usual", "sensitivity": 0.9, "max_review": 0.6, "prevalence": 0.1},
    {"objective": "types", "max_review": 0.3, "reviewer_accuracy": 0.8},
    {"each_class": True, "delta": 0.2, "max_review": 0.9},
    {"each_group": "sex", "prevalence": 0.3, "free": True},
    {"objective": "costs", "prevalence": 0.2, "reviewer_accuracy": 0.9, "matrix": "balanced"},
    {"objective": "costs"},
    {"objective": "costs", "cap": 0.1, "recalibrate": "logistic"},
    {"objective": "costs", "costs": (0, 0, 0, 0), "review": False},
    {"objective": "costs", "costs": (5, -1, 0, 2)},
]
EXPECTED_REFUSALS = (
    "need 2 classes|no labels|no positives|no negatives|at least 10 rows|accepted or escalated|both classes|No row has"
)


def subject_of(name):
    if name in FILES:
        text, choices = FILES[name]
        return Subject.of(read_scores(open_table(text.encode(), "f.csv"), choices), text.encode())
    family, _, size = name.partition(" ")
    return example_subject(name) if name in EXAMPLES else mixture_subject(MixtureSpec.first(family, int(size or 2)))


def assert_drawable(view, *, sliding=True):
    frames = [
        view.frame,
        *(frame for own in view.controls if sliding and own.track.make_frames for frame in own.track.make_frames()),
    ]
    json.dumps([[vars(frame) for frame in frames], [chart.spec() for chart in view.charts]], allow_nan=False)
    for chart in view.charts:
        marks = view.frame.marks.get(chart.name, chart.marks)
        figure = to_figure(chart, marks)
        assert figure.layout.title.text and len(figure.layout.shapes) == sum("band" in mark for mark in marks)
        assert {trace.name for trace in figure.data if trace.showlegend is not False} == {
            plotly_text(key["label"]) for key in chart.legend
        }
    for frame in (frame for frame in frames if frame.dots):
        dots = "".join(mark * int(n) for mark, n in re.findall(r"(\D)(\d+)", frame.dots))
        counts = {kind: float(count.replace("under ", "").replace(",", "")) for count, _, kind in frame.counts["items"]}
        assert (len(dots), dots.count("x") + dots.count("s"), dots.count("r") + dots.count("s")) == pytest.approx(
            (1000, counts.get("wrong", 0), counts["review"]), abs=0.51
        )
    cells = [cell for grid in view.grids for row in grid.rows for cell in row]
    texts = [
        *view.notes,
        *view.warnings,
        *cells,
        *(text for frame in frames for text in (frame.headline, frame.standing, *frame.details)),
    ]
    assert not [text for text in texts if re.search(r"\b(nan|inf|None)\b|e\+30", text)]


@pytest.mark.parametrize("name", [*FAMILIES, "gaussian 3", "binomial 5", *EXAMPLES, *FILES])
def test_every_objective(name):
    subject = subject_of(name)
    for turn, settings in enumerate(SETTINGS, len(name)):
        scenario = Scenario().changed(**settings)
        try:
            view = scenario_view(scenario, subject)
        except ValueError as error:
            assert re.search(EXPECTED_REFUSALS, str(error)), settings
        else:
            assert_drawable(view, sliding=turn % 3 == 0)  # a slider's frames take most of the time


@pytest.mark.parametrize("name", ["gaussian", "poisson", "adult", "deciles"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"goal": "gamma"},
        {"objective": "types"},
        {"objective": "costs", "cap": 0.3, "reviewer_accuracy": 0.95},
        {"objective": "types", "second": "usual", "each_group": "sex", "max_review": 0.5},
        {"each_class": True, "prevalence": 0.2},
    ],
)
def test_a_dragged_frame_shows_the_released_answer(name, settings):
    subject, scenario = subject_of(name), Scenario().changed(**settings)
    controls = scenario_view(scenario, subject).controls
    frames = [(own, *pair) for own in controls for pair in zip(own.track.stops, own.track.make_frames(), strict=True)]
    for control, stop, frame in frames[7::31]:
        moved = scenario.changed(**{control.setting: stop})
        exact = scenario_view(moved, subject).frame
        live, released = (
            [float(n.replace(",", "")) for n in re.findall(r"\d[\d,]*\.?\d*", f"{f.headline} {f.counts}")]
            for f in (frame, exact)
        )
        assert live == (released if subject.sample else pytest.approx(released, rel=0.01, abs=1))


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_open_on_a_target_that_they_meet(name):
    subject, chosen = example_subject(name), Scenario().with_source(name)
    assert chosen == Scenario.from_query({"source": name})[0] and chosen.with_source("mixture") == Scenario()
    targets = [{}]
    if name in ("adult", "credit"):
        targets += [{"objective": "types", "second": second} for second in ("beta", "gamma", "usual")]
    for settings in targets:
        result = calibrate(subject, chosen.changed(**settings).request(subject)).required()
        assert 0 < result.gamma < 0.55 and not result.not_met


def made_for(scenario):
    subject = scenario.bundled_subject()
    return calibrate(subject, scenario.request(subject))


def test_presets_make_their_points():
    views = {name: preset_view(name) for name in PRESETS}
    made = {name: made_for(own.scenario.changed(objective=OBJECTIVES[own.page])) for name, own in PRESETS.items()}
    assert made["screening"].point.gamma > 0.05
    assert "almost never decides “fraud”" in views["fraud"].warnings[0]
    assert sum("band" in mark for mark in views["intervals"].frame.marks["after"]) == 3
    assert "a random 47.2%" in views["plateau"].frame.details[0]
    assert made["unreachable"].result is None and "11.92%" in views["unreachable"].frame.standing
    assert made["bargain"].point.gamma < 0.05
    assert np.argmin(made["three"].point.outcome.class_decided / [0.3, 0.4, 0.3]) == 1
    plain_row, aware_row = views["credit"].grids[1].rows
    assert all(float(aware[:-1]) < float(one[:-1]) - 8 for one, aware in zip(plain_row[1:], aware_row[1:], strict=True))


def test_start_is_figure_1():
    view = start_view(0.435, figure_words(Scenario()))
    assert [count for count, _, _ in view.frame.counts["items"]] == ["537", "28", "435"]
    assert plain(view.frame.headline).startswith("131 fewer mistakes, for 435 reviews")
    assert plain(start_view(0.435, figure_words(Scenario()), 0.9).frame.headline).startswith("87 fewer mistakes")
    assert view.controls[0].label.endswith("(γ)") and view.charts[1].y["title"]["text"].endswith("R(γ)")


def test_theory_views():
    words = figure_words(Scenario())
    for power, c, m in [(0, 0.75, 0.3), (1, 0.5, 1), (100, 0.001, 1), (100, 1, 0.001)]:
        assert_drawable(theory.phase_view(power, c, m, words))
    assert_drawable(theory.plane_view(5, 0.05, 2, words))


def test_a_report_keeps_names_as_text():
    subject, scenario = subject_of("script"), Scenario(goal="gamma")
    made = calibrate(subject, scenario.request(subject))
    body = report_on(RuleFile.of(made), words_for(scenario, subject), made).split("<main>")[1].split("</main>")[0]
    assert body.count("</script>") == body.count("<script") == 3 and "<!--" not in body


def test_many_equally_common_classes_get_the_rule_by_metric_table():
    subject, scenario = subject_of("gaussian 4"), Scenario(objective="costs")
    view = scenario_view(scenario, subject)
    assert "Rule by metric, with no review" in [grid.title for grid in view.grids]


def scenario_at(link):
    scenario, ignored = Scenario.from_query(dict(part.split("=") for part in link.split("&")))
    assert not ignored
    return scenario


def view_at(link):
    return scenario_view(scenario_at(link), scenario_at(link).bundled_subject())


def point_at(link):
    return made_for(scenario_at(link)).point


def test_the_money_saved_against_the_best_plain_threshold():
    subject = example_subject("credit")
    p, ill, amounts = subject.sample.scores, subject.sample.labels == 1, subject.amounts("credit_amount")

    def cost(flagged):
        return 1000 * np.mean(np.where(flagged, 60_000 * ~ill, amounts * ill))

    saved = min(cost(p >= at) for at in np.unique(p)) - cost(p > 60_000 / (60_000 + amounts))
    details = view_at("source=credit&objective=costs&amount=credit_amount&costs=0~60000~1~0&price=20000").frame.details
    assert f"saves {saved:,.0f} against the best plain threshold" in details[1]


def test_the_bill_is_that_of_the_rule_that_ships():
    link, sample = "source=credit&objective=costs&recalibrate=isotonic", example_subject("credit").sample
    point, prices = point_at(f"{link}&cap=0.05"), np.array([[0, 100, 25], [300, 0, 25]])
    assert point.bill.per_case == pytest.approx(prices[sample.labels, point.rule.decide(sample.scores)].mean())
    assert point.gamma == 0 and "the same as with no review" in view_at(f"{link}&cap=0.05").frame.standing
    assert point.expected_cost == point_at(f"{link}&review=no").expected_cost


def test_the_metrics_table_has_the_rule_for_typed_shares():
    link = "source=digits&objective=costs&matrix=balanced&review=no&shares=0.91" + "~0.01" * 9
    point = point_at(link)
    assert view_at(link).grids[1].rows[-1][1:] == [f"{1 - point.risk:.2%}", f"{point.outcome.balanced_accuracy:.2%}"]


@pytest.mark.parametrize(
    "link",
    [
        "gamma=0&goal=gamma",
        "mixture=gaussian~0.5_0.5~-1_1~1_1~0&delta=0.3",
        "objective=costs&price=75",
        "objective=types&alpha=0.5&second=gamma&gamma=0",
    ],
)
def test_no_rounding_noise_or_idle_reasoning(link):
    view = view_at(link)
    assert not re.search(
        r"e-\d|so nothing needs|under 0.1", " ".join([view.frame.headline, *view.frame.details, *view.notes])
    )


def test_the_dots_count_in_the_visitors_volume():
    assert start_view(0.2, figure_words(Scenario(volume=2500))).frame.counts["items"][2][0] == "500"
    assert plain(start_view(0.002, figure_words(Scenario())).frame.headline).startswith(
        "1 fewer mistake, for 2 reviews,"
    )


def test_a_rule_that_was_never_given_did_not_never_miss():
    scenario, subject = Scenario(), subject_of("gaussian")
    design = Design(scenario.mixture, 0.01, 0.95, 200, "right", 3, 0)
    view = theory.learning_view(subject, design, design.run(subject.source), words_for(scenario, subject))
    assert_drawable(view)
    assert plain(view.frame.headline).endswith("The guaranteed rule gave no rule in any of them.")


@pytest.mark.parametrize("power", [0, 1, 3, 30])
def test_the_phase_diagrams_labels_follow_delta(power):
    labels = phase.region_labels(power)
    assert len(labels) > 1
    for c, m, text in labels:
        assert (ic.phase_diagram(c, m, phase.delta_at(c, power)) > 1) == (text == "missed")


def test_cases_with_no_score_cost_a_review_in_the_baseline_too():
    text = "y,p\n" + "0,.1\n1,.9\n1,.1\n0,\n" * 5
    subject, scenario = (
        Subject.of(read_scores(open_table(text.encode(), "f.csv")), text.encode()),
        Scenario(objective="costs", price=40),
    )
    view = scenario_view(scenario, subject)
    assert "the same as with no review (85,000)" in view.frame.standing


def test_shares_come_back_with_the_number_of_classes():
    assert MixtureSpec().recast("gaussian", 3).recast("gaussian", 2) == MixtureSpec()


def test_counts_add_up_and_agree_with_their_percentages():
    for share in np.arange(91) / 100:
        counts = start_view(share, figure_words(Scenario())).frame.counts["items"]
        assert sum(float(count.replace(",", "")) for count, _, _ in counts) == pytest.approx(1000)
    words = figure_words(Scenario())
    for cases in range(21, 1980, 2):
        assert round(10 * float(percent(cases / 2000)[:-1])) == int(words.count(cases / 2000))


def test_labels_read_as_words():
    assert [figure_words(Scenario(volume=1, cases=noun)).of_volume for noun in ("", "people", "queries")] == [
        "1 case",
        "1 person",
        "1 query",
    ]
    assert exact_percent(1e-8) == "0.000001%"
    assert "δ = 10⁻¹⁵" in theory.phase_view(0, 0.75, 0.3, figure_words(Scenario())).frame.headline
    answers = view_at("source=answers")
    assert [trace["line"]["color"] for trace in answers.charts[0].data] == [NEUTRAL, answers.dots["colours"]["b"]]


@pytest.mark.parametrize("link", ["source=credit&objective=types", "source=adult", "delta=0.05"])
def test_each_edge_shows_the_threshold_that_the_sentence_gives(link):
    frame = view_at(link).frame
    labels = [mark["label"] for mark in frame.marks["after"] if "edge" in mark]
    assert labels == re.findall(r"\d+\.\d+", frame.details[0])
    notes = to_figure(view_at(link).charts[0], frame.marks["after"]).layout.annotations
    assert [note.text for note in notes] == labels


def test_a_skewed_marker_is_drawn_on_a_log_scale():
    random = np.random.default_rng(0)
    ill = random.random(3000) < 0.3
    rows = zip(ill * 1, np.exp(random.normal(1 + 3 * ill, 1.3)).round(2), strict=True)
    text = ("y,troponin\n" + "".join(f"{y},{x}\n" for y, x in rows)).encode()
    subject = Subject.of(read_scores(open_table(text, "f.csv"), Choices("y", ("troponin",), "1", "measurement")), text)
    view = scenario_view(Scenario(objective="types"), subject)
    (low, high), edges = view.charts[0].x["range"], [mark for mark in view.frame.marks["after"] if "edge" in mark]
    assert len(edges) == 2 and all(0.25 < (edge["edge"] - low) / (high - low) < 0.75 for edge in edges)
    assert all(10 ** edge["edge"] == pytest.approx(float(edge["label"])) for edge in edges)


def test_settings_that_change_the_answer_are_under_the_headline():
    link = "source=adult&each_group=sex&prevalence=0.1&max_review=0.9&reviewer_accuracy=0.9&free=yes"
    chips = " | ".join(view_at(link).chips)
    assert all(part in chips for part in ("value of sex", "10% are really", "at most 90%", "right 90%", "two free"))
    assert not view_at("source=adult").chips


def test_a_presets_note_is_only_for_its_own_target():
    for preset in PRESETS.values():
        assert preset.describes(preset.scenario.changed(cases="things"))
        setting = {"error_target": "delta", "error_types": "beta", "costs": "cap"}[preset.page]
        assert not preset.describes(preset.scenario.changed(**{setting: 0.3}))


def test_frontiers_start_at_the_share_that_has_no_score():
    text = ("y,p\n" + "".join(f"{k % 3 == 0 or k > 250:d},{k / 400 if k % 4 else ''}\n" for k in range(400))).encode()
    subject = Subject.of(read_scores(open_table(text, "f.csv")), text)
    frontiers = scenario_view(Scenario(objective="types"), subject).charts[2]
    assert [curve["name"] for curve in frontiers.data] == ["25%", "40%", "60%"]
