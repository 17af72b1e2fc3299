"""From a keystroke in the workbench to what it changes on the page, in a real browser."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from playwright.sync_api import Page, sync_playwright

import rulegen
from benchmarks.timing import duration, print_table

KEYS = 20
# Resolves with the milliseconds from the next key to the frame after `selector`'s text changes.
WATCH = """selector => {
  const text = () => document.querySelector(selector)?.textContent, before = text();
  window.lag = new Promise(done => addEventListener("keydown", ({timeStamp}) => {
    const watcher = new MutationObserver(() => {
      if (text() === before) return;
      watcher.disconnect();
      requestAnimationFrame(() => done(performance.now() - timeStamp));
    });
    watcher.observe(document.body, {subtree: true, childList: true, characterData: true});
  }, {once: true, capture: true}));
}"""


def write_files(folder: Path, rows: int) -> None:
    """Write the example's loans, drawn again with noise, and 30 rules that end in a threshold."""
    random, loans = np.random.default_rng(0), pl.read_csv("examples/loans.csv")
    noisy = (pl.col(c) + pl.Series(random.integers(0, 30, rows)) for c in ("Price", "Income"))
    table = loans.sample(rows, with_replacement=True, seed=0).with_columns(noisy)
    table.write_csv(folder / "loans.csv")
    rules = rulegen.learn(table, "Status", method="tree", max_rules=29, holdout=0.2)
    first = "decide Status: bad, good\n  poor: if Income < 100 then bad\n"
    (folder / "loans.rules").write_text(rules.text.replace("decide Status: bad, good\n", first))


def lags(page: Page, selector: str, keys: list[str]) -> str:
    """Press the keys in turn, with a pause as in typing, and give the median and the worst lag."""
    found = []
    for at in range(KEYS):
        page.evaluate(WATCH, selector)
        page.keyboard.press(keys[at % len(keys)])
        found.append(page.evaluate("window.lag") / 1000)
        page.wait_for_timeout(100 + 150 * (at % 4))  # so that some keys meet the solver at work
    return f"{duration(median(found))}, {duration(max(found))}"


def timed(page: Page, folder: Path, *options: str) -> list[str]:
    command = [sys.executable, "-m", "rulegen", "edit", "loans.rules", "loans.csv", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, *options], cwd=folder, text=True, **pipes) as server:
        try:
            page.goto(server.stdout.readline())
            page.wait_for_selector(".plot")
            if options:
                page.get_by_role("button", name="All rows").click()
            page.locator(".cm-line", has_text="poor:").locator(".is-number").click()
            for key in ("End", *["ArrowLeft"] * len(" then bad")):
                page.keyboard.press(key)
            page.wait_for_timeout(2000)
            figures = lags(page, "[data-figure=moved]", ["Backspace", "0"])
            return [lags(page, ".has-error", ["$", "Backspace"]), figures]
        finally:
            server.send_signal(signal.SIGINT)


def main() -> None:
    broken_down = ("--event", "Status = bad", "--amount", "Amount", "--by", "Marital")
    kinds = {"the unseen fifth": (), "all, with event, amount and groups": broken_down}
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def lines():
            for rows in (100_000, 1_000_000):
                write_files(Path(folder), rows)
                for kind, options in kinds.items():
                    yield f"{rows:,}", kind, *timed(page, Path(folder), *options)

        print_table(
            ["Rows", "Figures of", "Mistake: median, worst", "Figures: median, worst"], lines()
        )


if __name__ == "__main__":
    main()
