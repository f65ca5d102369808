"""The built-in hooks, in running order.

Pre hooks run after the users' own, so they judge the final parameters. Post hooks run before the
users' own, so those only ever see screened text.
"""

from .destinations import check_paths, check_urls
from .draft import Draft
from .fence import fence
from .paging import fit_to_size
from .permissions import check_permission
from .redaction import redact
from .sanitizing import sanitize
from .scripts import check_scripts
from .toots import screen
from .writing import check_writing, note_reading

__all__ = ["POST", "PRE", "Draft"]

PRE = (check_permission, check_urls, check_scripts, check_writing, check_paths)
POST = (note_reading, screen, sanitize, redact, fit_to_size, fence)
