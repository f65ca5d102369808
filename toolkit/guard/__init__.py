"""What may go out: the limits that hold even when the agent has been fooled."""

from ..config.settings import BrowserPolicy
from .browser_guard import BrowserGuard
from .confidential import Confidentiality
from .egress import Blocked, EgressProxy
from .gate import Gate
from .redaction import Redactor
from .verdict import Verdict, Violation

__all__ = [
    "Blocked",
    "BrowserGuard",
    "BrowserPolicy",
    "Confidentiality",
    "EgressProxy",
    "Gate",
    "Redactor",
    "Verdict",
    "Violation",
]
