import os
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import Error
from scipy import special

import indecision_core as ic
from scripts import driving


@pytest.fixture(scope="module")
def browser():
    with ExitStack() as stack:
        try:
            launched = stack.enter_context(driving.chromium())
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("no Chromium; install one or set CHROMIUM")
        yield launched


@pytest.fixture(scope="session")
def server():
    with driving.serving() as (address, _):
        yield address


@pytest.fixture(scope="module")
def url(browser, request):
    return request.getfixturevalue("server")  # only once there is a browser to visit it


@pytest.fixture
def visit(browser, url):
    """Opens a path as a new visitor. Any script error, traceback or outside request fails the test."""
    pages, faults = [], []

    def guard(route):
        if route.request.url.startswith(("http://127.0.0.1:", "file:")):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    def open_page(path="", *, settle=True, **options):
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 720}} | options)
        page.route(lambda address: not address.startswith(url), guard)
        page.on("pageerror", lambda error: faults.append(error))
        pages.append(page)
        page.goto(path if ":/" in path else f"{url}/{path}")
        return driving.settle(page) if settle else page

    yield open_page
    for page in pages:
        faults.extend(page.get_by_test_id("stException").all_inner_texts())
        page.close()
    assert not faults


@pytest.fixture
def write_scores():
    def write(path, n=3000, seed=0, classes=("no", "yes"), headings=("actual", "score", "site")):
        random = np.random.default_rng(seed)
        truth = random.integers(0, 2, n)
        scores = special.expit(2 * random.normal(2 * truth) - 2)
        columns = (np.array(classes)[truth], scores, random.choice(["north", "=1+1"], n))
        pd.DataFrame({name: cells for name, cells in zip(headings, columns, strict=True) if name}).to_csv(
            path, index=False
        )
        return ic.Sample(scores, truth)

    return write
