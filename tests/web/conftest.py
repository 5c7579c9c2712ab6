import os
import threading
from contextlib import ExitStack

import pytest
from browsing import Tab, find_chromium, launch
from playwright.sync_api import sync_playwright

from mattock.experiments.hosting import host


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def play():
    """Hosts a game in a thread, as `mattock play` does in its main one."""
    with ExitStack() as stack:

        def start(*arguments, **options):
            hosted = stack.enter_context(host(*arguments, **{"port": 0, "size": (320, 180), **options}))
            thread = threading.Thread(target=hosted.session.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(hosted.session.stop)
            return hosted

        yield start


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser):
    tabs = []
    yield lambda url: tabs.append(Tab(browser, url)) or tabs[-1]
    for tab in tabs:
        tab.page.close()
    assert [error for tab in tabs for error in tab.errors] == []
