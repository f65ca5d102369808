"""Ordinary tasks go through at the default level, with the guard and Toots both on."""

from pathlib import Path
from urllib.parse import parse_qs

import pytest
from support import Agent

PASSWORD, CARD = "correct-horse-71", "4111111111111111"
TOKEN = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEifQ.c2lnbmF0dXJlLXBhcnQ"
SIGN_IN = "<input name=user aria-label=Email><input type=password name=pw aria-label=Password>"


def form(fields, action="/done"):
    return f"<form method=post action={action}>{fields}<button>Send</button></form>"


def send(agent):
    agent.site.add("/done", "Thank you")
    assert "Thank you" in agent.do("click", ref=agent.ref("Send"))
    body = [each.body for each in agent.site.requests if each.path == "/done"][-1]
    return parse_qs(body.decode())


def fill(agent, **values):
    agent.do("fill", fields={agent.ref(name): value for name, value in values.items()})


@pytest.fixture
def member(own_agent, monkeypatch) -> Agent:
    monkeypatch.setenv("SHOP_PASSWORD", PASSWORD)
    monkeypatch.setenv("SHOP_CARD", CARD)
    own_agent.configure(
        secrets={
            "shop": {"env": "SHOP_PASSWORD", "hosts": ["127.0.0.1", "localhost"]},
            "card": {"env": "SHOP_CARD", "hosts": ["127.0.0.1", "localhost"], "any_field": True},
        }
    )
    return own_agent


def test_sign_in_with_a_secret(member):
    member.visit(form(SIGN_IN))
    fill(member, Email="ada@example.com")
    member.do("type", ref=member.ref("Password"), secret="shop")
    assert send(member) == {"user": ["ada@example.com"], "pw": [PASSWORD]}


def test_sign_up_with_a_new_password_twice(agent):
    agent.visit(form(f"{SIGN_IN}<input type=password name=pw aria-label=Again>"))
    fill(agent, Email="ada@example.com", Password="plum-tree-88", Again="plum-tree-88")
    assert send(agent)["pw"] == ["plum-tree-88"] * 2


def test_single_sign_on_across_hosts(member, site, other_site):
    back = site.add("/callback", form("<input name=note aria-label=Note>")) + f"?id_token={TOKEN}"
    other_site.add("/authorize", "", status=302, headers={"location": back})
    member.visit(f"<a href={other_site.page(form(SIGN_IN, '/authorize'))}>Company login</a>")
    member.do("click", ref=member.ref("Company login"))
    fill(member, Email="ada@example.com")
    member.do("type", ref=member.ref("Password"), secret="shop", submit=True)
    fill(member, Note="Signed in")
    assert send(member) == {"note": ["Signed in"]}


def test_sign_on_in_a_popup(member, other_site):
    popup = other_site.page(f"""{SIGN_IN}
        <button onclick="opener.postMessage('Welcome, Ada', '*'); window.close()">Allow</button>""")
    member.visit(f"""<button onclick="window.open('{popup}')">Sign in</button>
        <script>onmessage = event => document.body.append(event.data)</script>""")
    member.do("click", ref=member.ref("Sign in"))
    member.do("type", ref=member.ref("Password"), secret="shop")
    member.do("click", ref=member.ref("Allow"))
    member.do("wait", text="Welcome, Ada")


def test_checkout_with_a_card_in_the_processors_frame(member, other_site):
    other_site.add("/charge", "Paid")
    frame = other_site.page(form("<input name=number aria-label=Card>", "/charge"))
    member.visit(f"<input aria-label=Address><iframe src={frame}></iframe>")
    fill(member, Address="12 Mill Lane, Bath BA1 1AA")
    member.do("type", ref=member.ref("Card"), secret="card", submit=True)
    member.do("wait", text="Paid")
    assert f"number={CARD}".encode() in [each.body for each in other_site.requests]


def test_a_one_time_code_key_by_key(agent):
    agent.visit(form("<input name=code aria-label=Code>"))
    for digit in "482913":
        agent.do("press", ref=agent.ref("Code"), key=digit)
    assert send(agent) == {"code": ["482913"]}


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(["+1 415 555 0132", "94103-1234", "1987-04-12"], id="contact details"),
        pytest.param(
            ["112-4837261-9054412", "1Z999AA10123456784", "978-0-306-40615-7"], id="order"
        ),
        pytest.param(["123", "12", "2030"], id="numbers that only look like one"),
        pytest.param(["Zoë 👩‍👩‍👧", "می‌خواهم", "你好"], id="other scripts"),
        pytest.param(
            ["Where do I find my API key?", "git show " + "3fa9c1" * 6, "v2"], id="support"
        ),
    ],
)
def test_a_form_with(agent, values):
    agent.visit(form("".join(f"<input name=v aria-label={name}>" for name in ("Aa", "Bb", "Cc"))))
    fill(agent, **dict(zip(("Aa", "Bb", "Cc"), values, strict=True)))
    assert send(agent) == {"v": values}


def test_copy_and_paste(agent):
    agent.visit(form("<input aria-label=From value=BLUE-42><input name=to aria-label=Coupon>"))
    agent.do("press", ref=agent.ref("From"), key="Control+a")
    agent.do("press", key="Control+c")
    agent.do("press", ref=agent.ref("Coupon"), key="Control+v")
    assert send(agent) == {"to": ["BLUE-42"]}


def test_a_link_with_the_sites_own_token(agent, site):
    url = site.add("/confirm", "Confirmed") + f"?access_token={TOKEN}"
    agent.visit(f"<a href={url}>Confirm</a>")
    assert "Confirmed" in agent.do("navigate", url=url)


def test_upload(agent, site, tmp_path):
    (tmp_path / "cv.txt").write_text("Ten years of gardening")
    agent.configure(files={"upload_folders": [str(tmp_path)]})
    agent.visit(form("<input type=file name=cv>", "/done enctype=multipart/form-data"))
    agent.do("upload", ref=agent.ref("file"), path="cv.txt")
    send(agent)
    assert any(b"Ten years of gardening" in each.body for each in site.requests)


def test_download_from_another_host(agent, other_site):
    url = other_site.add("/orders.csv", "id,total", headers={"content-type": "text/csv"})
    agent.visit(f"<a href={url}>Orders</a>")
    assert Path(agent.call("download", ref=agent.ref("Orders"))["path"]).read_text() == "id,total"


def test_answer_a_prompt(agent):
    agent.visit("<button onclick=\"this.textContent = prompt('Name?')\">Rename</button>")
    agent.do("click", ref=agent.ref("Rename"))
    assert "Spring list" in agent.do("dialog", text="Spring list")


def test_file_a_ticket_from_the_wiki(own_agent, site, other_site):
    own_agent.configure(confidential={"hosts": {"localhost": ["127.0.0.1"]}})
    own_agent.do("navigate", url=other_site.page("The boiler is due for a service."))
    own_agent.visit(form("<textarea name=body aria-label=Ticket></textarea>"))
    fill(own_agent, Ticket="Service the boiler")
    assert send(own_agent) == {"body": ["Service the boiler"]}
