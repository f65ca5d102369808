import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import MappingProxyType

import pytest
from busy38_browser.audit import AuditLog, locking, verify
from busy38_browser.audit.folder import HEAD_NAME, lines_backwards
from busy38_browser.audit.records import Link, encode_fields, seal
from busy38_browser.config import AuditSettings
from busy38_browser.errors import AuditError
from busy38_browser.untrusted import Untrusted

WRITER = """
import os, pathlib, sys, threading
from busy38_browser.audit import AuditLog
from busy38_browser.config import AuditSettings
log = AuditLog(AuditSettings(pathlib.Path(sys.argv[1])))
"""
# Written by the first release. Every later one must verify it and carry on from it.
VERSION_1 = (
    b'{"v":1,"seq":1,"time":"2027-01-01T09:00:00.000Z","pid":41,"event":"intent",'
    b'"prev":"0000000000000000000000000000000000000000000000000000000000000000",'
    b'"hash":"38c6d8ec441511a24ee8c1cb774f42634a0aa9be4b9d879bbdd14b9d4f12afca"}\n'
)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "logs"


@pytest.fixture
def log(folder):
    return AuditLog(AuditSettings(folder))


@pytest.fixture
def write_on(log, monkeypatch):
    def write(day, count=3):
        monkeypatch.setattr("busy38_browser.audit.log._now", lambda: f"{day}T12:00:00.000Z")
        for n in range(count):
            log.write({"n": n})

    return write


def files(folder):
    return sorted(folder.glob("*.jsonl"))


def records(folder):
    return [json.loads(line) for path in files(folder) for line in path.read_bytes().splitlines()]


def edit(path, change):
    path.write_bytes(b"".join(change(path.read_bytes().splitlines(keepends=True))))


def run_writer(folder, script):
    command = [sys.executable, "-W", "ignore", "-c", WRITER + script, folder]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_records_are_private_ascii_lines_in_a_chain(log, folder):
    text = "é\n\x1b[2J\x7f\u2028\ud800"
    log.write({"event": "intent", "params": {"text": text}, "seq": 99})
    log.close()
    log.write({})
    first, second = records(folder)
    assert (first["v"], first["seq"], first["pid"]) == (1, 1, os.getpid())
    assert first["params"] == {"text": text}
    assert second["prev"] == first["hash"] != second["hash"] == verify(folder).last_hash
    assert all(32 <= byte < 127 for byte in files(folder)[0].read_bytes().replace(b"\n", b""))
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_any_value_can_be_recorded(log, folder):
    loop = []
    loop.append(loop)
    odd = MappingProxyType({(1,): float("nan"), "loop": loop, "page": Untrusted("raw")})
    log.write({"params": odd, "big": 10**5000, "ok": True})
    (record,) = records(folder)
    assert record["params"] == {
        "(1,)": "nan",
        "loop": ["(nested too deeply)"],
        "page": "Untrusted()",
    }
    assert (int(record["big"], 16), record["ok"]) == (10**5000, True)


def test_a_disabled_log_writes_nothing(folder):
    log = AuditLog(AuditSettings(folder, enabled=False))
    log.write({})
    log.close()
    assert not folder.exists()
    with pytest.raises(AuditError, match="no audit log"):
        verify(folder)


def test_a_log_of_the_first_release_is_carried_on(folder, write_on):
    folder.mkdir()
    (folder / "browser-audit-2027-01-01.jsonl").write_bytes(VERSION_1)
    assert "head is missing" in verify(folder).notes[0]
    write_on("2027-01-02")
    result = verify(folder)
    assert (result.records, result.problems, result.notes) == (4, [], [])


def rehash(line):
    old = json.loads(line)
    before = Link(old["seq"] - 1, b"", old["prev"].encode())
    return seal(encode_fields({"n": "forged"}), before, old["time"], old["pid"])[0]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda x: [x[0], x[1].replace(b'"n":1', b'"n":7'), x[2]], "line 2: edited"),
        (lambda x: [x[0], x[1], x[2].replace(b'"n":2', b'"n":7')], "line 3: edited"),
        (lambda x: [x[0], x[1][:50] + b"\n", x[2]], "line 2: edited"),
        (lambda x: [x[0], b'{"n":5}\n', x[1], x[2]], "line 2: edited"),
        (lambda x: [x[0], x[2]], "line 2: record 2 was removed"),
        (lambda x: x[1:], "line 1: record 1 was removed"),
        (lambda x: x[:2], "record 3 was removed from the end"),
        (lambda x: [], "records 1 to 3 were removed"),
        (lambda x: [x[0], x[2], x[1]], "out of order"),
        (lambda x: [x[0], x[1], x[1], x[2]], "out of order"),
        (lambda x: [x[0], rehash(x[1]), x[2]], "given a new hash"),
        (lambda x: [x[0], x[1], rehash(x[2])], "disagrees"),
    ],
)
def test_tampering_is_found_and_later_writes_do_not_hide_it(folder, write_on, change, problem):
    write_on("2027-01-01")
    assert verify(folder).ok
    edit(files(folder)[0], change)
    assert problem in " ".join(verify(folder).problems)
    write_on("2027-01-01")
    assert not verify(folder).ok


