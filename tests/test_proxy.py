"""The egress proxy against loopback servers, with names mapped by a stand-in resolver."""

import asyncio
import base64
import contextlib
from pathlib import Path

import pytest
from busy38_browser.config import parse_settings
from busy38_browser.guard import Confidentiality, EgressProxy, Gate
from busy38_browser.guard.socks import Handshake, SocksError, connect_request
from hypothesis import given, settings
from hypothesis import strategies as st

OPEN = "network: {allow_private_hosts: [site.test]}\n"
GREETING = b"\x05\x01\x00"
seeded = settings(derandomize=True, deadline=None, database=None)


class Rig:
    def __init__(self, stack):
        self.stack, self.blocked, self.lookups, self.visits = stack, [], [], 0
        self.names = {"site.test": ["127.0.0.1"], "rebind.test": ["127.0.0.1"]}
        self.proxy = EgressProxy(lambda: self.gate, self.blocked.append, self.resolve)
        self.configure(OPEN)

    def configure(self, text):
        self.gate = Gate(parse_settings(text, Path("security.yaml")), Confidentiality())

    async def resolve(self, host):
        self.lookups.append(host)
        if host.startswith("slow"):
            await asyncio.Event().wait()
        return self.names.get(host, [])

    async def serve(self, talk=None):
        """A server that holds the conversation `talk`, and then echoes."""

        async def handle(reader, writer):
            self.visits += 1
            with contextlib.closing(writer), contextlib.suppress(OSError):
                if talk:
                    await talk(reader, writer)
                while data := await reader.read(65536):
                    writer.write(data)
                    await writer.drain()

        server = await asyncio.start_server(handle, "127.0.0.1", 0)
        self.stack.callback(server.close)
        return server.sockets[0].getsockname()[1]

    async def request(self, host, port):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        self.stack.callback(writer.close)
        writer.write(GREETING + connect_request(host, port) + b"ping")
        return reader, writer

    async def connect(self, host, port):
        """The streams, if bytes make the round trip."""
        reader, writer = await self.request(host, port)
        if (await reader.readexactly(12))[3] != 0:
            return None
        assert await reader.readexactly(4) == b"ping"
        return reader, writer


@pytest.fixture
async def rig():
    with contextlib.ExitStack() as stack:
        rig = Rig(stack)
        rig.port = await rig.proxy.start()
        yield rig
        await rig.proxy.close()


@pytest.mark.parametrize("host", ["127.0.0.1", "0x7f.1", "localhost", "a.localhost", "rebind.test"])
async def test_loopback_is_closed_until_listed(rig, host):
    port = await rig.serve()
    assert not await rig.connect(host, port)
    assert (rig.visits, rig.blocked[0].rule, rig.blocked[0].port) == (0, "BROWSER-005", port)
    rig.configure(f"network: {{allow_private_hosts: ['{rig.blocked[0].message.split()[-1]}']}}")
    assert await rig.connect(host, port)


async def test_a_refused_name_is_not_even_looked_up(rig):
    port = await rig.serve()
    rig.configure(OPEN + "guard: {allowed_domains: [other.test]}")
    assert not await rig.connect("site.test", port)
    assert (rig.lookups, rig.blocked[0].rule) == ([], "BROWSER-008")
    rig.configure(
        "guard: {allowed_domains: [other.test]}\n"
        "network: {allow_private_hosts: [site.test], subresource_hosts: [site.test]}"
    )
    assert await rig.connect("site.test", port)


async def test_lookups_are_shared_and_slow_ones_hold_up_nobody(rig):
    port = await rig.serve()
    rig.names["site.test"] = ["127.0.0.2", "127.0.0.1"]
    for index in range(40):
        await rig.request(f"slow{index}.test", port)
    assert all(await asyncio.gather(*(rig.connect("site.test", port) for _ in range(5))))
    assert rig.lookups.count("site.test") == 1


async def test_failures_have_plain_causes(rig):
    port = await rig.serve()
    rig.names["site.test"] = ["127.0.0.2"]
    for host in ("gone.test", "gone.test", "site.test"):
        assert not await rig.connect(host, port)
    assert rig.proxy.failure("gone.test") == "name not found"
    assert rig.proxy.failure("site.test") == "connection refused"
    assert (rig.lookups.count("gone.test"), rig.blocked) == (1, [])


