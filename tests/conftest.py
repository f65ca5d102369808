import os

import pytest
from busy38_browser import Browser
from support import Agent, Site, write_policy


@pytest.fixture(scope="session", autouse=True)
def _private_home(tmp_path_factory):
    """Nothing that a test does lands in the user's own folders."""
    home = tmp_path_factory.mktemp("home")
    os.environ["XDG_DATA_HOME"] = str(home / "data")
    os.environ["XDG_CONFIG_HOME"] = str(home / "config")
    os.environ.pop("BUSY38_BROWSER_CONFIG", None)


@pytest.fixture
def site():
    with Site() as served:
        yield served


@pytest.fixture
def other_site():
    """A different site to the browser, so its frames get a process of their own."""
    with Site(host="localhost") as served:
        yield served


@pytest.fixture(scope="session")
def _shared_browser(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    with Browser(write_policy(folder)) as browser:
        # Chromium stops with the last session, and starting it is most of a test's time.
        browser.execute("navigate", url="about:blank", session="keep-warm")
        yield browser, folder


@pytest.fixture
def agent(_shared_browser, site):
    """A fresh session in a shared browser. `agent.configure(...)` sets the policy for one test."""
    browser, folder = _shared_browser
    user = Agent(browser, folder, site)
    yield user
    user.configure()
    for name in user.sessions:
        browser.execute("close", session=name)


@pytest.fixture
def own_agent(tmp_path, site):
    """A browser of its own, for tests of hooks, secrets, confidential hosts and crashes."""
    with Browser(write_policy(tmp_path)) as browser:
        yield Agent(browser, tmp_path, site)
