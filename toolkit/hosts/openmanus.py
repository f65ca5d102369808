"""The guard and Toots round OpenManus's BrowserUseTool."""

from __future__ import annotations

import functools
import inspect
import sys
from dataclasses import dataclass
from typing import Any, TypeVar

from ..guard import BrowserGuard
from .checkpoint import Checkpoint, screened_error, screened_result

Tool = TypeVar("Tool")

_TEXT_FIELDS = ("output", "error", "system")


@dataclass
class _ToolResult:
    """For a tool whose own result class cannot be found."""

    error: str
    output: Any = None
    base64_image: str | None = None
    system: str | None = None

    def __str__(self) -> str:
        return f"Error: {self.error}"


def guard_openmanus_tool(tool: Tool, guard: BrowserGuard | None = None) -> Tool:
    """Guards `tool` in place and returns it."""
    execute = tool.execute  # type: ignore[attr-defined]
    signature = inspect.signature(execute)
    result_class = _result_class(tool, signature)
    checkpoint = Checkpoint(guard)

    @functools.wraps(execute)
    async def guarded(*args: Any, **kwargs: Any) -> Any:
        params = {**signature.bind_partial(*args).arguments, **kwargs}
        if refusal := checkpoint.refusal(str(params.pop("action", "")), params):
            return result_class(error=refusal)
        try:
            result = await execute(*args, **kwargs)
        except Exception as error:
            raise await screened_error(error) from None
        return await screened_result(result, _TEXT_FIELDS)

    # The tool is a pydantic model, whose own __setattr__ refuses anything but its fields.
    object.__setattr__(tool, "execute", guarded)
    return tool


def _result_class(tool: object, signature: inspect.Signature) -> Any:
    """OpenManus is not an installable package, so its ToolResult is found through the tool."""
    declared = signature.return_annotation
    if "error" in getattr(declared, "model_fields", ()):
        return declared
    modules = (sys.modules.get(each.__module__) for each in type(tool).__mro__)
    return next(filter(None, (getattr(each, "ToolResult", None) for each in modules)), _ToolResult)
