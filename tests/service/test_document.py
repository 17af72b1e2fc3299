import random
from contextlib import suppress
from itertools import pairwise

import pytest

import rulegen
from rulegen import RulegenError
from rulegen.language.rewrite import edited
from rulegen.service.document import Document
from tests.language.test_errors import HEAD, MISTAKES


@pytest.mark.parametrize("typed", [typed for typed, _, _ in MISTAKES[::5]])
def test_the_diagnostics_are_the_errors_of_parse(typed):
    with pytest.raises(RulegenError) as caught:
        rulegen.parse(HEAD + typed, "a.rules")
    document = Document(HEAD + typed, "a.rules")
    assert not document.is_whole
    assert tuple(finding.problem for finding in document.findings) == caught.value.problems


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        ("if outlok = sunny then yes", "if outlook = sunny then yes"),
        ("if outlook = nowind then yes", 'if outlook = "no wind" then yes'),
        ("if outlook = pre-presbyopic then yes", 'if outlook = "pre-presbyopic" then yes'),
        ("if vip then yess", "if vip then yes"),
        ("if rund(age) > 3 then yes", "if round(age) > 3 then yes"),
        ("if nvl(age, 0) > 3 then yes", "if coalesce(age, 0) > 3 then yes"),
        ("if age == 3 then yes", "if age = 3 then yes"),
        ("if age <> 3 then yes", "if age != 3 then yes"),
        ("if age ≥ 3 then yes", "if age >= 3 then yes"),
        ("if age>3&&vip then yes", "if age>3 and vip then yes"),
        ("if age > 3 || vip then yes", "if age > 3 or vip then yes"),
        ("if (!vip) then yes", "if (not vip) then yes"),
        ("if age > 3 -> yes", "if age > 3 then yes"),
        ("if age > 3 yes", "if age > 3 then yes"),
        ("if age > 3 thn yes", "if age > 3 then yes"),
        ("if age > 3 adn vip then yes", "if age > 3 and vip then yes"),
        ("if age betwen 3 and 4 then yes", "if age between 3 and 4 then yes"),
        ("if age is mising then yes", "if age is missing then yes"),
        ("if age is null then yes", "if age is missing then yes"),
        ("if age > 1,000 then yes", "if age > 1000 then yes"),
        ("if age > 0,5 then yes", "if age > 0.5 then yes"),
        ("if age > .5 then yes", "if age > 0.5 then yes"),
        ("if min(age, 2,500) > 1 then yes", "if min(age, 2500) > 1 then yes"),
        ("if country = 'DE' then yes", 'if country = "DE" then yes'),
        ("if country = “DE” then yes", 'if country = "DE" then yes'),
        ("if country = DE then yes", 'if country = "DE" then yes'),
        ("if vip = yes then yes", "if vip = true then yes"),
        ("if outlook in (sunny，rain) then yes", "if outlook in (sunny,rain) then yes"),
        ("if vip then yes;", "if vip then yes"),
        ("big one: if vip then yes", "`big one`: if vip then yes"),
        ("otherwise no", "else no"),
        ("elif vip then yes", "if vip then yes"),
        ("Inptu x: number", "input x: number"),
        ("input x: integer", "input x: number"),
        ("input x: mandatory number", "input x: required number"),
        ("input grade: number", "input `grade`: number"),
        ("let x = (age + 1", "let x = (age + 1)"),
        ("decide summ x: number", "decide sum x: number"),
        ("test aeg = 3 -> yes", "test age = 3 -> yes"),
        ("test outlook = no wnd -> yes", "test outlook = no wind -> yes"),
        ("test if agee > 3 -> yes", "test if age > 3 -> yes"),
    ],
)
def test_the_first_fix_mends_a_mistake(typed, mended):
    head = HEAD + "  if age > 99 then no\n"
    (finding,) = Document(head + typed).diagnostics
    assert edited(head + typed, finding.problem.fixes[:1]) == head + mended
    assert not Document(head + mended).diagnostics


