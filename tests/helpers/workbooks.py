"""Makes and edits workbooks as people do, and compares rules before and after a conversion."""

import json
import random
from collections import Counter
from dataclasses import replace

import openpyxl

import rulegen
from rulegen.language.printer import print_book
from rulegen.language.syntax.lexer import tokenize
from rulegen.model.expressions import Compare, Constant, Name
from rulegen.model.fingerprint import fingerprint
from rulegen.model.statements import (
    Case,
    Comments,
    Decision,
    Holdout,
    Implication,
    Measured,
    Monotonicity,
    TestCase,
)
from tests.helpers.random_rules import DATES, NUMBERS, TIMES, random_declared_file, random_file

# Text that a spreadsheet, or the notation of a cell, could take for something else.
AWKWARD = [
    *("=1+1", "007", "1-2", "TRUE", "any", "-", "*", "all", "else", "+44", "@home", "18+", "1,000"),
    *("a, b", "a", "b", "not a", "a or b", "fire and theft", "> 5", "in (a)", "(none)", "is b"),
    *("“curly”", "'single'", '12" pizza', "`tick`", "round(x)", "starts with a", "a to b", "#N/A"),
    *("_x0041_", "<r>x</r>", "tab\there", "2024-01-31", "between a and b", "not missing", "a(b"),
    *("it < 5", "[1..2)", "Total"),
    *("http://example.org", "a\r\nb", "😀", "50%", "1e3", "includes a", "→ x", "a\u00a0b"),
]
COMMENTS = ["# plain", "#tight", "## two", "#", "# =SUM(A1)", '# "q", `b`', "#   wide", "# 007"]


def typed(path, *rows, merged=(), title="Sheet1"):
    """A workbook of one sheet with these rows."""
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def rules_in(text):
    """The lines of a rule file that are rules, with single spaces."""
    lines = (" ".join(line.split()) for line in text.splitlines() if line.startswith("  "))
    return [line for line in lines if not line.startswith(("#", "measured"))]


def random_rules(seed):
    """Random rules with awkward text, comments everywhere, tests and records of measuring."""
    rng = random.Random(seed)
    text = rng.choice([random_file, random_declared_file])(rng)
    if seed % 2:
        words = ["rain", "Sunny", "no wind", "Köln", "straße", "Éclair", "多云", "food, retail"]
        for word, other in zip(words, rng.sample(AWKWARD, len(words)), strict=True):
            text = text.replace(f'"{word}"', json.dumps(other))
    book = rulegen.parse(text).book
    statements = [_measured(each, book, rng) for each in book.statements]
    for _ in range(rng.randint(0, 4)):
        statements.insert(rng.randint(1, len(statements)), _test(book, rng))
    text = print_book(replace(book, statements=tuple(statements)))
    return rulegen.parse(_commented("version 2\n" * (rng.random() < 0.2) + text, rng))


def _measured(statement, book, rng):
    if not isinstance(statement, Decision) or rng.random() < 0.4:
        return statement
    digest = fingerprint(book, statement) if rng.random() < 0.8 else "0badc0de"
    holdout = rng.choice([None, Holdout(0.2, ("a b", "c"), None, 500, "9ac3e1f0b2c4")])
    measured = Measured(
        "my “data”.csv", digest, where=rng.choice([None, 'x ≥ "y"']), holdout=holdout
    )
    return replace(statement, measured=measured)


def _test(book, rng):
    inputs = [Name(input.name, input.type) for input in book.inputs]
    results = [name for name in book.attributes if name not in inputs]
    number = next(name for name in inputs if name.type.kind == "number")
    totals = [name for name in results if name.type.kind == "number"]
    if totals and rng.random() < 0.3:
        premise, conclusion = (Compare(">", n, Constant(1.0, n.type)) for n in (number, totals[0]))
        return rng.choice(
            [Monotonicity(totals[-1], number, False), Implication(premise, conclusion)]
        )

    def case(names):
        pools = {"number": NUMBERS, "date": DATES, "date time": TIMES, "text": AWKWARD}
        values = [[None, *(name.type.outcomes or pools[name.type.kind])] for name in names]
        return Case(tuple(zip(names, map(rng.choice, values), strict=True)), rng.random() < 0.5)

    given = rng.choice([inputs, rng.sample(inputs, rng.randint(0, len(inputs)))])
    return TestCase(case(given), case(rng.sample(results, rng.randint(1, min(2, len(results))))))


def _commented(text, rng):
    """Put comments after some lines, and some in the middle of statements."""
    pieces, end = [], 0
    for token in tokenize(text):
        is_last = text[token.end_pos :].startswith("\n")
        if rng.random() < (0.3 if is_last else 0.01):
            comment = rng.choice(COMMENTS)
            forms = [" {}\n", *(["\n{}", "\n\n{}", " {}", "\n{0}\n\n{0}"] * is_last)]
            pieces += text[end : token.end_pos], rng.choice(forms).format(comment)
            end = token.end_pos
    return rng.choice(["", "# top\n#\n# more\n\n", "# above\n"]) + "".join(pieces) + text[end:]


def essentials(rules):
    """All that a conversion must keep: the logic by its fingerprint, and all else as it is."""
    book = rulegen.parse(rules.text).book

    def said(written):
        above, inside, beside = written.comments if written else Comments()
        return Counter(filter(None, [*above, *(text for _, text in inside), beside]))

    def kept(each):
        if not isinstance(each, Decision):
            return each, said(each), said(getattr(each, "measured", None))
        rows = [(r.label, r.outcomes, r.evidence, r.is_always, said(r)) for r in each.rules]
        heading = replace(each, rules=()), said(each), said(each.measured)
        return heading, fingerprint(book, each), rows

    ends = [list(filter(None, lines)) for lines in (book.header, book.footer)]
    return book.version, said(book.version), ends, list(map(kept, book.statements))
