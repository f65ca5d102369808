"""Every action, in the order that `help` and the reference list them."""

from . import capture, files, forms, input, lifecycle, navigation, reading, scripts, tabs, web
from .declaration import ACTIONS, Action, Call, Param
from .outcome import Outcome
from .turn import Turn

__all__ = ["ACTIONS", "Action", "Call", "Outcome", "Param", "Turn"]

for _family in (navigation, reading, input, forms, tabs, files, capture, scripts, web, lifecycle):
    ACTIONS.update((each.name, each) for each in vars(_family).values() if isinstance(each, Action))
