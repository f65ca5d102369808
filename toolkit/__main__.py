"""`python -m busy38_browser`, or `python -m toolkit` in a checkout."""

import sys

from .hosts.cli import main

sys.exit(main())
