"""A lock on an open file, which the system releases when its holder dies.

Each writer opens the file for itself, so one lock keeps threads, processes and forks apart.
"""

from __future__ import annotations

import errno
import os
import sys
import time

WAIT_SECONDS = 10

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def unlock(descriptor: int) -> None:
        os.lseek(descriptor, 0, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def unlock(descriptor: int) -> None:
        """Closing is not enough: a child forked meanwhile has a copy that would hold the lock."""
        fcntl.flock(descriptor, fcntl.LOCK_UN)


def lock(descriptor: int) -> None:
    """Polls, since a blocking wait on a suspended process would never end."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            return _try_lock(descriptor)
        except (BlockingIOError, PermissionError):
            if time.monotonic() > deadline:
                raise OSError(
                    errno.ETIMEDOUT, f"another writer has held its lock for {WAIT_SECONDS} s"
                ) from None
            time.sleep(0.0005)
