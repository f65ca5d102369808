"""Which files may be sent, which may be kept, and under what names."""

from __future__ import annotations

import itertools
import os
import re
import shutil
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from ..errors import BrowserError
from .verdict import Violation

_NAME_BYTES = 120
_SUFFIX = re.compile(r"(?:\.tar)?\.[^.]{1,16}\Z")
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|\Z)", re.IGNORECASE)
# What a program starts with, and the extension whose blocking it falls under.
_PROGRAM_HEADS = (
    (re.compile(rb"MZ.{0,62}\x00|\x7fELF", re.DOTALL), ".exe"),
    (re.compile(rb"\xfe\xed\xfa[\xce\xcf]|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe"), ".app"),
    (re.compile(rb"(?:\xef\xbb\xbf)?#! ?/"), ".sh"),
    (re.compile(rb"(?:\xef\xbb\xbf)?\s*@echo off", re.IGNORECASE), ".bat"),
    (re.compile(rb"L\x00\x00\x00\x01\x14\x02\x00"), ".lnk"),
    (re.compile(rb"!<arch>\ndebian"), ".deb"),
    (re.compile(rb"\xed\xab\xee\xdb"), ".rpm"),
    (re.compile(rb"xar!\x00"), ".pkg"),
    (re.compile(rb"PK\x03\x04.{26}(?:AndroidManifest\.xml|classes\.dex)", re.DOTALL), ".apk"),
    (re.compile(rb"PK\x03\x04.{26,120}META-INF/MANIFEST\.MF", re.DOTALL), ".jar"),
)
_SENSITIVE_PATH = re.compile(
    r"""(?:^|/)(?:
      \.(?:ssh|aws|azure|gnupg|kube|docker|git|password-store|mozilla)(?:/|$)
    | \.config/(?:gcloud|gh|google-chrome|chromium|rclone)/ | library/keychains/
    | system32/config/ | (?:var/)?run/secrets/ | etc/(?:ssh|ssl/private|sudoers\.d)/
    | proc/(?:self|\d+)/ | etc/(?:passwd|g?shadow|sudoers|master\.passwd)\b
    | id_(?:rsa|dsa|ecdsa|ed25519|xmss)[^/]*$ | ssh_host_[^/]*key[^/]*$
    | (?:authorized_keys2?|known_hosts|identity|kubeconfig|credentials|wallet\.dat
        | login\ data|logins\.json|key[34]\.db|cookies(?:\.sqlite)?
        | (?:credentials|secrets?|client_secret[^/]*|service[-_]account[^/]*)\.(?:json|ya?ml|toml)
        | [._](?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|vault-token|my\.cnf|envrc)
        | \.\w+_history | \.env(?:[.-](?!example$|sample$|template$)[^/]*)?
      )(?:\.(?:bak|old|orig)|~)?$
    ) | \.(?:env|pem|key|ppk|p12|pfx|jks|keystore|kdbx|keychain(?:-db)?|tfstate|ovpn)$""",
    re.VERBOSE,
)
_PRIVATE_KEY = re.compile(rb"-----BEGIN[ A-Z0-9]{1,20}PRIVATE KEY|PuTTY-User-Key-File-")
_KEY_SEARCH_BYTES = 65_536

SENSITIVE_UPLOAD = Violation(
    "SOC2-001",
    "CRITICAL",
    "That file is of a kind that holds keys or credentials.",
    "Upload a different file.",
)


def is_sensitive_upload(path: str) -> bool:
    """By its name, by where its links lead and, since a key can have any name, by its start."""
    spellings = [path, unquote(path)]
    try:
        real = Path(os.path.realpath(os.path.expanduser(path.removeprefix("file://"))))
    except (OSError, ValueError):
        return any(map(is_sensitive_name, spellings))
    return any(map(is_sensitive_name, [*spellings, str(real)])) or _holds_private_key(real)


def is_sensitive_name(path: str) -> bool:
    plain = os.path.normpath(path.strip().replace("\\", "/")).replace("\\", "/")
    return bool(_SENSITIVE_PATH.search(plain.lower()))


def _holds_private_key(path: Path) -> bool:
    try:
        if not path.is_file():  # reading a pipe would hang
            return False
        with path.open("rb") as file:
            return bool(_PRIVATE_KEY.search(file.read(_KEY_SEARCH_BYTES)))
    except OSError:
        return False


def locate_upload(path: str, folders: Sequence[Path]) -> tuple[Path, Path]:
    """The path as named and with its links resolved. A relative one is sought in `folders`."""
    try:
        given = Path(os.path.expanduser(path))
        candidates = [folder / given for folder in folders] or [given]
        named = next((each for each in candidates if os.path.lexists(each)), candidates[0])
        return named, Path(os.path.realpath(named))
    except (OSError, ValueError):
        raise BrowserError("file_not_found", "That is not a file path; check it.") from None


def is_within(path: Path, places: Sequence[Path]) -> bool:
    return any(path.is_relative_to(os.path.realpath(place)) for place in places)


def download_violations(name: str, head: bytes, blocked: Sequence[str]) -> list[Violation]:
    """Judges the name that was offered, the name it would be saved under, and the first bytes."""
    names = (name.lower().rstrip(". "), safe_name(name).lower())
    extension = next((each for each in blocked for n in names if n.endswith(each)), None)
    if extension:
        cause = f"The download is a {extension} file"
    elif any(kind in blocked and start.match(head) for start, kind in _PROGRAM_HEADS):
        cause = "The download's first bytes show it to be a program"
    else:
        return []
    message = f"{cause}, which guard.blocked_download_extensions refuses."
    return [Violation("BROWSER-011", "CRITICAL", message, "Ask a person to fetch it.")]


def safe_name(suggested: str) -> str:
    """One visible path component that means nothing to a shell, a terminal or a Windows device."""
    base = re.split(r"[/\\]", unicodedata.normalize("NFKC", suggested))[-1]
    name = "".join(map(_safe_character, base)).lstrip(".-_ ").rstrip("._ ") or "download"
    if _WINDOWS_DEVICE.match(name):
        name = f"file-{name}"
    stem, suffix = _split_suffix(name)
    room = _NAME_BYTES - len(suffix.encode())
    return (stem.encode()[:room].decode(errors="ignore") + suffix).rstrip(". ")


def _safe_character(character: str) -> str:
    kind = unicodedata.category(character)
    if kind[0] in "LMN" or character in ".-_ ":
        return character
    return "" if kind == "Cf" else "_"


def _split_suffix(name: str) -> tuple[str, str]:
    suffix = _SUFFIX.search(name)
    return (name[: suffix.start()], suffix[0]) if suffix else (name, "")


def store_download(source: Path, suggested_name: str, folder: Path) -> Path:
    """Copy `source` into `folder`, for its owner alone, under a name that nothing else has."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with source.open("rb") as content:
            destination, descriptor = _create_unused(folder, safe_name(suggested_name))
            try:
                with open(descriptor, "wb") as saved:
                    shutil.copyfileobj(content, saved)
            except BaseException:
                destination.unlink()
                raise
    except OSError as error:
        raise BrowserError(
            "download_failed",
            f"The download could not be saved in {folder} ({error.strerror}); "
            "ask the operator to check files.download_folder.",
        ) from None
    return destination


def _create_unused(folder: Path, name: str) -> tuple[Path, int]:
    stem, suffix = _split_suffix(name)
    copies = itertools.count(2)
    # O_EXCL also refuses to follow a link that was planted under the name.
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    while True:
        try:
            return folder / name, os.open(folder / name, flags, 0o600)
        except FileExistsError:
            name = f"{stem}-{next(copies)}{suffix}"
