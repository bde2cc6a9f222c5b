"""Area is cases, the dots are where the cases are, and a dragged class shows what letting go will."""

import json
import re
from urllib.parse import urlencode

import numpy as np
import pytest
from scipy import special, stats

import indecision_core as ic
from indecision_app.exports.site import site_pages
from indecision_app.present.story import story
from indecision_app.present.views import scenario_view
from indecision_app.study.families import FAMILIES, MixtureSpec
from indecision_app.study.lineup import ROWS, Lineup
from indecision_app.study.picture import Picture
from indecision_app.study.result import Result
from indecision_app.study.scenario import Scenario
from indecision_app.study.subject import example_subject, mixture_subject
from indecision_app.study.target import Target
from indecision_app.web.frame_maker import frame_json


@pytest.mark.parametrize("name", ["adult", "credit", "answers"])
def test_the_hatched_area_is_the_error_rate(name):
    sample = example_subject(name).sample
    picture, point = Picture.of(sample), ic.for_abstention(sample, 0)
    x = np.linspace(*picture.x_range, 20_001)
    heights = np.array([np.interp(x, picture.x, curve) for curve in picture.heights.T])
    cut = picture.regions(point.rule)[0].end
    assert (heights[1, x < cut].sum() + heights[0, x > cut].sum()) / heights.sum() == pytest.approx(
        point.risk, abs=0.004
    )
    assert (picture.scale == "log-odds") == (name != "credit")


def test_the_dots_sit_where_the_rows_do():
    sample = example_subject("adult").sample
    point = ic.for_error(sample, 0.05)
    runs = Lineup.of(sample).dots(Result.of(Target("error"), point))
    dots = np.array(list("".join(mark * int(n) for mark, n in re.findall(r"(\D)(\d+)", runs))))
    order = np.argsort(sample.scores)
    decided, truth = point.rule.decide(sample.scores)[order], sample.labels[order]
    for mark, rows in (("r", decided < 0), ("x", (decided >= 0) & (decided != truth))):
        drawn, real = np.flatnonzero(dots == mark) / 1000, np.flatnonzero(rows) / len(rows)
        assert np.median(drawn) == pytest.approx(np.median(real), abs=0.02 + ROWS / 1000)


@pytest.mark.parametrize("objective", ["error", "types", "costs"])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_dragged_class_shows_what_letting_go_will(family, objective):
    scenario = Scenario(mixture=MixtureSpec.first(family, 2), objective=objective, delta=0.15, alpha=0.1, beta=0.1)

    def view(now):
        subject = mixture_subject(now.mixture)
        return scenario_view(now, subject)

    picture = view(scenario).charts[0]
    for grip in (grip for grip in picture.grips if grip["k"] == 1):
        value, (low, high) = grip["value"] + 5 * grip["step"], picture.x["range"]
        asked = {"grip": grip["grip"], "k": 1, "value": value, "low": low, "high": high}
        live = json.loads(frame_json(urlencode(scenario.to_query() | asked)))
        released = view(scenario.changed(mixture=scenario.mixture.dragged(grip["grip"], 1, value))).frame
        counts = [[float(item[0]) for item in own["items"]] for own in (live["counts"], released.counts)]
        assert counts[0] == pytest.approx(counts[1], abs=5)


@pytest.mark.parametrize(
    "query",
    [
        "",
        "grip=family&k=0&value=1&low=0&high=1",
        "grip=centres&k=nan&value=1&low=0&high=1",
        "grip=centres&k=0&value=1&low=0&high=inf",
        "grip=power&power=1e9",
    ],
)
def test_a_frame_that_makes_no_sense_is_refused(query):
    with pytest.raises((ValueError, KeyError)):
        frame_json(query)


def test_each_class_may_have_its_own_family():
    spec = MixtureSpec.parse(str(MixtureSpec("gaussian_gaussian").with_family(1, "laplace")))
    x = np.linspace(-30, 30, 600_001)
    least = np.minimum(stats.norm.pdf(x), stats.laplace.pdf(x, 2)) / 2
    assert ic.for_abstention(spec.build(), 0).risk == pytest.approx(np.trapezoid(least, x), abs=1e-6)
    assert spec.recast(spec.family, 3).names == ["gaussian", "laplace", "gaussian"]
    with pytest.raises(ValueError, match="all of counts"):
        MixtureSpec("gaussian_poisson")


def test_the_storys_answers_are_true():
    first, second, third, _, _, luck, _ = story()
    assert first.guess.reveal.startswith(f"{1000 * special.ndtr(-1):.0f}.")
    assert second.guess.reveal.startswith("80 ") and third.guess.reveal.startswith("81.5%")
    for frame in luck.view.controls[0].track.make_frames():
        bare, _, promised = map(int, re.findall(r"\d+", frame.headline))
        assert 20 <= bare <= 40 and promised <= 6


def test_the_site_links_only_to_itself():
    pages = site_pages()
    links = {link for text in pages.values() for link in re.findall(r'(?:href|src)="(?!data:)([^"]*)"', text)}
    assert links == pages.keys() and len(pages) == 12
