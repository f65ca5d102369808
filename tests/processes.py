"""The processes that this one started. Nothing here finds a process by its name alone."""

import contextlib
import os
import subprocess
import sys
import textwrap
import time

import psutil

_SIGNS = {
    "driver": lambda line: "run-driver" in line,
    "browser": lambda line: "--remote-debugging-" in line and "--type=" not in line,
    "renderer": lambda line: "--type=renderer" in line,
}


def descendants(pid=None):
    return psutil.Process(pid).children(recursive=True)


def of_kind(kind, processes):
    found = []
    for process in processes:
        with contextlib.suppress(psutil.Error):
            # Debian starts Chromium from a shell script, which has the same arguments.
            if _SIGNS[kind](" ".join(process.cmdline())) and not process.exe().endswith("sh"):
                found.append(process)
    return found


def kill(processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (answer := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return answer


def survivors(processes):
    """Those that still run after a fair time to exit."""

    def running():
        found = []
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    eventually(lambda: not running())
    return running()


class Started:
    """What has been started since this was made, which leaves out the tests' shared browser."""

    def __init__(self):
        self._earlier = set(psutil.Process().children())

    def __call__(self, kind=None):
        found = []
        for child in set(psutil.Process().children()) - self._earlier:
            with contextlib.suppress(psutil.NoSuchProcess):
                found += [child, *child.children(recursive=True)]
        return of_kind(kind, found) if kind else found


@contextlib.contextmanager
def program(*command, **options):
    """It and all that it started are gone afterwards."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(list(map(str, command)), text=True, **pipes, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                kill([*descendants(process.pid), process])


def host(source, *args, **options):
    """A Python program with `browser` made from its first argument, and `url` its second."""
    opening = "import os, sys\nfrom busy38_browser import Browser\n"
    opening += "browser, url = Browser(sys.argv[1]), sys.argv[2]\n"
    options.setdefault("env", os.environ)
    return program(sys.executable, "-uc", opening + textwrap.dedent(source), *args, **options)
