"""Nothing is lost or leaked."""

import os
import socket
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from rulegen.support.limits import MAX_EDITED_CHARACTERS
from rulegen.workbench.storage import as_edited, as_stored
from tests.helpers.workbench import serving

SOCKET = "_nicegui_ws/socket.io/?EIO=4&transport="
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def get(address, path=None, **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.hostname, parts.port, timeout=30)
    connection.request("GET", path or parts.path, headers=headers)
    return connection.getresponse()


def test_each_request_and_socket_needs_the_key_this_host_and_this_origin(folder):
    with serving(folder, "policy.rules", "loans.csv", "--no-browser") as server:
        address, parts = server.address, urlsplit(server.address)
        key, port = parts.path, parts.port
        page = get(address)
        assert "frame-ancestors 'none'" in page.getheader("Content-Security-Policy")
        assert page.getheader("Referrer-Policy") == "no-referrer"
        script = next(w for w in page.read().decode().split('"') if w.endswith("nicegui.js"))
        routes = [("", {}, 200), (script.removeprefix(key), {}, 200), (f"{SOCKET}polling", {}, 200)]
        for path, headers, status in [*routes, (f"{SOCKET}websocket", UPGRADE, 101)]:
            assert get(address, key + path, **headers).status == status
            for wrong in ("/", f"{key[:-2]}/", f"{key[:-1]}x/", "/%C3%A9/", f"/x{key}"):
                assert get(address, wrong + path, **headers).status == 403
            for other in (
                {"Host": f"example.com:{port}"},
                {"Host": f"127.0.0.1:{port + 1}"},
                {"Origin": "http://example.com"},
                {"Origin": f"http://127.0.0.1:{port + 1}"},
                {"Origin": "null"},
            ):
                assert get(address, key + path, **headers | other).status == 403
        for path in ("loans.csv", "policy.rules", "downloads/x", "docs", "openapi.json"):
            assert get(address, key + path).status == 404
        # This is loopback too, so it would answer if the server listened on every address.
        if sys.platform == "linux":
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection(("127.0.0.2", port))


def test_the_browser_is_started_with_an_address_that_works_once(folder):
    script, record = folder / "browser", folder / "opened"
    script.write_text(f'#!/bin/sh\necho "$1" > {record}.part && mv {record}.part {record}\n')
    script.chmod(0o700)
    with serving(folder, env=os.environ | {"BROWSER": str(script)}) as server:
        for _ in range(300):
            time.sleep(0.1 * (not record.exists()))
        opened = record.read_text().strip()
        assert urlsplit(server.address).path not in opened
        assert get(opened).getheader("Location") == urlsplit(server.address).path
        assert get(opened).status == 403


def test_unsaved_text_survives_a_reload_a_closed_tab_and_the_end(edit, folder):
    tab, saved = edit("policy.rules", "loans.csv"), (folder / "policy.rules").read_text()
    tab.replace("< 70", "< 75 and")
    expect(tab.problems).to_contain_text("1 problem")
    tab.page.reload()
    expect(tab.line("poor:")).to_contain_text("< 75 and then")
    expect(tab.page.locator(".state")).to_have_text("Not saved")
    tab.page.close()
    again = tab.another()
    expect(again.line("poor:")).to_contain_text("< 75 and then")
    again.page.close()
    assert "\n+  poor: if Income < 75 and then bad\n" in tab.server.stop()
    assert (folder / "policy.rules").read_text() == saved


def test_saving_asks_first_if_the_file_changed_in_another_tab_or_on_disk(edit, folder):
    one, file = edit("policy.rules"), folder / "policy.rules"
    other = one.another()
    other.replace("< 70", "< 80")
    other.save()
    one.replace("< 70", "< 90")
    one.keyboard.press("Control+s")
    one.button("Cancel").click()
    assert "< 80" in file.read_text()
    expect(one.page.get_by_role("dialog")).to_have_count(0)
    one.button("Save").click()
    one.button("Replace it with my text").click()
    expect(one.page.locator(".state")).to_have_text("Saved")
    assert "< 90" in file.read_text()

    file.write_text(file.read_text().replace("< 90", "< 95"))
    expect(one.button("Load the changed file")).to_be_visible()
    one.replace("< 90", "< 99")
    one.keyboard.press("Control+s")
    one.button("Load it instead").click()
    expect(one.line("poor:")).to_contain_text("< 95")
    one.button("Undo").click()
    expect(one.line("poor:")).to_contain_text("< 99")
    assert "< 95" in file.read_text()


