import random
import re

import pytest

import rulegen
from rulegen.interchange.dmn.write.graph import export
from rulegen.model.fingerprint import fingerprint, is_stale
from rulegen.model.statements import Decision
from tests.helpers.dmn import (
    agree,
    declared_cases,
    outcomes,
    random_rules,
    read,
    without_extension,
    written,
)
from tests.helpers.runners import run_arrays

RULES = """\
# The policy

input age: required whole number between 0 and 120
input bureau: number missing -999
input housing: rent, own

let young = (age < 25)

# Reviewed in May
decide risk: low, high
  # the commonest
  renters: if young and housing = rent then high  [41 of 44]
  thin: if bureau < 500 or bureau is missing then high  [5 of 9]
  else low  [90 of 99]
  measured "loans.csv" FINGERPRINT

decide sum fee: number
  base: always 10
  if risk = high then 5

test age = 20, housing = rent → risk = high
test fee falls with age
"""
_BOOK = rulegen.parse(RULES.replace("FINGERPRINT", "0000000a")).book
RULES = RULES.replace("FINGERPRINT", fingerprint(_BOOK, _BOOK.decisions[0]))
FEW_REFUSALS = "DMN cannot use .* as text|in FEEL this takes over"


def exported(folder, seeds):
    for seed in seeds:
        rules = random_rules(seed)
        try:
            yield seed, rules, written(folder, rules)
        except rulegen.RulegenError as error:
            assert re.match(FEW_REFUSALS, str(error), re.DOTALL)


def edited(folder, old, new):
    xml = written(folder, RULES)
    assert old in xml
    return read(folder, xml.replace(old, new, 1))


def test_the_examples_come_back_word_for_word(tmp_path, examples):
    files = [rulegen.load(path).fmt() for path in examples.glob("*.rules")]
    assert files
    assert [read(tmp_path, written(tmp_path, f)).text for f in files] == [f.text for f in files]


def test_a_random_file_comes_back_the_same(tmp_path):
    trips = [(rules, read(tmp_path, xml)) for _, rules, xml in exported(tmp_path, range(40))]
    assert len(trips) > 35
    assert all(back.book == rules.book for rules, back in trips)


def test_the_dmn_alone_gives_a_random_files_outcomes(tmp_path):
    compared = 0
    for seed, rules, xml in exported(tmp_path, range(40, 70)):
        nodes = export(rules.book, lambda _: False).nodes
        cases = [case for case, _ in declared_cases(rules.book, seed, 15)]
        names = {n.node.label: n.node.name for n in nodes if n.node.kind == "inputData"}
        renamed = [{names[name]: value for name, value in case.items()} for case in cases]
        back = read(tmp_path, without_extension(xml)).book
        rows = zip(run_arrays(rules.book, cases), run_arrays(back, renamed), strict=True)
        for expected, found in rows:
            for node, _, gives in (n for n in nodes if isinstance(n.source, Decision)):
                for key, name in gives.items():
                    wanted, compared = expected[f"{name}_outcome"], compared + 1
                    wanted = (
                        wanted.replace("3e-07", "0.0000003") if isinstance(wanted, str) else wanted
                    )
                    assert agree(found[f"{key or node.name}_outcome"], wanted), seed
    assert compared > 300


def test_the_extension_never_changes_what_an_edited_table_gives(tmp_path):
    """Two entries of a column swap places, and the file is read with and without its extension."""
    changed = 0
    for seed, rules, xml in exported(tmp_path, range(100, 140, 2)):
        entries = list(re.finditer(r'<\w+Entry id="(\w+)-\d+-(\w+-\d+)"><text>(.*)</text>', xml))
        pairs = [(a, b) for a in entries for b in entries if a.group(1, 2) == b.group(1, 2)]
        if not (pairs := [(a, b) for a, b in pairs if a[3] != b[3]]):
            continue
        old, new = random.Random(seed).choice(pairs)
        xml = xml[: old.start(3)] + new[3] + xml[old.end(3) :]
        kept, bare = read(tmp_path, xml).book, read(tmp_path, without_extension(xml)).book
        cases = [case for case, _ in declared_cases(rules.book, seed, 30)]
        nodes = export(rules.book, lambda _: False).nodes
        names = {n.node.label: n.node.name for n in nodes if n.node.kind == "inputData"}
        renamed = [{names[name]: value for name, value in case.items()} for case in cases]
        node, _, gives = next(each for each in nodes if each.node.id == old[1])
        runs = run_arrays(kept, cases), run_arrays(bare, renamed), run_arrays(rules.book, cases)
        for found, expected, before in zip(*runs, strict=True):
            for key, name in gives.items():
                outcome = found[f"{name}_outcome"]
                assert agree(outcome, expected[f"{key or node.name}_outcome"]), seed
                changed += outcome != before[f"{name}_outcome"]
    assert changed > 10


