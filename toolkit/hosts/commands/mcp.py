"""`busy38-browser mcp`. The SDK is optional, so the server is imported only when it is run."""

from __future__ import annotations

import argparse
import sys
from importlib.util import find_spec
from typing import Any

from ...errors import BrowserError

INSTALL_SDK = f'The MCP server needs its SDK; run: {sys.executable} -m pip install "mcp>=2,<3"'


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser("mcp", help="serve the Model Context Protocol on stdio")
    parser.set_defaults(run=_serve)


def _serve(args: argparse.Namespace) -> int:
    from importlib.metadata import version

    if not find_spec("mcp") or version("mcp").startswith("1."):
        raise BrowserError("missing_dependency", INSTALL_SDK)
    from ..mcp import serve

    serve(args.config)
    return 0