@pytest.mark.parametrize(
    "line",
    [
        "input extra: number",
        "let extra = `months at address` * 2",
        '  extra: if housing in (own, "with parents") and `months at address` > 2 then 0',
    ],
)
def test_a_half_typed_line_takes_nothing_from_the_rest(line, examples):
    text = (examples / "credit.rules").read_text("utf-8")
    whole = Document(text).book
    places = ["  loyal:", "  else income"] if ":" in line[:8] else ["input opened", "let settled"]
    for below, length in ((b, n) for b in places for n in range(len(line))):
        book = Document(text.replace(below, f"{line[:length]}\n{below}")).book
        assert set(whole.attributes) <= set(book.attributes), line[:length]
        assert len(book.tests) == len(whole.tests), line[:length]
        for old, new in zip(whole.decisions, book.decisions, strict=True):
            assert {r.condition for r in old.rules} <= {r.condition for r in new.rules}


def test_a_flood_of_errors_leaves_the_rest_of_the_book():
    document = Document(HEAD + "if x then yes\n" * 200 + "else no")
    assert len(document.diagnostics) == 101
    assert len(document.book.decisions[0].rules) == 1


def test_highlights_reach_tests_evidence_and_broken_lines():
    text = (
        "input a: whole number # n\ndecide unique b: x, y\n  r1: if abs(a) > 1 then x [1 of 2]\n"
        "  if a == then y\ntest a = 2 → x"
    )
    found = " ".join(f"{text[slice(*span)]}/{kind}" for span, kind in Document(text).highlights)
    assert found == (
        "input/keyword a/name whole/type number/type # n/comment decide/keyword unique/keyword "
        "b/name x/value y/value r1/label if/keyword abs/function a/name >/operator 1/number "
        "then/keyword x/value [/evidence 1/evidence of/evidence 2/evidence ]/evidence "
        "if/keyword a/name ==/operator then/keyword y/value "
        "test/keyword a/name =/operator 2/number →/operator x/value"
    )


def test_hover_gives_types_comments_and_evidence(examples):
    text = (examples / "stores.rules").read_text("utf-8")

    def hover(words, text=text):
        _, code, notes = Document(text).hover(text.index(words))
        return "\n".join([code, *notes])

    assert "Rule r3 of `result`: right in 15 of 15 cases (100.0%)." in hover("r3")
    assert "`success` is the outcome of 3 rules: right in 29 of 29 cases" in hover("success")
    assert "Used in 4 rules of `result`: right in 37 of 37 cases" in hover("location")
    assert "stale" not in hover("result")
    assert "stale" in hover("result", text.replace("then success", "then average"))
    text = "input d: date\n# how long\nlet n = year(d) - 1"
    assert hover("n =", text) == "# how long\nlet n = year(d) - 1\nType: number."
    assert "the year of a date" in hover("year", text)


PIECES = [*'`"#()[],:.=\n\r\\\0\ud800😀→\u2028', " if ", "test ", " then ", "decide ", "in (", "->"]


def mutated(text, draw):
    for _ in range(draw.randrange(3)):
        at = draw.randrange(len(text))
        new = draw.choice(["", draw.choice(PIECES), text[draw.randrange(len(text)) :][:9]])
        text = text[:at] + new + text[at + draw.choice([0, 1, 7]) :]
    return text[: draw.randrange(len(text))] if draw.random() < 0.4 else text


def ask_everything(text, draw):
    document = Document(text)
    spans = [finding.span for finding in document.diagnostics]
    spans += [fix.span for finding in document.diagnostics for fix in finding.problem.fixes]
    spans += [span for item in document.outline for span in (item.span, item.name_span)]
    spans += [each.span for each in document.highlights]
    assert all(a.span.end <= b.span.start for a, b in pairwise(document.highlights))
    assert (document.formatted is not None) == document.is_whole
    for offset in [len(text), *(draw.randint(0, len(text)) for _ in range(6))]:
        spans += [each.edit.span for each in document.completions(offset)]
        spans += filter(None, [document.definition(offset), *document.references(offset)])
        spans += [hover.span] if (hover := document.hover(offset)) else []
    with suppress(RulegenError):
        assert Document(edited(text, document.rename(offset, "new name"))).is_whole
    assert all(0 <= start <= end <= len(text) for start, end in spans)


def test_every_query_answers_on_any_damaged_file(examples):
    draw = random.Random(0)
    for file in sorted(examples.glob("*.rules")):
        for _ in range(15):
            ask_everything(mutated(file.read_text("utf-8"), draw), draw)


@pytest.mark.parametrize(
    "text", ["", "\ufeff", "test", "`", "version 9", "else " + "if(a, " * 1100]
)
def test_every_query_answers_on_odd_text(text):
    ask_everything(text, random.Random(0))
