"""Coverage-guided fuzzing of the parser, which is too slow for CI.

uv run --group dev --with atheris python -m tests.language.fuzz CORPUS_FOLDER -max_total_time=1800
"""

import random
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["rulegen"]):
    from rulegen.language.parser import parse
    from rulegen.language.printer import print_book
    from rulegen.plan.lower import lower, with_derived
    from rulegen.support.errors import RulegenError
    from rulegen.targets.python.module import decider
    from tests.helpers.random_rules import random_file
    from tests.language.test_errors import HEAD, MISTAKES


def read(data):
    """Any text gives rulegen's own error, or a book that prints, parses again and runs."""
    try:
        book = parse(data.decode(errors="ignore"))
    except RulegenError as error:
        assert str(error)
        return
    printed = print_book(book)
    again = parse(printed)
    assert again == book
    assert print_book(again) == printed
    plan = lower(book, with_derived(book))
    decide = decider(plan)
    if not any(input.is_required for input in plan.inputs):
        decide({input.name: None for input in plan.inputs})


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    corpus.mkdir(exist_ok=True)
    seeds = [random_file(random.Random(seed)) for seed in range(30)]
    seeds += [HEAD + typed for typed, _, _ in MISTAKES]
    seeds += [file.read_text(encoding="utf-8") for file in Path("tests/formats").glob("*.rules")]
    seeds += [file.read_text(encoding="utf-8") for file in Path("examples").glob("*.rules")]
    for number, text in enumerate(seeds):
        (corpus / f"seed-{number}").write_text(text, encoding="utf-8")
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