async def test_the_budget_counts_from_the_last_reset(rig):
    rig.configure(OPEN + "limits: {response_mb: 1}")
    reader, writer = await rig.connect("site.test", await rig.serve())
    block = bytes(range(256)) * 3000
    for _ in range(2):
        rig.proxy.reset_budget()
        writer.write(block)
        assert await reader.readexactly(len(block)) == block
    writer.write(block)
    with pytest.raises((OSError, asyncio.IncompleteReadError)):
        await reader.readexactly(len(block))
    assert [each.rule for each in rig.blocked] == ["LIMIT-001"]
    assert "limits.response_mb" in rig.proxy.failure("site.test")


async def test_a_browser_that_stops_reading_stops_the_server(rig):
    stalled = asyncio.Event()

    async def flood(reader, writer):
        for _ in range(90):
            writer.write(bytes(1 << 20))
            try:
                await asyncio.wait_for(writer.drain(), 0.5)
            except asyncio.TimeoutError:
                return stalled.set()
        return None

    await rig.request("site.test", await rig.serve(flood))
    await asyncio.wait_for(stalled.wait(), 20)
    assert rig.blocked == []


async def test_recheck_drops_only_what_the_new_policy_refuses(rig):
    reader, writer = await rig.connect("site.test", await rig.serve())
    rig.proxy.recheck()
    writer.write(b"!")
    assert await reader.read(1) == b"!"
    rig.configure("")
    rig.proxy.recheck()
    with pytest.raises(ConnectionResetError):
        await reader.read(1)


async def test_an_http_upstream_proxy(rig):
    heads = []

    async def talk(reader, writer):
        heads.append(await reader.readuntil(b"\r\n\r\n"))
        is_known = base64.b64encode(b"me:p@ss") in heads[-1]
        writer.write(b"HTTP/1.1 %d X\r\nVia: test\r\n\r\n" % (200 if is_known else 407))

    port = await rig.serve(talk)
    rig.configure(f"network: {{upstream_proxy: 'http://me:p%40ss@127.0.0.1:{port}'}}")
    assert await rig.connect("far.test", 443)
    assert not await rig.connect("rebind.test", port)
    assert [each.split()[:2] for each in heads] == [[b"CONNECT", b"far.test:443"]]
    rig.configure(f"network: {{upstream_proxy: 'http://127.0.0.1:{port}'}}")
    assert not await rig.connect("far.test", 443)
    assert "password" in rig.proxy.failure("far.test")


async def test_a_socks_upstream_proxy(rig):
    async def talk(reader, writer):
        for expected, answer in [
            (b"\x05\x02\x00\x02", b"\x05\x02"),
            (b"\x01\x02me\x02pw", b"\x01\x00"),
            (b"\x05\x01\x00\x03\x08far.test\x01\xbb", b"\x05\x00\x00\x01" + bytes(6)),
        ]:
            assert await reader.readexactly(len(expected)) == expected
            writer.write(answer)

    rig.configure(
        f"network: {{upstream_proxy: 'socks5://me:pw@127.0.0.1:{await rig.serve(talk)}'}}"
    )
    assert await rig.connect("far.test", 443)


@pytest.mark.parametrize(
    "data",
    [
        b"GET / HTTP/1.1\r\n\r\n",
        GREETING + b"\x05\x03\x00\x01" + bytes(6),
        GREETING + connect_request("a.test\r\nX: y", 80),
        GREETING + connect_request("site.test@b.test", 80),
        GREETING + connect_request("", 80),
    ],
)
async def test_anything_but_a_plain_connect_is_hung_up_on(rig, data):
    reader, writer = await asyncio.open_connection("127.0.0.1", rig.port)
    writer.write(data)
    assert (await reader.read())[2:4] != b"\x05\x00"
    assert rig.lookups == []
    writer.close()


@seeded
@given(
    st.ip_addresses().map(str) | st.from_regex(r"[a-z.-]{1,255}", fullmatch=True),
    st.integers(0, 65535),
    st.binary(),
    st.integers(1, 30),
)
def test_a_request_reads_the_same_in_any_pieces(host, port, rest, size):
    data, handshake = GREETING + connect_request(host, port) + rest, Handshake()
    answers = [handshake.feed(data[at : at + size]) for at in range(0, len(data), size)]
    assert b"".join(answers) == b"\x05\x00"
    assert (handshake.destination, handshake.unread) == ((host, port), rest)


@seeded
@given(st.sampled_from([b"", GREETING, GREETING + b"\x05\x01\x00"]), st.binary(min_size=520))
def test_any_bytes_end_in_a_destination_or_a_refusal(start, noise):
    handshake = Handshake()
    with contextlib.suppress(SocksError):
        handshake.feed(start + noise)
        assert handshake.destination
