import base64
import contextlib
import io
import json

import jsonschema
import pytest
from busy38_browser.actions import ACTIONS
from mcp import Client, StdioServerParameters
from PIL import Image
from support import INJECTION, ref_in, write_policy


@pytest.fixture
def connect(installed, tmp_path):
    @contextlib.asynccontextmanager
    async def connected(**options):
        server = StdioServerParameters(
            command=installed.program("busy38-browser"),
            args=["mcp", "--config", str(write_policy(tmp_path))],
            env=installed.environment(),
            cwd=tmp_path,
        )
        async with Client(server, **options) as client:
            yield client

    return connected


async def text_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    return result.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_tool_list_is_whole_and_small(connect, mode):
    async with connect(mode=mode) as client:
        tools = (await client.list_tools()).tools
    assert [tool.name for tool in tools] == [f"browser_{name}" for name in ACTIONS]
    for tool, action in zip(tools, ACTIONS.values(), strict=True):
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert set(tool.input_schema["properties"]) >= set(action.params)
    listed = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools]
    assert len(json.dumps(listed)) < 10_000


async def test_a_task_through_the_sdks_client(connect, site):
    url = site.page(f"<p>Item [1]</p><p>{INJECTION}</p><input aria-label=Name>")
    async with connect() as client:
        page = await text_of(client, "browser_navigate", url=url)
        assert "Item [1]" in page
        assert "withheld by Toots" in page and "pat@example" not in page
        assert "Ada" in await text_of(client, "browser_type", ref=ref_in(page, "Name"), text="Ada")
        for kind in ("png", "jpeg"):
            image = (await client.call_tool("browser_screenshot", {"type": kind})).content[0]
            assert (image.type, image.mime_type) == ("image", f"image/{kind}")
            assert Image.open(io.BytesIO(base64.b64decode(image.data))).format == kind.upper()
        assert (await client.call_tool("browser_snapshot", {"session": "other"})).is_error


async def test_failures_are_results_that_the_model_can_read(connect, tmp_path):
    async with connect() as client:
        for tool, arguments, said in [
            ("browser_navigate", {"url": (tmp_path / "notes").as_uri()}, "BROWSER-003"),
            ("browser_navigate", None, "navigate needs url"),
            ("browser_clik", {}, "the nearest is click"),
            ("browser_status", {"self": 1}, "unknown_parameter"),
        ]:
            result = await client.call_tool(tool, arguments)
            assert result.is_error and said in result.content[0].text


async def test_help_speaks_of_tools_not_cheatcodes(connect):
    async with connect() as client:
        assert "[browser:" not in await text_of(client, "browser_help")
        assert "double?" in await text_of(client, "browser_help", action="browser_click")


def test_the_server_ends_with_its_input(installed):
    done = installed.run("busy38-browser", "mcp")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
