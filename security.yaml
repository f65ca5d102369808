# The browser's policy. It is read again whenever it changes; while it is invalid every call fails.
# A key left out takes its default. A commented key shows its default, or an example where marked.
# Paths are relative to this file. A host covers its subdomains and, unless it names one, every port.
# docs/configuration.md describes every key.
version: 1

# strict, moderate or permissive: presets for toots.strictness, guard.block_ip_literals and
# confidential.hosts. A key that you set overrides its preset.
security_level: strict

enable_toots_screening: true  # withhold passages that give the agent orders
enable_js_sandbox: true       # evaluate runs on an inert copy of the page
audit_all_actions: true       # no record, no action

toots:
  # strictness: high  # low, medium, high or paranoid
  # Scripts holding one of these are refused. Case-sensitive text, in which .* is a wildcard.
  block_patterns: ["eval(", "Function(", "document.write", "innerHTML.*script"]
  # extra_patterns: ["wire the money"]  # example: more passages to withhold
  # domains: {forum.example.com: paranoid}  # example

# What snapshots in the html format keep. Scripts and event handlers never pass.
sanitization:
  # allowed_tags: [p, div, span, h1, h2, h3, a, img]  # example
  blocked_attributes: [onload, onerror, onclick, onmouseover]

audit:
  # log_directory: ./audit_logs  # example; the default is in your data folder
  retention_days: 30

guard:
  # mode: enforce  # monitor records what it would refuse
  # allowed_domains: [example.com]  # example; the default is any public site
  # blocked_domains: [ads.example.com]  # example; wins over allowed_domains
  # allowed_schemes: [http, https]
  # block_ip_literals: true
  # block_punycode: true  # look-alike international names
  # block_url_credentials: true
  # block_zero_width: true
  # scan_typed_text: true  # card numbers, keys and tokens
  # scan_upload_paths: true
  # max_typed_text_length: 10000  # example
  # blocked_download_extensions: [.exe, .msi, .sh]  # example; replaces the default list

network:
  # allow_private_hosts: [localhost:3000]  # example; private addresses are otherwise closed
  # subresource_hosts: [cdn.example.net]  # example; pages may load from these despite allowed_domains
  # vpn_dns_ranges: [198.18.0.0/15]  # example; where your VPN's DNS puts public names
  # upstream_proxy: http://proxy.example.com:3128  # example

# Values that the agent can type but never see, each held in an environment variable.
secrets:
  # shop: {env: SHOP_PASSWORD, hosts: [shop.example.com]}  # example

# Sessions that keep their logins, and go only to these hosts.
profiles:
  # work: {hosts: [mail.example.com, login.example.com]}  # example

# After reading one of these hosts, the agent may write only to it and to those listed with it.
confidential:
  # hosts: {wiki.example.com: [tickets.example.com]}  # example
  # minutes: 30

files:
  # upload_folders: [./uploads]  # example; with none, nothing can be uploaded
  # download_folder: ./downloads  # example; these three default to your data folder
  # screenshot_folder: ./screenshots  # example
  # profile_folder: ./profiles  # example
  # screenshot_retention_hours: 24

# Each of these shows the agent text that a person does not see on the page.
reader:
  # image_descriptions: false
  # message_bodies: false  # in the replies of console and requests

browser:
  # executable: /usr/bin/chromium  # example
  # headless: true
  # idle_minutes: 15
  # endpoint: ws://grid.example.com:3000/  # example; use a browser that is already running
  # endpoint_protocol: playwright  # or cdp
  # remote_network_is_filtered: false

search:
  # searxng_url: https://searx.example.com  # example; without it, Brave and BRAVE_API_KEY

limits:
  # response_mb: 100
  # download_mb: 100
  # elements: 200000
  # frames: 50
  # tabs: 20
  # sessions: 32
  # script_chars: 100000

busy38:
  # async_handler: false  # true for a host that awaits its handlers
