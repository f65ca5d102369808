import re
import zipfile
from importlib.metadata import files

from busy38_browser.hosts.commands.doctor import MODULES
from installed import ROOT


def test_the_wheel_holds_the_whole_package_and_nothing_else(installed):
    with zipfile.ZipFile(installed.wheel) as wheel:
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}
        assert wheel.read("busy38_browser/security.yaml") == (ROOT / "security.yaml").read_bytes()
    package = ROOT / "toolkit"
    assert shipped - {"busy38_browser/security.yaml", "busy38_browser/manifest.json"} == {
        f"busy38_browser/{path.relative_to(package).as_posix()}"
        for path in package.rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def test_the_public_names_import_outside_the_checkout(installed):
    done = installed.run(
        "python",
        "-c",
        "from busy38_browser import *; import busy38_browser as b; print(b.__file__)",
    )
    assert done.stdout.startswith(str(installed.folder)), done.stderr


def test_python_dash_m(installed):
    done = installed.run("python", "-m", "busy38_browser", "--version")
    assert re.fullmatch(r"busy38-browser \d+\.\d+\.\d+\n", done.stdout)


def test_an_installed_copy_uses_the_users_own_folders(installed, tmp_path):
    policy = tmp_path / "config" / "busy38-browser" / "security.yaml"
    policy.parent.mkdir(parents=True)
    policy.write_text("security_level: moderate")
    home = {"XDG_CONFIG_HOME": tmp_path / "config", "XDG_DATA_HOME": tmp_path / "data"}
    done = installed.run("busy38-browser", "run", "[browser:status /]", env=home)
    assert "Security: moderate" in done.stdout
    [log] = (tmp_path / "data").rglob("*.jsonl")
    assert log.stat().st_mode & 0o077 == 0


def test_doctor_looks_for_every_requirement():
    required = set(re.findall(r"(?m)^[\w-]+", (ROOT / "requirements.txt").read_text()))
    for requirement in required:
        assert {file.parts[0] for file in files(requirement)} & set(MODULES), requirement
    assert len(MODULES) == len(required)