def test_files_that_are_deleted_meanwhile_lose_nothing(edit, folder, cli):
    file, table = folder / "policy.rules", folder / "loans.csv"
    tab, text, scored = edit(file, table), file.read_text(), cli("score", file, table).out
    file.unlink()
    table.unlink()
    expect(tab.page.locator(".state")).to_have_text("Not saved")
    expect(tab.button("Load the changed file")).to_have_count(0)
    assert tab.download("Scored rows")[1].decode() == scored
    tab.button("Save").click()
    tab.button("Write it again").click()
    expect(tab.page.locator(".state")).to_have_text("Saved")
    assert file.read_text() == text


def test_a_broken_file_is_never_compared_with_its_mended_text(edit, folder):
    file = folder / "policy.rules"
    file.write_text(file.read_text().replace("Income <", "Incom <"))
    tab = edit("policy.rules", "loans.csv")
    expect(tab.panel).to_contain_text("Mend what is underlined")
    tab.button("Write “Income”").click()
    expect(tab.figure("accuracy")).to_be_visible()
    tab.page.reload()
    expect(tab.page.locator(".basis")).to_contain_text("On 4,454 rows")


def test_after_a_reload_edits_are_still_compared_with_what_was_learned(edit):
    tab = edit("loans.csv")
    tab.choose("Column to decide", "Status")
    tab.page.get_by_label("Most rules").fill("2")
    tab.page.get_by_role("dialog").get_by_role("button", name="Learn").click()
    expect(tab.figure("moved")).to_have_text("0")
    tab.replace("else good", "else bad")
    expect(tab.figure("moved")).not_to_have_text("0")
    tab.page.reload()
    expect(tab.page.locator(".basis")).to_contain_text("Against the learned rules")
    expect(tab.figure("moved")).not_to_have_text("0")


def test_cells_and_names_are_shown_as_text(edit, folder):
    name, value = "<img src=x onerror=alert(1)>", "</script><b id=cell>{{7*7}}${1}"
    cases = [
        (n % 100, value if n % 3 else "=1+1", n % 100 > 40 and n % 3 and n % 7) for n in range(600)
    ]
    rows = (f"{size},{kind},{value if is_odd else 'no'}\n" for size, kind, is_odd in cases)
    (folder / "odd.csv").write_text(f"{name},:kind,y\n{''.join(rows)}")
    (folder / "odd.rules").write_text(
        f'input `{name}`: number\ndecide y: "{value}", no\n'
        f'  if `{name}` > 60 then "{value}"\n  else no\n'
    )
    tab = edit("odd.rules", "odd.csv")
    expect(tab.panel.locator("thead")).to_contain_text(name)
    expect(tab.panel.locator("tbody")).to_contain_text(value)
    tab.replace("> 60", "> 70")
    for title in ("Who moves", "Suggestions", "Try a case"):
        tab.open(title)
        expect(tab.panel).to_contain_text(value if title != "Try a case" else name)
        expect(tab.page.locator("#cell, img[src=x]")).to_have_count(0)
    assert b",'=1+1," in tab.download("Scored rows")[1]


def test_a_file_keeps_its_line_ends_and_its_byte_order_mark(edit, folder):
    file = folder / "policy.rules"
    file.write_bytes(stored := ("\ufeff" + file.read_text().replace("\n", "\r\n")).encode())
    tab = edit("policy.rules")
    tab.replace("< 70", "< 71")
    tab.save()
    assert file.read_bytes() == stored.replace(b"< 70", b"< 71")


def test_mixed_line_ends_stay_as_they_were():
    stored = "a\r\nb\nc\r\nd\re"
    assert as_stored(as_edited(stored), like=stored) == stored
    assert as_stored("a\nnew\nb\ne", like=stored) == "a\r\nnew\r\nb\ne"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["policy.rules", "absent.csv"], "absent.csv"),
        (["policy.rules", "--event", "x > 1"], "`--event` needs a table"),
        (["policy.rules", "-"], "cannot read standard input"),
        (["--port", "70000"], "from 0 to 65535"),
        (["latin.rules"], "not UTF-8"),
        (["long.rules"], "at most 500,000 characters"),
    ],
)
def test_bad_input_is_refused_before_any_address_is_given(
    cli, folder, monkeypatch, arguments, message
):
    monkeypatch.chdir(folder)
    (folder / "latin.rules").write_bytes(b"# caf\xe9\n")
    (folder / "long.rules").write_text("#" * (MAX_EDITED_CHARACTERS + 1))
    run = cli("edit", *arguments, "--no-browser")
    assert (run.status, run.out) == (2, "") and message in run.err


def test_a_port_that_is_taken_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = cli("edit", "--port", port)
    assert run.status == 2 and f"cannot listen on port {port}: address already in use" in run.err
