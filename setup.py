"""The one build step that pyproject.toml cannot express."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithPluginFiles(build_py):
    """Busy38 reads these at the root of a checkout; an installed copy has them in its package."""

    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            for name in ("manifest.json", "security.yaml"):
                self.copy_file(name, str(Path(self.build_lib, "busy38_browser", name)))


setup(cmdclass={"build_py": BuildWithPluginFiles})
