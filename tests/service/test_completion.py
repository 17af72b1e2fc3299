import pytest

from rulegen.language.rewrite import edited
from rulegen.service.document import Document

HEAD = """\
input age: number
input `net pay`: number
input housing: rent, own, "with parents", age
input vip: boolean
input broken: nubmer
grade level of age
  low: 1
  high: 2
decide risk: fine, "too high" and fee: number
  if vip then fine, 0
"""
TAIL = "\n  else fine, 1\nlet later = 1\n"
HOUSING = ["rent", "own", '"with parents"', '"age"', "housing"]


def offered(typed):
    """What each completion would write at the `|`."""
    text = HEAD + typed.replace("|", "") + TAIL
    return [each.edit.text for each in Document(text).completions(len(HEAD) + typed.index("|"))]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("if housing = |", HOUSING),
        ("if vip and HOUSING != w|", HOUSING),
        ("if housing not in (rent, |) then fine, 1", HOUSING),
        ("if coalesce(housing, rent) = |", HOUSING),
        ("if housing =\n |", HOUSING),
        ('if housing = "wi|', ['"rent"', '"own"', '"with parents"', '"age"']),
        ("if vip then |", ["fine", '"too high"', "missing"]),
        ("if vip then if(age > 1, |", ["fine", '"too high"']),
        ("if level.|", ["low", "high"]),
        ("if age is |", ["missing", "not"]),
        ("if age > 3 |", ["then", "and", "or", "in", "not", "is", "between"]),
        ("if age > 3|", []),
        ("if vip then fine, 0 # the a|", []),
        ("r2: |", ["if"]),
        ("decide |", ["unique", "sum", "min", "max", "all"]),
        ("input |", []),
        ("test housing = |", ["rent", "own", "with parents", "age"]),
        ("test age = 3, vip = true, |", ["`net pay`", "housing"]),
        ("test 1, 2, |", ["rent", "own", "with parents", "age"]),
        ("test age = 3 → risk = |", ["fine", "too high"]),
        ("test if housing = |", HOUSING),
        ("test fee |", ["rises", "falls"]),
        ("test fee rises with |", ["age", "`net pay`", "housing", "vip"]),
    ],
)
def test_exactly_what_fits_is_offered(typed, expected):
    assert offered(typed) == expected


@pytest.mark.parametrize(
    ("typed", "some", "none"),
    [
        ("if |", {"age", "`net pay`", "broken", "level.low", "round", "not"}, {"later", "fee"}),
        ("if vip then fine, |", {"age", "min"}, {"fine", "rent"}),
        ("let x = |", {"fee", "risk", "coalesce"}, {"later", "x"}),
        ("  |", {"if", "else", "decide", "test"}, {"age"}),
        ("input x: required |", {"number", "date time", "whole"}, {"age"}),
        ("pca of age, |", {"`net pay`"}, {"vip"}),
        ("test age = 3 -> |", {"fine", "risk", "later"}, {"age"}),
    ],
)
def test_names_are_those_in_scope(typed, some, none):
    assert some <= set(offered(typed))
    assert not none & set(offered(typed))


@pytest.mark.parametrize(
    ("typed", "label", "written"),
    [
        ("if ne| > 1", "net pay", "if `net pay` > 1"),
        ("if `net p| > 1", "net pay", "if `net pay` > 1"),
        ("if `n|` > 1", "net pay", "if `net pay` > 1"),
        ('if housing = "with p|" then', "with parents", 'if housing = "with parents" then'),
        ("test housing = with p| → fine", "with parents", "test housing = with parents → fine"),
    ],
)
def test_a_completion_replaces_what_was_begun(typed, label, written):
    text = HEAD + typed.replace("|", "")
    found = Document(text).completions(len(HEAD) + typed.index("|"))
    assert edited(text, [each.edit for each in found if each.label == label]) == HEAD + written
