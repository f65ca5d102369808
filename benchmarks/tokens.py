"""o200k token counts. The npm package js-tiktoken holds the ranks, so nothing is downloaded."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable
from pathlib import Path

import tiktoken


def counter(node_modules: Path) -> Callable[[str], int]:
    source = (node_modules / "js-tiktoken/dist/ranks/o200k_base.js").read_text()
    facts = json.loads(source[source.index("{") : source.rindex("}") + 1])
    ranks = {}
    for line in filter(None, facts["bpe_ranks"].split("\n")):
        _, first, *tokens = line.split(" ")
        ranks |= {base64.b64decode(token): int(first) + n for n, token in enumerate(tokens)}
    encoding = tiktoken.Encoding(
        "o200k", pat_str=facts["pat_str"], mergeable_ranks=ranks, special_tokens={}
    )
    return lambda text: len(encoding.encode_ordinary(text))
