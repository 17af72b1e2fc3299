import pytest

from rulegen import RulegenError, parse
from rulegen.support.limits import MAX_NESTING

HEAD = """\
input age: number
input month: number
input outlook: sunny, rain, "no wind", "pre-presbyopic"
input country: text
input vip: boolean
input opened: date
decide offer: yes, no
"""


def problems(text):
    with pytest.raises(RulegenError) as caught:
        parse(text, "shop.rules")
    return caught.value.problems


# What was typed, what is underlined, and what the message or its help says.
MISTAKES = [
    ("if age == 3 then yes", "==", "write `=`"),
    ("if age <> 3 then yes", "<>", "write `!=`"),
    ("if age => 3 then yes", "=>", "write `>=`"),
    ("if age =< 3 then yes", "=<", "write `<=`"),
    ("if age ≥ 3 then yes", "≥", "write `>=`"),
    ("if age > 3 && vip then yes", "&&", "write `and`"),
    ("if age > 3 || vip then yes", "||", "write `or`"),
    ("if !vip then yes", "!", "write `not`"),
    ("if age > 3 yes", "yes", "write `then`"),
    ("if age > 3: yes", ":", "if CONDITION then OUTCOME"),
    ("if age > 3", "", "no `then`"),
    ("if age > 3 -> yes", "->", "write `then`"),
    ("if age > 3 then", "", "a name or a value belongs here"),
    ("if age > 1,000 then yes", ",", "`1000`"),
    ("if age > 1 000 then yes", "000", "`1000`"),
    ("if age in (1,000) then yes", "000", "`1000`"),
    ("if age > 0,5 then yes", ",", "`0.5`"),
    ("if age > .5 then yes", ".", "`0.5`"),
    ("if age > 30% then yes", "%", "`0.3`"),
    ("if age > $30 then yes", "$", "digits alone"),
    ("if age > 30k then yes", "30k", "in full"),
    ("if age > 1e999 then yes", "1e999", "too large"),
    ("if age > 5 and month = 01 and age < 9 then yes", "01", "write `1`"),
    ("if country = “DE” then yes", "“DE”", "straight double quotes"),
    ("if country = 'DE' then yes", "'", "double quotes"),
    ('if country = "DE then yes', '"', "never closed"),
    (r'if country = "a\qb" then yes', r'"a\qb"', r"`\\`"),
    ('if country = "" then yes', '""', "`is missing`"),
    ("if country = DE then yes", "DE", '"DE"'),
    ('if country like "D%" then yes', "like", "`starts_with(x"),
    ("if outlook in (sunny，rain) then yes", "sunny，rain", "write `,`"),
    ("if outlook in （sunny, rain） then yes", "（sunny", "write `(`"),
    ("if outlook in [sunny, rain] then yes", "[", "round brackets"),
    ("if outlook = sunny, rain then yes", ",", "`x in (a, b)`"),
    ("if outlook = sunny or rain then yes", "rain", "`x in (a, b)`"),
    ("if outlook is sunny then yes", "sunny", "write `=`"),
    ("if outlook = suny then yes", "suny", 'unknown value "suny"; did you mean "sunny"?'),
    ("if outlook = no wind then yes", "wind", "double quotes"),
    ("if outlook = pre-presbyopic then yes", "pre-presbyopic", 'write "pre-presbyopic"'),
    ("if outlook > sunny then yes", "outlook", "has no order"),
    ("if outlok = sunny then yes", "outlok", "did you mean `outlook`?"),
    ("if 18 < age < 65 then yes", "<", "between"),
    ("if age > 18 and < 65 then yes", "<", "repeat the name"),
    ("if age between 18 to 65 then yes", "to", "between 1 and 5"),
    ("if age not between 1 and 2 then yes", "between", "not (x between"),
    ("if age = missing then yes", "missing", "`is missing`"),
    ("if age = null then yes", "null", "`is missing`"),
    ("if age is null then yes", "null", "`is missing`"),
    ('if age = "3" then yes', '"3"', "no quotes"),
    ("if age then yes", "age", "compare it"),
    ("if vip = yes then yes", "yes", "`true` or `false`"),
    ("if (age > 3 then yes", "then", "`)`"),
    ("if zzyzx(age) > 3 then yes", "zzyzx", "abs, min, max, coalesce"),
    ("if min(age) > 3 then yes", "min", "two or more"),
    ("if opened > 2024-02-30 then yes", "2024-02-30", "not a date"),
    ("if opened > 31-01-2024 then yes", "31-01-2024", "year-month-day"),
    ("if opened > 12/31/2024 then yes", "12/31/2024", "2024-01-31"),
    ("if opened > 01/02/2020 then yes", "01/02/2020", "year-month-day"),
    ("if opened * 2 > 3 then yes", "opened", "days are added to a date"),
    ("if age.x > 3 then yes", "age", "not a grade"),
    ("if vip then maybe", "maybe", "the values are yes, no"),
    ("if vip then offer = yes", "offer = yes", "outcome alone"),
    ("if vip then country", "country", "not outcomes"),
    ("if vip then yes;", ";", "needs no ending"),
    ("if vip then yes // loyal", "/", "`#`"),
    ("else no [1 of 2]\n// loyal", "/", "`#`"),
    ("input x: number\n// loyal", "/", "`#`"),
    ("if vip then yes [5 of 3]", "[5 of 3]", "more cases are right"),
    ("else if vip then yes", "if", "no `else if`"),
    ("elif vip then yes", "elif", "write `if`"),
    ("otherwise no", "otherwise", "write `else`"),
    ("else no\nif vip then yes", "if vip then yes", "move it above `else`"),
    ("a: if vip then yes\nA: if vip then no", "A", "another label"),
    ("input age: number", "age", "already declared"),
    ("input x: integer", "integer", "did you mean `number`?"),
    ("input x: nubmer", "nubmer", "did you mean `number`?"),
    ("input x: text, other", "text", '"text"'),
    ("input x: a, A", "A", "`exact`"),
    ("input x: no wind, windy", "wind", "double quotes"),
    ("input x: true, false", "true", "`boolean`"),
    ("input net pay: number", "pay", "backticks"),
    ("input grade: number", "grade", "reserved word"),
    ("input test: number", "test", "reserved word"),
    ("inptu x: number", "inptu", "did you mean `input`?"),
    ("let x = y + 1\nlet y = 2", "y", "before it is declared"),
    ("let x = 1\nif vip then yes", "if", "outside any decision"),
    ("let rain = 1\nlet x = outlook = rain", "rain", 'write "rain" for the value'),
    ("pca of age, month\n  p: 1", "1", "expected 2 numbers"),
    ("pca of age, vip\n  p: 1, 2", "vip", "where a number belongs"),
    ("grade g of age\n  scale 0\n  a: 1\n  b: 2", "0", "above 0"),
    ("grade g of age\n  fuzziness 1\n  a: 1\n  b: 2", "1", "above 1"),
    ("test age = 3", "test age = 3", "one arrow"),
    ("test age = x -> yes", "x", "not a number"),
    ("test aeg = 3 -> yes", "aeg", "did you mean `age`?"),
    ("test 1, 2 -> yes", "1, 2", "expected 6 values, found 2"),
    ("test outlook = snow -> yes", "snow", "unknown value"),
]


