"""Runs the program on small generated records, and opens its pages in Chromium with the network off."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright


@pytest.fixture(scope="module")
def open_report(cli, tmp_path_factory):
    """Gives the page of a case. Each is run and loaded once, and none may log, fail, alert or fetch."""
    chromium = shutil.which("chromium")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed; `make test` installs it only on Debian, outside conda")
    assert chromium, "install Chromium"
    pages, faults = {}, []

    def load(case, name):
        folder = tmp_path_factory.mktemp("report")
        if case == "demo":
            command = ["demo", "--set", "model.kind=damped-persistence"]
        else:
            (folder / "recipe.toml").write_text("[target]\n" + case(folder))
            command = ["run", "recipe.toml"]
        cli(*command, "--out", "out", cwd=folder)
        if name == "forecast.html":
            cli("forecast", "model.nc", "--report", name, cwd=folder / "out")
        report = folder / "out" / name
        assert report.stat().st_size < 10e6
        page = context.new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda asked: asked.url.startswith(("file:", "data:", "blob:")) or faults.append(asked.url))
        page.goto(report.as_uri())
        expect(page.locator("figure svg:not([height])")).to_have_count(0, timeout=60_000)
        return page

    def get(case, name="report.html"):
        if (case, name) not in pages:
            pages[case, name] = load(case, name)
        pages[case, name].bring_to_front()
        return pages[case, name]

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        context = browser.new_context(offline=True, viewport={"width": 1200, "height": 900})
        get.faults = faults
        yield get
        browser.close()


@pytest.fixture(autouse=True)
def no_faults(open_report):
    yield
    faults = list(open_report.faults)
    open_report.faults.clear()
    assert faults == []
