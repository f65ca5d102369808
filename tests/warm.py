"""A browser for one test file, where what it remembers must not reach the others."""

import contextlib

import pytest
from busy38_browser import Browser
from support import write_policy


@contextlib.contextmanager
def warm_browser(folder, **variables):
    with pytest.MonkeyPatch.context() as patch, Browser(write_policy(folder)) as browser:
        for name, value in variables.items():
            patch.setenv(name, value)
        browser.execute("navigate", url="about:blank", session="keep-warm")
        yield browser, folder