@pytest.mark.parametrize(("typed", "underlined", "advice"), MISTAKES)
def test_a_mistake_is_underlined_with_what_to_write(typed, underlined, advice):
    (problem,) = problems(f"{HEAD}  if age > 99 then no\n{typed}\n")
    assert advice in f"{problem.message} {problem.help}"
    assert problem.excerpt.underlined == underlined


def test_an_error_shows_the_place_the_source_and_help():
    (problem,) = problems("input 天气: 晴, sunny\ndecide x: a, b\n  if 天气 = suny then a\n")
    assert problem.render().splitlines() == [
        'error: unknown value "suny"; did you mean "sunny"?',
        "  --> shop.rules:3:11",
        "  3 |   if 天气 = suny then a",
        "    |             ^^^^",
        "  help: the values are 晴, sunny",
    ]


def test_independent_errors_are_all_reported_in_order():
    rules = "if agee > 1 and outlook = snow then perhaps\nif age == 1 then no\nif vip && 1 then no"
    found = [problem.excerpt.underlined for problem in problems(HEAD + rules)]
    assert found == ["agee", "snow", "perhaps", "==", "&&"]


def test_using_a_broken_declaration_is_not_a_second_error():
    text = "input a: nubmer\nlet b = a +\ndecide c: x y\n  if a > b then x\ntest 1 -> x"
    assert [problem.excerpt.line for problem in problems(text)] == [1, 2, 3]


def test_a_later_version_is_refused_before_its_new_syntax_is():
    (problem,) = problems("version 3\nsomething @ new\n")
    assert "version 3" in problem.message
    assert problem.help == "upgrade rulegen"


@pytest.mark.parametrize("opener", ["(", "not ", "-", "abs(", "if(vip, 1, "])
def test_nesting_past_the_limit_is_refused(opener):
    deep = opener * 5000 + "age" + ")" * 5000 * ("(" in opener)
    (problem,) = problems(f"{HEAD}let x = {deep}")
    assert f"over {MAX_NESTING} deep" in problem.message


def test_a_file_past_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr("rulegen.language.parser.MAX_RULE_FILE_CHARACTERS", 10)
    assert "over 10 characters" in problems(HEAD)[0].message


def test_a_flood_of_errors_is_cut_short():
    found = problems(HEAD + "if x then yes\n" * 1000)
    assert len(found) == 101
    assert "too many errors" in found[-1].message
