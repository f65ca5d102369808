"""The search services. No browser is involved, and nothing here has been screened yet."""

import os

KEY_VARIABLE = "BRAVE_API_KEY"


def brave_key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()
