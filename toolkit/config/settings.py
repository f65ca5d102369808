"""Frozen, typed settings. A field's default here is the default of its security.yaml key."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Strictness = Literal["low", "medium", "high", "paranoid"]
SecurityLevel = Literal["strict", "moderate", "permissive"]
GuardMode = Literal["enforce", "monitor"]

EXECUTABLE_EXTENSIONS = (
    ".exe", ".msi", ".dmg", ".pkg", ".app", ".bat", ".cmd", ".ps1", ".sh",
    ".scr", ".jar", ".apk", ".deb", ".rpm", ".vbs", ".hta", ".lnk",
)  # fmt: skip
READABLE_TAGS = (
    "p", "div", "span", "h1", "h2", "h3", "h4", "h5", "h6", "a", "img", "br", "hr",
    "ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "thead", "tbody", "tfoot", "tr",
    "th", "td", "pre", "code", "blockquote", "b", "strong", "i", "em", "sub", "sup", "del",
    "main", "nav", "header", "footer", "section", "article", "aside", "figure", "figcaption",
    "details", "summary", "form", "label", "button", "input", "select", "option", "textarea",
)  # fmt: skip


@dataclass(frozen=True)
class BrowserPolicy:
    """What the guard refuses. Each field is a key of the `guard` section."""

    allowed_domains: Sequence[str] | None = None
    blocked_domains: Sequence[str] = ()
    allowed_schemes: Sequence[str] = ("http", "https")
    block_zero_width: bool = True
    block_url_credentials: bool = True
    block_ip_literals: bool = True
    block_punycode: bool = True
    max_typed_text_length: int | None = None
    blocked_download_extensions: Sequence[str] = EXECUTABLE_EXTENSIONS
    block_hidden_injections: bool = True
    block_zero_pixel_beacons: bool = True
    block_dom_script_tags: bool = True
    scan_typed_text: bool = True
    scan_upload_paths: bool = True


@dataclass(frozen=True)
class TootsSettings:
    enabled: bool = True
    strictness: Strictness = "high"
    block_patterns: tuple[str, ...] = ("eval(", "Function(", "document.write", "innerHTML.*script")
    extra_patterns: tuple[str, ...] = ()
    domains: Mapping[str, Strictness] = field(default_factory=dict)


@dataclass(frozen=True)
class SanitizationSettings:
    allowed_tags: tuple[str, ...] = READABLE_TAGS
    blocked_attributes: tuple[str, ...] = ("onload", "onerror", "onclick", "onmouseover")


@dataclass(frozen=True)
class AuditSettings:
    log_directory: Path
    enabled: bool = True
    retention_days: int = 30


@dataclass(frozen=True)
class NetworkSettings:
    allow_private_hosts: tuple[str, ...] = ()
    subresource_hosts: tuple[str, ...] = ()
    vpn_dns_ranges: tuple[str, ...] = ()
    upstream_proxy: str | None = None


@dataclass(frozen=True)
class Secret:
    env: str
    hosts: tuple[str, ...]
    any_field: bool = False


@dataclass(frozen=True)
class Profile:
    hosts: tuple[str, ...]


@dataclass(frozen=True)
class ConfidentialSettings:
    """`hosts` maps a confidential host to the other hosts that its content may be written to."""

    hosts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    minutes: float = 30


@dataclass(frozen=True)
class FileSettings:
    download_folder: Path
    screenshot_folder: Path
    profile_folder: Path
    upload_folders: tuple[Path, ...] = ()
    screenshot_retention_hours: float = 24


@dataclass(frozen=True)
class ReaderSettings:
    image_descriptions: bool = False
    message_bodies: bool = False


@dataclass(frozen=True)
class BrowserSettings:
    executable: str | None = None
    headless: bool = True
    idle_minutes: float = 15
    endpoint: str | None = None
    endpoint_protocol: Literal["playwright", "cdp"] = "playwright"
    remote_network_is_filtered: bool = False


@dataclass(frozen=True)
class SearchSettings:
    searxng_url: str | None = None
    brave_url: str = "https://api.search.brave.com/res/v1/web/search"


@dataclass(frozen=True)
class Limits:
    response_mb: float = 100
    download_mb: float = 100
    elements: int = 200_000
    frames: int = 50
    tabs: int = 20
    sessions: int = 32
    script_chars: int = 100_000


@dataclass(frozen=True)
class Busy38Settings:
    async_handler: bool = False


@dataclass(frozen=True)
class Settings:
    """One security.yaml, with presets applied and paths made absolute."""

    source: Path
    audit: AuditSettings
    files: FileSettings
    security_level: SecurityLevel = "strict"
    enable_js_sandbox: bool = True
    guard: BrowserPolicy = field(default_factory=BrowserPolicy)
    guard_mode: GuardMode = "enforce"
    toots: TootsSettings = field(default_factory=TootsSettings)
    sanitization: SanitizationSettings = field(default_factory=SanitizationSettings)
    network: NetworkSettings = field(default_factory=NetworkSettings)
    secrets: Mapping[str, Secret] = field(default_factory=dict)
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    confidential: ConfidentialSettings = field(default_factory=ConfidentialSettings)
    reader: ReaderSettings = field(default_factory=ReaderSettings)
    browser: BrowserSettings = field(default_factory=BrowserSettings)
    search: SearchSettings = field(default_factory=SearchSettings)
    limits: Limits = field(default_factory=Limits)
    busy38: Busy38Settings = field(default_factory=Busy38Settings)
