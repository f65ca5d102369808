"""One script for each MiniWoB task. Importing a family registers its solvers."""

from . import apps, clicking, dragging, forms, widgets
from .registry import SOLVERS

__all__ = ["SOLVERS", "apps", "clicking", "dragging", "forms", "widgets"]
