import re
from itertools import combinations
from xml.etree import ElementTree

import pytest

import rulegen
from tests.helpers.dmn import outcomes, read, without_extension, written

INPUTS = """
input x: number
input y: number
input kind: ordered low, mid, high
input note: text
input due: date
"""


def root_of(folder, rules):
    return ElementTree.fromstring(written(folder, INPUTS + rules))


@pytest.mark.parametrize(
    ("condition", "entries"),
    [
        ("x > 1 and x <= 5.50", ["(1..5.50]"]),
        ("x > 5 and x <= 1", ["> 5", "x <= 1"]),
        ("x != 3e-7", ["not(0.0000003, null)"]),
        ("x != 3 or x is missing", ["not(3)"]),
        ("x < 1 or x is missing", ["< 1, null"]),
        ("not x between 1 and 2", ["< 1, > 2"]),
        ("kind > low", ['"mid", "high"']),
        ("due >= 2024-01-31T17:30", ['>= date("2024-01-31")']),
        ("x = y", ["y != null and x = y"]),
        ("not (x < y or y = 1)", ["(x != null and x >= y) and (y != null and y != 1)"]),
        ("abs(x) / y > 1", ["(if x = null or y = 0 then null else abs(x) / y) > 1"]),
        (
            'starts_with(note, "E1 ")',
            ['note != null and starts with(lower case(note + " "), "e1 ")'],
        ),
    ],
)
def test_a_condition_is_spelled_so_that_a_blank_means_the_same(tmp_path, condition, entries):
    root = root_of(tmp_path, f"decide r: number\n if {condition} then 1")
    assert [each.text for each in root.findall(".//{*}inputEntry/{*}text")] == entries


@pytest.mark.parametrize(
    ("rules", "hit_policy"),
    [
        ("decide unique r: number if x < 1 then 1 if x >= 1 then 2", "UNIQUE"),
        ("decide unique r: number if x < y then 1 if x > y then 2", "UNIQUE"),
        ("decide unique r: number if x <= 1 then 1 if x >= 1 then 2", "FIRST"),
        ("decide unique r: number if x < 1 then 1 else 2", "FIRST"),
        ("decide all r: a, b if x < 1 then a", "RULE ORDER"),
        ("decide max r: ordered a, b if x < 1 then a", "PRIORITY"),
        ("decide sum r: number if x < 1 then 1", "COLLECT"),
    ],
)
def test_a_hit_policy_is_one_under_which_an_engine_cannot_fail(tmp_path, rules, hit_policy):
    assert root_of(tmp_path, rules).find(".//{*}decisionTable").get("hitPolicy") == hit_policy


def test_the_diagram_has_every_node_and_arrow_and_no_overlap(tmp_path, examples):
    root = ElementTree.fromstring(written(tmp_path, rulegen.load(examples / "loan.rules")))
    ids = [each.get("id") for each in root.iter() if each.get("id")]
    assert len(ids) == len(set(ids))
    tags = ("inputData", "decision", "informationRequirement")
    drawn = {each.get("dmnElementRef") for each in root.iter()} - {None}
    assert drawn == {each.get("id") for tag in tags for each in root.findall(f".//{{*}}{tag}")}
    boxes = [[int(b.get(k)) for k in ("x", "y", "width")] for b in root.findall(".//{*}Bounds")]
    assert all(y != v or x + w < u or u + z < x for (x, y, w), (u, v, z) in combinations(boxes, 2))


def test_a_name_is_kept_unless_feel_would_misread_it(tmp_path, caplog):
    names = ["net pay", "pay-day", "a", "a-b", "if", "<x>", "abs", "floor"]
    inputs = "".join(f"input `{name}`: number\n" for name in names)
    xml = written(
        tmp_path, f"{inputs}decide r: number else abs({' - '.join(f'`{n}`' for n in names)})"
    )
    kept = ["net pay", "pay-day", "a", "a_b", "if_2", "x", "abs_2", "floor"]
    assert re.findall('<inputData id=".*" name="(.*)"', xml) == kept
    assert "`a-b` is `a_b`" in caplog.text
    assert outcomes(read(tmp_path, without_extension(xml)), **dict.fromkeys(kept, 1)) == {"r": 6}


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        ("decide all r: number if x < 1 then 1 decide s: text else r", "cannot use `r` as text"),
        ("decide r: number else 1 # \x07", "XML cannot hold the character `\\x07`"),
        ("decide r: number else " + "coalesce(" * 18 + "x" + ", y)" * 18, "1,000,000 characters"),
    ],
    ids=range(3),
)
def test_what_dmn_cannot_hold_is_refused_and_nothing_is_written(tmp_path, rules, named):
    with pytest.raises(rulegen.RulegenError, match=re.escape(named)):
        written(tmp_path, INPUTS + rules)
    assert not list(tmp_path.iterdir())