def test_an_edited_cell_wins_and_all_else_is_kept(tmp_path):
    rules = edited(tmp_path, "<text>&lt; 500, null", "<text>&lt; 600, null")
    assert rules.text == RULES.replace("500", "600")
    assert is_stale(rules.book, rules.book.decisions[0])


def test_an_edited_comment_or_label_leaves_the_evidence_fresh(tmp_path):
    for old, new in (
        ("the commonest<", "most<"),
        ("Reviewed in May<", "June<"),
        ('"thin"', '"no_file"'),
    ):
        rules = edited(tmp_path, old, new)
        assert rules.text == RULES.replace(old.strip('"<'), new.strip('"<'))
        assert not is_stale(rules.book, rules.book.decisions[0])


@pytest.mark.parametrize("last", ["", "  else 9  [3 cases]  # nobody\n"])
def test_an_edited_sum_gains_and_loses_no_rule(tmp_path, last):
    text = f"input x: number\n\ndecide sum fee: number\n  if x > 1 then 5\n{last}"
    xml = written(tmp_path, text).replace("<text>5", "<text>6")
    assert read(tmp_path, xml).text == text.replace("5", "6")


def test_a_new_row_may_bring_new_values(tmp_path):
    entries = "".join(
        f"<inputEntry><text>{each}</text></inputEntry>" for each in ("", '"boat"', "")
    )
    row = f'<rule id="new">{entries}<outputEntry><text>"odd"</text></outputEntry></rule>'
    rules = edited(tmp_path, '<rule id="risk-1"', row + '<rule id="risk-1"')
    assert outcomes(rules, age=30, housing="BOAT") == {"risk": "odd", "fee": 10}
    assert "renters: if young and housing = rent then high  [41 of 44]" in rules.text


@pytest.mark.parametrize(
    ("old", "new", "written_as"),
    [
        ("<text>age &lt; 25", "<text>age &lt; 30", "let young = (age < 30)"),
        ("<text>housing<", '<text>if age > 60 then "own" else housing<', "age > 60"),
        ('hitPolicy="FIRST"', 'hitPolicy="RULE ORDER"', "decide all risk"),
        ('aggregation="SUM"', 'aggregation="MAX"', "decide max fee"),
        ('<text>"low"<', '<text>"Low"<', "else Low"),
        ("[0..120]", "[18..99]", "required whole number between 18 and 99"),
        ('"rent", "own"', '"rent", "own", "boat"', "input housing: rent, own, boat"),
        ("bureau = -999", "bureau = -1", "if(bureau = -1, missing, bureau)"),
    ],
)
def test_an_edit_to_any_other_part_wins(tmp_path, old, new, written_as):
    xml = written(tmp_path, RULES[: RULES.index("decide sum")] if "all" in written_as else RULES)
    assert written_as in read(tmp_path, xml.replace(old, new, 1)).text


def test_a_deleted_decision_is_gone_and_its_test_becomes_a_comment(tmp_path, caplog):
    xml = re.sub('<decision id="fee".*?</decision>', "", written(tmp_path, RULES), flags=re.DOTALL)
    rules = read(tmp_path, xml)
    assert [each.name for each in rules.book.decisions] == ["risk"]
    assert rules.text.endswith("→ risk = high\n# test fee falls with age\n")
    assert "no longer fit" in caplog.text


def test_a_column_that_bypasses_the_missing_codes_is_refused(tmp_path):
    with pytest.raises(rulegen.RulegenError, match="use `bureau_known`"):
        edited(tmp_path, "<text>bureau_known<", "<text>bureau<")
