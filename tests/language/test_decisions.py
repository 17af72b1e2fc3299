import pytest

from rulegen import RulegenError, parse
from rulegen.model.fingerprint import fingerprint

INPUTS = "input x: number\ninput t: text\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("decide collect r: a, b", "did you mean `all`?"),
        ("decide r: sum number", "write `decide sum r: TYPE`"),
        ("input d: date let z = d + 4 / 24", "only by whole days"),
        ("decide first r: a, b", "leave it out"),
        ("decide net pay: number", "goes in backticks"),
        ("decide sum r: a, b", "`sum` adds up numbers"),
        ("decide min r: a, b", "needs outcomes that have an order"),
        ("decide max r: number and s: number", "`max` takes one output"),
        ("decide r: number\n always 1", "`always` is for `sum`, `min` and `max`"),
        ("decide sum r: number\n always 1\n else 2", "`else` can never apply beside `always`"),
        ('decide all r: "a; b", c', "which `all` puts between outcomes"),
        ('decide all r: text\n if x > 1 then "a; b"', "which `all` puts between outcomes"),
        ("decide all r: number\n if x > 1 then x", "only text can be calculated here"),
        ("decide r: a, b and s: number\n else a", "give `r`, `s`, in that order"),
        ("decide r: a, b, s: number", "join outputs with `and`"),
        ("decide r: number, s: number", "join outputs with `and`"),
        ("decide r: a, b\n else a, 1", "declare each output"),
        ("decide r: number\n else 1,500", "thousands separator"),
        ("decide sum r: number\n if x > 1 then 2 [1 of 2]", "`[44 cases]`"),
        ("decide r: a, b\n if x > 1 then a [2 cases]", "`[41 of 44]`"),
        ("decide all r: a, b\nlet z = (c in r)", 'unknown value "c"'),
        ("decide all r: a, b\nlet z = (r = a)", "write `a in NAME`"),
        ("decide all r: text\nlet z = (t in r)", "write the value itself"),
        ("decide r: a, b\nlet z = (a in r)", "that of a `decide all`"),
    ],
)
def test_a_mistake_says_what_to_write(text, said):
    with pytest.raises(RulegenError) as error:
        parse(INPUTS + text)
    assert said in str(error.value)
    assert len(error.value.problems) == 1


def test_the_new_words_are_still_names_and_values():
    rules = parse(
        "input always: number input sum: number decide all: always_, exact_\n"
        " always: if always > sum then always_\n"
        "decide max: number if all = always_ then always else sum\n"
        'decide unique: exact always, never else "always"'
    )
    assert [decision.policy for decision in rules.book.decisions] == ["first"] * 3
    assert [result.outcome for result in rules.decide("2, 1").values()] == ["always_", 2, "always"]


def test_the_layout_of_policies_and_outputs():
    rules = parse(
        "version 1 input x:number DECIDE SUM s:number AND t:number base:ALWAYS 1,2.50[1 case]"
        " if x>1 then x,-1 [3 CASES] decide all r:a,b if s>1 then a let z=b NOT IN r"
    )
    assert rules.fmt().text == (
        "version 2\n\ninput x: number\n\ndecide sum s: number and t: number\n"
        "  base: always 1, 2.50  [1 case]\n  if x > 1 then x, -1  [3 cases]\n\n"
        "decide all r: a, b\n  if s > 1 then a\n\nlet z = (b not in r)\n"
    )


def test_a_policy_is_part_of_the_logic_that_evidence_was_counted_on():
    def digest(policy, fee=1):
        book = parse(f"{INPUTS}decide {policy} s: number and f: number else 2, {fee}").book
        return fingerprint(book, book.decisions[0])

    assert digest("") == digest("unique") == digest("", fee=3) != digest("sum") != digest("all")
