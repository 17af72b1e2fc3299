"""How long the language server takes to answer a keystroke, as a real client sees it."""

import time
from collections.abc import Iterator
from statistics import median

from benchmarks import shapes
from benchmarks.timing import duration, print_table
from tests.helpers.editor import Editor

SIZES = (30, 2000)
KEYSTROKES = 12
MISTAKE = "\n  if x1 == 3 then"


def keystrokes(editor: Editor) -> Iterator[float]:
    """Type a mistake and take it out again, and time each until its diagnostics arrive."""
    for number in range(KEYSTROKES):
        is_mistake = number % 2 == 0
        old, new = ("\n  else", f"{MISTAKE}\n  else") if is_mistake else (MISTAKE, "")
        start = time.perf_counter()
        editor.type(old, new)
        found = editor.diagnostics()
        yield time.perf_counter() - start
        assert bool(found) == is_mistake


def keystrokes_beside_solver(editor: Editor, text: str, slow_rules: int = 5000) -> list[float]:
    """Time the keystrokes while the solver checks another file, long enough to outlast them."""
    slow = f"untitled:{slow_rules}"
    editor.open("\n".join(shapes.unrelated(slow_rules)), slow)
    editor.diagnostics()
    time.sleep(1)
    editor.open(text)
    editor.diagnostics()
    times = list(keystrokes(editor))
    is_still_busy = editor.heard[slow] == 1
    return times if is_still_busy else keystrokes_beside_solver(editor, text, 2 * slow_rules)


def answer(editor: Editor, method: str, after: str | None = None) -> float:
    start = time.perf_counter()
    assert editor.ask(method, after)
    return time.perf_counter() - start


def row(size: int) -> list[str]:
    editor, text = Editor(), "\n".join(shapes.tree(size))
    editor.open(text)
    editor.diagnostics()
    alone = list(keystrokes(editor))
    start = time.perf_counter()
    editor.diagnostics()
    solver = time.perf_counter() - start
    requests = [answer(editor, "completion", " if "), answer(editor, "semanticTokens/full")]

    beside = keystrokes_beside_solver(editor, text)
    editor.quit()
    typing = (f"{duration(median(each))} ({duration(max(each))})" for each in (alone, beside))
    return [f"{size:,}", *typing, *map(duration, [solver, *requests])]


if __name__ == "__main__":
    header = ["Rules", "Mistakes show", "With the solver busy", "Solver's findings"]
    print_table([*header, "Completion", "Colours"], [row(size) for size in SIZES])