@pytest.mark.parametrize(
    ("which", "problem"), [(0, "sooner than"), (1, "records 4 to 6"), (2, "records 7 to 9")]
)
def test_a_removed_file_is_found(folder, write_on, which, problem):
    for day in ("2027-01-01", "2027-01-02", "2027-01-03"):
        write_on(day)
    files(folder)[which].unlink()
    assert problem in verify(folder, retention_days=2).problems[0]


def test_retention_deletes_only_our_expired_files(folder, write_on):
    write_on("2027-01-01")
    write_on("2027-01-02")
    others = [folder / name for name in ("2020-01-01.jsonl", "browser-audit-2020-01-01.jsonl.gz")]
    for path in others:
        shutil.copy(files(folder)[-1], path)
    link = folder / "browser-audit-2020-01-02.jsonl"
    link.symlink_to(others[0])
    namesake = folder / "browser-audit-2020-01-03.jsonl"
    namesake.write_text("someone else's\n")
    write_on("2027-02-01")
    assert all(path.exists() for path in (*others, link, namesake))
    namesake.unlink()
    result = verify(folder, retention_days=30)
    assert (result.ok, result.records) == (True, 6)
    assert "starts at record 4" in result.notes[0]


def test_a_clock_set_back_keeps_the_order(folder, write_on):
    write_on("2027-01-02")
    write_on("2027-01-01")
    assert verify(folder).ok
    assert len(files(folder)) == 1


@pytest.mark.parametrize("next_day", ["2027-01-01", "2027-01-02"])
@pytest.mark.parametrize("kept", [1, 60, -40, -2, -1, None])
def test_a_kill_at_any_point_of_a_write_is_survived(folder, write_on, kept, next_day):
    write_on("2027-01-01")
    head = (folder / HEAD_NAME).read_bytes()
    write_on("2027-01-01", 1)
    (folder / HEAD_NAME).write_bytes(head)
    edit(files(folder)[0], lambda lines: [*lines[:-1], lines[-1][:kept]])
    torn = kept not in (-1, None)
    for expected in (4 - torn, 5 - torn):
        result = verify(folder)
        assert (result.ok, result.records) == (True, expected)
        assert ["torn" in note for note in result.notes] == [True] * torn
        write_on(next_day, 1)
    assert [record["seq"] for record in records(folder)] == list(range(1, 7 - torn))


def test_writers_that_are_really_killed_leave_a_sound_log(log, folder):
    script = "threading.Timer(0.03, os.kill, (os.getpid(), 9)).start()\n"
    script += "while True: log.write({'text': 'x' * 200_000})"
    assert [run_writer(folder, script).returncode for _ in range(2)] == [-9, -9]
    log.write({"last": True})
    assert verify(folder).ok
    assert records(folder)[-1]["last"]


def test_threads_processes_and_forks_share_one_chain(log, folder):
    script = """
def work():
    for _ in range(200): log.write({})
thread = threading.Thread(target=work)
thread.start()
child = os.fork()
work()
if child == 0: os._exit(0)
thread.join()
os.waitpid(child, 0)
"""
    with ThreadPoolExecutor(6) as pool:
        writers = [pool.submit(run_writer, folder, script) for _ in range(2)]
        list(pool.map(log.write, [{}] * 400))
        while not all(writer.done() for writer in writers):
            assert verify(folder).problems == []
    result = verify(folder)
    assert (result.ok, result.records) == (True, 1600)


def test_a_disk_that_fills_fails_the_write_and_no_more(log, folder):
    script = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
log.write({})
log.write({"text": "x" * 2000})
"""
    assert "AuditError: Cannot write the audit log" in (errors := run_writer(folder, script).stderr)
    assert "File too large" in errors.splitlines()[-1]
    log.write({})
    assert verify(folder).ok
    assert "xxx" in records(folder)[1]["torn_before"]


def test_a_deleted_folder_is_made_again(log, folder):
    log.write({})
    shutil.rmtree(folder)
    log.write({"after": True})
    assert [record["after"] for record in records(folder)] == [True]
    assert verify(folder).ok


def test_the_true_cause_is_named(log, folder):
    folder.write_text("a file")
    with pytest.raises(AuditError, match="Not a directory"):
        log.write({})


def test_a_link_does_not_redirect_the_log(log, folder, tmp_path):
    folder.mkdir()
    (folder / HEAD_NAME).symlink_to(tmp_path / "elsewhere")
    with pytest.raises(AuditError, match="symbolic link"):
        log.write({})
    assert not (tmp_path / "elsewhere").exists()


def test_a_stuck_writer_fails_the_call_instead_of_hanging_it(log, folder, monkeypatch):
    log.write({})
    monkeypatch.setattr(locking, "WAIT_SECONDS", 0)
    with (folder / HEAD_NAME).open() as held:
        locking.lock(held.fileno())
        with pytest.raises(AuditError, match="another writer"):
            log.write({})
    log.write({})
    assert verify(folder).records == 2


def test_lines_of_any_length_are_read_backwards(tmp_path):
    lines = [b"x" * size + b"\n" for size in (0, 5, 300_000, 65_535, 0, 65_531)] + [b"torn"]
    (tmp_path / "log").write_bytes(b"".join(lines))
    assert list(lines_backwards(tmp_path / "log")) == lines[::-1]
