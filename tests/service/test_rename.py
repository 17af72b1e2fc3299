import random
import re

import pytest

import rulegen
from rulegen import RulegenError
from rulegen.language.rewrite import edited
from rulegen.service.document import Document
from tests.helpers.random_rules import random_file

# Each `<…>` marks one symbol. Other things are spelled alike, in places that are not marked.
EVERYWHERE = r"""
input <pay>: number  # pay
input kind: "pay", <yes>, no
input other: yes, no
let twice = <PAY> * 2
let same = kind
pca of <pay>, twice
  p: 1, 2
grade <level> of <pay>
  <low>: 1
  high: 2
decide risk: <bad>, yes, low
  <first>: if <pay> > 1 and kind = "pay" and other = yes then <bad>
  if <pay> > 1 and same in (<yes>, no) and <level>.<low> > 0.5 then low
  else yes
  measured "pay" 00000000, weight <pay>, costs (<"bad">, 2), where "x = \"é\u00e9\" or <pay> > 0"
decide last: bad, good
  first: if risk = <bad> then bad
  else good
test <pay> = 1, kind = <yes>, other = yes → <level>.<low> = 1, risk = <bad>, last = bad
test 1, <yes>, yes → bad
test if <pay> > 3 → risk = <bad>
test twice rises with <pay>
"""


def renamed(text, old, new):
    return edited(text, Document(text).rename(text.index(old), new))


@pytest.mark.parametrize("word", ["pay", "yes", "level", "low", "bad", "first"])
def test_a_rename_reaches_every_use_and_nothing_else(word):
    def unmarked(text):
        return re.sub(r'<([\w"]+)>', r"\1", text)

    offset = len(unmarked(EVERYWHERE[: EVERYWHERE.index(f"<{word}>")]))
    expected = unmarked(re.sub(f'(?i)<("?){word}"?>', r"\1new\1", EVERYWHERE))
    text = unmarked(EVERYWHERE)
    assert edited(text, Document(text).rename(offset, "new")) == expected


TEXT = "input a: x, y\ninput b: number\ndecide c: p, q\n  r1: if a = x then p\ntest a = x → p"


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("a:", "net pay", "if `net pay` = x then p\ntest `net pay` = x"),
        ("a:", "`net pay`", "input `net pay`:"),
        ("a:", "A", "if A = x"),
        ("a:", "`if`", "if `if` = x"),
        ("x,", "no wind", 'if a = "no wind" then p\ntest a = no wind'),
        ("x,", "<=50K", 'test a = "<=50K"'),
        ("x,", "b", 'if a = "b"'),
        ("x,", "number", 'input a: "number", y'),
        ("r1", "big one", "`big one`: if"),
    ],
)
def test_a_new_name_is_spelled_as_each_place_needs(old, new, shown):
    assert shown in renamed(TEXT, old, new)


@pytest.mark.parametrize(
    ("text", "old", "new", "why"),
    [
        (TEXT, "a:", "B", "already taken"),
        (TEXT, "x,", "Y", "already listed"),
        (TEXT, "b:", "x", "both a value and a name"),
        (TEXT, "a:", "Then", "reserved word"),
        (TEXT, "a:", " ", "blank"),
        (TEXT, "r1", "`else`", "is taken"),
        (TEXT, "input", "z", "only a name"),
        (TEXT + "\nlet d = abs(b)", "abs", "z", "only a name"),
        (TEXT + "\nlet d = a =", "a:", "z", "mend the errors"),
        (TEXT + "\ninput d: x, z\nlet e = a = d", "x,", "z", "other text"),
        (TEXT + '\nlet e = contains(a, "x")', "x,", "z", "other text"),
        (TEXT + "\ndecide d: text\n else c", "p,", "z", "other text"),
    ],
)
def test_a_rename_that_could_change_the_meaning_is_refused(text, old, new, why):
    with pytest.raises(RulegenError, match=why):
        renamed(text, old, new)


def test_only_inputs_and_values_count_for_the_evidence(examples):
    text = (examples / "stores.rules").read_text("utf-8")

    def is_stale(old):
        return any(f.kind == "stale evidence" for f in Document(renamed(text, old, "new")).findings)

    assert list(map(is_stale, ["r1", "result", "location", "success"])) == [False] * 2 + [True] * 2


@pytest.mark.parametrize("seed", range(8))
def test_renaming_there_and_back_gives_the_same_book(seed):
    text = random_file(random.Random(seed))
    book, document = rulegen.parse(text).book, Document(text)
    for item in random.Random(seed).sample(document.outline, 2):
        there = edited(text, document.rename(item.name_span.start, "新 name"))
        assert rulegen.parse(there).book.definition("新 name")
        old = text[slice(*item.name_span)]
        assert rulegen.parse(renamed(there, "`新 name`", old)).book == book


@pytest.mark.parametrize("outcomes", ["too_young; low_score", '"too_young; low_score"'])
def test_the_outcomes_of_all_are_renamed_inside_a_test(outcomes):
    text = "decide all why: too_young, low_score\nif true then too_young\nif true then low_score\n"
    after = renamed(f"{text}test -> why = {outcomes}", "low_score", "low score")
    assert "too_young; low score" in after
    assert rulegen.parse(after).test().ok
