"""The `measured` line and its details."""

from dataclasses import replace

import pytest

import rulegen
from rulegen import RulegenError
from rulegen.language.printer import print_book
from rulegen.language.rewrite import with_evidence_of
from rulegen.model.statements import Holdout

RULES = 'decide y: a, b\n  else a  [1 of 2]\n  measured "t.csv" 3f9a1c2e'
HOLDOUT = 'holdout 0.2 of 500 rows by (of, learned, "if", "2", "a b") 0ac3e1f0b2c4'
DETAILS = f', learned 12345e67, weight rows, where "k = \\"a\\"", {HOLDOUT}, repeats 1, seen'


def with_details(book, **details):
    (decision,) = book.decisions
    measured = replace(decision.measured, **details)
    return replace(book, statements=(replace(decision, measured=measured),))


def test_every_detail_reads_back():
    book = rulegen.parse(RULES + DETAILS).book
    measured = book.decisions[0].measured
    assert (measured.learned, measured.weight, measured.where) == ("12345e67", "rows", 'k = "a"')
    columns = ("of", "learned", "if", "2", "a b")
    assert measured.holdout == Holdout(0.2, columns, 1, 500, "0ac3e1f0b2c4", is_seen=True)
    assert print_book(book) == f"{RULES}{DETAILS}\n"


@pytest.mark.parametrize("block", ["pca of x\n  c: 1", "grade g of x\n  p: 1\n  q: 2"])
def test_a_block_may_have_the_line(block):
    text = f'input x: number\n\n{block}\n  # Why.\n  measured "t.csv" 3f9a1c2e, {HOLDOUT}\n'
    rules = rulegen.parse(text)
    assert rules.book.statements[1].measured.holdout.share == 0.2
    assert rules.fmt().text == text


def test_no_detail_is_a_reserved_word():
    text = "input weight: number\ninput holdout: seen, learned, where\nlet repeats = (weight)"
    assert len(rulegen.parse(f"{RULES}{DETAILS}\n{text}").book.statements) == 4


def test_comments_among_the_details_are_kept():
    text = f'{RULES},  # one\n WEIGHT w,  # two\n where "x > 1"  # three\n'
    rules = rulegen.parse(text)
    rewritten = with_evidence_of(with_details(rules.book, weight=None), text)
    assert rulegen.parse(rewritten).book == with_details(rules.book, weight=None)
    for written in (rules.fmt().text, rewritten):
        assert all(word in written for word in ("# one", "# two", "# three"))


@pytest.mark.parametrize(("version", "weight", "now"), [(1, None, 1), (1, "w", 2), (2, None, 2)])
def test_the_version_line_stays_true(version, weight, now):
    text = f"version {version}\n\n{RULES}\n"
    book = with_details(rulegen.parse(text).book, weight=weight)
    assert with_evidence_of(book, text) == print_book(book)
    assert print_book(book).startswith(f"version {now}\n")


@pytest.mark.parametrize(
    ("details", "message"),
    [
        ("wieght w", "unknown detail `wieght`"),
        ("weight", "write `weight stores`"),
        ("weight a, weight b", "given twice"),
        ("seen", "belongs after a `holdout`"),
        ("holdout 0.2", "cannot read `holdout`"),
        (HOLDOUT.replace("0.2", "2"), "between 0 and 1"),
        (HOLDOUT.replace("(of,", "(of) (a,"), "cannot read `holdout`"),
        (f"{HOLDOUT}, repeats 0", "a number of rows"),
    ],
)
def test_a_bad_detail_is_named(details, message):
    with pytest.raises(RulegenError, match=message):
        rulegen.parse(f"{RULES}, {details}")


@pytest.mark.parametrize(
    "details",
    [
        'costs ("yes", 5, "a, b", 0.5), balanced',
        'ranked, holdout "plan = \\"a b\\"", seen',
        'budget 0.05, precision 0.3, amount "price * 2"',
    ],
)
def test_a_goal_and_a_condition_are_printed_as_they_were_read(details):
    text = f'decide y: yes, no\n  else no\n  measured "a.csv" 00000000, {details}\n'
    assert print_book(rulegen.parse(text).book) == text


@pytest.mark.parametrize("details", ["budget 5", 'costs ("yes", 0)', 'costs ("yes")', "ranked 1"])
def test_a_goal_that_makes_no_sense_is_refused(details):
    with pytest.raises(RulegenError):
        rulegen.parse(f'decide y: yes, no\n  else no\n  measured "a.csv" 00000000, {details}\n')
