"""The Playwright core: launching, sessions, tabs, reading pages and acting on them."""
