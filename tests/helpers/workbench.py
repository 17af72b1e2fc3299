"""Starts `rulegen edit`, and works its page as a user would."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect

expect.set_options(timeout=15_000)


class Server:
    def __init__(self, folder, *arguments, **settings):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "rulegen", "edit", *map(str, arguments)],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **settings,
        )
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.stderr.read()
        self.errors = None

    def stop(self):
        """Press Ctrl+C, and give all that went to standard error."""
        if self.errors is None:
            self.process.send_signal(signal.SIGINT)
            self.errors = self.process.communicate(timeout=30)[1]
        return self.errors


@contextmanager
def serving(folder, *arguments, **settings):
    server = Server(folder, *arguments, **settings)
    try:
        yield server
        assert "Traceback" not in server.stop(), server.errors
        assert server.process.returncode == 0
    finally:
        server.process.kill()


class Tab:
    """One browser tab. `trouble` lists its script errors, and each request to another address."""

    def __init__(self, context, address):
        self.page, self.trouble = context.new_page(), []
        self.page.on("pageerror", lambda error: self.trouble.append(error.message))
        self.page.on("dialog", lambda dialog: self.trouble.append(dialog.message))
        self.page.on(
            "console", lambda said: said.type == "error" and self.trouble.append(said.text)
        )
        self.page.on(
            "request", lambda sent: sent.url.startswith(address) or self.trouble.append(sent.url)
        )
        self.page.goto(address)
        self.editor = self.page.get_by_role("textbox", name="Rules", exact=True)
        self.problems = self.page.get_by_role("region", name="Problems")
        self.panel = self.page.get_by_role("tabpanel")
        self.keyboard = self.page.keyboard
        expect(self.page.locator(".cm-content")).to_be_visible()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def figure(self, name):
        return self.page.get_by_role("region", name="Figures").locator(f"[data-figure={name}]")

    def line(self, words):
        return self.page.locator(".cm-line", has_text=words)

    def margin(self):
        return self.page.locator(".margin-figures, .margin-idle")

    def open(self, title):
        self.page.get_by_role("tab", name=title).click()

    def choose(self, field, option):
        self.page.get_by_role("combobox", name=field).click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def enter(self, field, words):
        """Type an expression that the field does not offer, once its list has opened."""
        expect(self.page.get_by_role("listbox")).to_have_count(0)
        self.page.get_by_role("combobox", name=field).click()
        expect(self.page.get_by_role("listbox")).to_be_visible()
        self.keyboard.type(words)
        self.keyboard.press("Enter")

    def replace(self, old, new):
        """Select some words with the keyboard, and type over them."""
        line = self.line(old).first
        line.click()
        self.keyboard.press("End")
        self.keyboard.press("End")  # The first goes to where a long line wraps.
        rest = line.text_content().rpartition(old)[2]
        for key, text in (("ArrowLeft", rest), ("Shift+ArrowLeft", old)):
            for _ in text:
                self.keyboard.press(key)
        self.keyboard.type(new)

    def save(self):
        self.keyboard.press("Control+s")
        expect(self.page.locator(".state")).to_have_text("Saved")

    def download(self, item):
        self.button("Download").click()
        with self.page.expect_download() as download:
            self.page.get_by_text(item, exact=True).click()
            if item == "SQL…":
                expect(self.page.locator(".query")).to_contain_text("SELECT")
                self.page.get_by_role("dialog").get_by_role("button", name="Download").click()
        expect(self.page.locator(".q-menu")).to_have_count(0)
        return download.value.suggested_filename, download.value.path().read_bytes()

    def wait_for_figures(self):
        expect(self.page.locator("[data-figures]")).to_have_attribute(
            "data-figures", re.compile("current")
        )
