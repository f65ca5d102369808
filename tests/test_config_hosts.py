import pytest
from busy38_browser.config.hosts import host_matches, normalise_host_entry


@pytest.mark.parametrize(
    ("typed", "entry"),
    [
        (" Example.COM. ", "example.com"),
        ("*.example.com", "example.com"),
        (".example.com", "example.com"),
        ("https://example.com/", "example.com"),
        ("*://*.example.com/*", "example.com"),
        ("http://localhost:80/", "localhost:80"),
        ("localhost:*", "localhost"),
        ("München.de", "xn--mnchen-3ya.de"),
        ("0:0::1", "[::1]"),
        ("[::1]:3000", "[::1]:3000"),
        ("10.0.0.0/255.0.0.0", "10.0.0.0/8"),
        ("FD00::/8", "fd00::/8"),
    ],
)
def test_an_entry_has_one_spelling(typed, entry):
    assert normalise_host_entry(typed) == entry
    assert normalise_host_entry(entry) == entry


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("https://example.com/docs", "path '/docs'"),
        ("example.com?user=1", "user=1"),
        ("localhost:3000/1", "path '/1'"),
        ("example.com:99999", "port"),
        ("example.com:", "port"),
        ("*", "wildcard"),
        ("192.168.*", "wildcard"),
        ("10.1.2.3/8", "10.1.2.3 or 10.0.0.0/8"),
        ("10.0.0.0/33", "range"),
        ("3000", "not a host"),
        ("010.0.0.1", "not a host"),
        ("a.com\nb.com", "not a host"),
        ("a.com,b.com", "not a host"),
        ("", "not a host"),
        ("https://ada:hunter2@example.com/a", "password"),
    ],
)
def test_an_entry_is_never_read_as_more_than_it_says(typed, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        normalise_host_entry(typed)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("host", "entry", "port", "covered"),
    [
        ("example.com", "example.com", 443, True),
        ("A.b.Example.com.", "*.example.com", None, True),
        ("badexample.com", "example.com", None, False),
        ("example.com.evil.test", "example.com", None, False),
        ("example.com", "www.example.com", None, False),
        ("localhost", "localhost:3000", 3000, True),
        ("localhost", "localhost:3000", 3001, False),
        ("localhost", "localhost:3000", None, True),
        ("10.2.3.4", "10.0.0.0/8", 80, True),
        ("11.2.3.4", "10.0.0.0/8", 80, False),
        ("[::ffff:a02:304]", "10.0.0.0/8", 80, True),
        ("10.2.3.4.example.com", "10.0.0.0/8", 80, False),
        ("::1", "[::1]:80", 80, True),
        ("[::1]", "127.0.0.1", 80, False),
        ("", "example.com", None, False),
    ],
)
def test_what_an_entry_covers(host, entry, port, covered):
    assert host_matches(host, ["other.test", entry], port) is covered
