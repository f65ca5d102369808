"""The hash-chained record of every call. `reading` and `report` show it to the operator."""

from .log import AuditLog
from .verification import Verification, verify

__all__ = ["AuditLog", "Verification", "verify"]
