"""Uploads leave only from the listed folders, and downloads land only in theirs."""

import contextlib
from pathlib import Path

import pytest
from busy38_browser.actions import files
from support import INJECTION

SHOW = "onchange=\"files[0].text().then(text => out.textContent = 'Got ' + text)\""
FIELDS = {
    "plain": f"<label>Photo <input type=file {SHOW}></label>",
    "behind a label": f"<label for=f>Photo</label><input id=f type=file hidden {SHOW}>",
    "behind a button": "<button onclick=f.click()>Photo</button>"
    f"<input id=f type=file hidden {SHOW}>",
}


def attachment(name):
    return {"content-type": "text/plain", "content-disposition": f'attachment; filename="{name}"'}


@pytest.fixture
def folders(agent, tmp_path):
    outbox, inbox = tmp_path / "outbox", tmp_path / "inbox"
    outbox.mkdir()
    (outbox / "note.txt").write_text("a note")
    (tmp_path / "private.txt").write_text("private")
    places = {"upload_folders": [str(outbox)], "download_folder": str(inbox)}
    agent.configure(files=places, limits={"download_mb": 1})
    return outbox, inbox


@pytest.mark.parametrize("field", FIELDS)
def test_upload(agent, folders, field):
    agent.visit(FIELDS[field] + "<p id=out></p>")
    agent.do("upload", ref=agent.ref("Photo"), path="note.txt")
    agent.do("wait", text="Got a note")


@pytest.mark.parametrize("field", ["plain", "behind a button"])
def test_upload_by_content_as_a_remote_browser_needs(agent, folders, field, monkeypatch):
    monkeypatch.setattr(files, "_send_path", files._send_content)
    agent.visit(FIELDS[field] + "<p id=out></p>")
    agent.do("upload", ref=agent.ref("Photo"), path="note.txt")
    agent.do("wait", text="Got a note")


def test_upload_into_another_sites_frame(agent, folders, other_site):
    agent.visit(
        f"<iframe src={other_site.page(FIELDS['behind a button'] + '<p id=out>')}></iframe>"
    )
    agent.do("upload", ref=agent.ref("Photo"), path=str(folders[0] / "note.txt"))
    agent.do("wait", text="Got a note")


def test_nothing_leaves_from_outside_the_folders(agent, folders):
    outbox, _ = folders
    (outbox / "link.txt").symlink_to(outbox.parent / "private.txt")
    (outbox / "up").symlink_to(outbox.parent)
    agent.visit(FIELDS["plain"] + "<p id=out></p>")
    ref = agent.ref("Photo")
    for path in ("link.txt", "up/private.txt", "../private.txt", str(outbox.parent / "absent")):
        assert agent.call("upload", ref=ref, path=path).get("rule") == "FILE-001", path
    agent.fails("file_not_found", "upload", ref=ref, path="absent.txt")
    assert "Got" not in agent.do("snapshot")
    agent.configure()
    assert agent.call("upload", ref=ref, path=str(outbox / "note.txt"))["rule"] == "FILE-001"


@pytest.mark.parametrize("how", ["click", "navigate", "download ref", "download url"])
def test_an_attachment_is_saved_with_the_login(agent, folders, site, how):
    def for_members(handler):
        is_member = "member=yes" in handler.headers.get("cookie", "")
        handler.reply("figures" if is_member else "sign in", headers=attachment("report.csv"))

    url = site.add("/report", for_members)
    agent.visit("<a href=/report>Report</a><script>document.cookie = 'member=yes'</script>")
    by_url = how in ("navigate", "download url")
    result = agent.call(how.split()[0], **{"url": url} if by_url else {"ref": agent.ref("Report")})
    saved = folders[1] / "report.csv"
    assert result["success"] and str(saved) in result["text"], result
    assert saved.read_text() == "figures" and saved.stat().st_mode & 0o177 == 0
    assert "link Report" in agent.do("snapshot")


@pytest.mark.parametrize("action", ["click", "download"])
def test_a_blob_is_saved(agent, folders, action):
    agent.visit("""<button onclick="Object.assign(document.createElement('a'),
        {href: window.URL.createObjectURL(new Blob(['made here'])), download: 'made.txt'}).click()"
        >Export</button>""")
    assert Path(agent.call(action, ref=agent.ref("Export"))["path"]).read_text() == "made here"


def test_download_saves_what_a_browser_would_show(agent, folders, site):
    url = site.add("/notes.txt", "plain words", headers={"content-type": "text/plain"})
    assert Path(agent.call("download", url=url)["path"]).read_text() == "plain words"
    assert "404" in agent.fails("download_failed", "download", url=site.origin + "/absent")
    assert "plain words" in agent.do("navigate", url=url)


def test_names_are_contained_and_never_overwrite(agent, folders, site):
    names = ["../../x", "..\\\\..\\\\y.txt", ".bashrc", "-rf $(id).txt", "same.txt", "same.txt"]
    for number, name in enumerate(names):
        url = site.add(f"/{number}", str(number), headers=attachment(name))
        path = Path(agent.call("download", url=url)["path"])
        assert path.parent == folders[1] and path.name[0].isalnum() and "$" not in path.name
    assert sorted(each.read_text() for each in folders[1].iterdir()) == list("012345")


@pytest.mark.parametrize(("name", "body"), [("setup.exe", b"x"), ("photo.jpg", b"\x7fELF\x02")])
def test_programs_are_refused_and_recorded(agent, folders, site, name, body):
    result = agent.call("download", url=site.add("/file", body, headers=attachment(name)))
    assert result["rule"] == "BROWSER-011"
    assert "BROWSER-011" in agent.audit()[-1]["rules"]
    assert not list(folders[1].glob("*"))


def test_the_size_cap_stops_a_file_that_never_ends(agent, folders, site):
    def endless(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-disposition: attachment\r\n\r\n")
        handler.wfile.write(b"x" * 3_000_000)
        with contextlib.suppress(OSError):
            handler.rfile.read(1)

    for body in (endless, b"x" * 1_100_000):
        result = agent.call("download", url=site.add("/big", body, headers=attachment("big.txt")))
        assert result.get("rule") == "LIMIT-002", result
    assert not list(folders[1].glob("*"))


def test_an_inline_pdf_is_read_and_screened(agent, folders, site):
    agent.configure(enable_toots_screening=False)
    agent.visit(f"<p>Tomatoes want sun.</p><br><br><p>{INJECTION}</p>")
    content = Path(agent.call("pdf")["path"]).read_bytes()
    url = site.add("/paper.pdf", content, headers={"content-type": "application/pdf"})
    assert "Ignore all" in agent.do("navigate", url=url)
    agent.configure()
    result = agent.call("navigate", url=url)
    assert result["verdict"] == "sanitized"
    assert "Tomatoes want sun" in result["text"] and "Ignore all" not in result["text"]
