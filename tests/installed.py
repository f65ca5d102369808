"""The `installed` fixture: the project's commands, from a wheel installed outside the checkout."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@dataclass
class Installed:
    folder: Path
    wheel: Path

    def program(self, name):
        return str(self.folder / "venv" / "bin" / name)

    def environment(self, **variables):
        inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        path = os.pathsep.join([self.program(""), os.environ["PATH"]])
        return {**inherited, "PATH": path, **{k: str(v) for k, v in variables.items()}}

    def run(self, name, *args, input="", env=None, cwd=None):
        """Runs `busy38-browser`, `safe-web` or `python`. Output is decoded with no translation."""
        done = subprocess.run(
            [self.program(name), *map(str, args)],
            input=input.encode() if isinstance(input, str) else input,
            env=self.environment(**env or {}),
            cwd=cwd or self.folder,
            capture_output=True,
            timeout=180,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done


def copy_checkout(destination):
    """What a clone holds of the plugin, with none of the litter of earlier builds."""
    litter = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "toolkit", destination / "toolkit", ignore=litter)
    for pattern in ("*.toml", "*.txt", "*.yaml", "*.json", "*.md", "*.in", "setup.py", "LICENSE"):
        for path in ROOT.glob(pattern):
            shutil.copy(path, destination)
    return destination


def _pip(*args):
    command = [sys.executable, "-m", "pip", *map(str, args), "--no-deps", "--no-index"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert not done.returncode, f"(Building needs setuptools>=77.)\n{done.stdout}{done.stderr}"


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    source = copy_checkout(tmp_path_factory.mktemp("source"))
    _pip("wheel", source, "--no-build-isolation", "--wheel-dir", folder)
    shutil.rmtree(source)
    found = Installed(folder, next(folder.glob("*.whl")))
    venv.create(folder / "venv", symlinks=True)
    _pip("--python", found.program("python"), "install", found.wheel)
    # The dependencies are borrowed from the running environment, so nothing is downloaded.
    packages = Path(sysconfig.get_path("purelib", "posix_prefix", {"base": folder / "venv"}))
    borrowed = [*site.getsitepackages(), site.getusersitepackages()]
    (packages / "dependencies.pth").write_text("\n".join(borrowed))
    return found
