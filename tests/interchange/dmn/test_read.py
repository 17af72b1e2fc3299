import random
from datetime import datetime
from itertools import product

import pytest

import rulegen
from rulegen.interchange.dmn.read import document
from tests.helpers.dmn import (
    data,
    decision,
    element,
    item,
    knowledge,
    literal,
    model,
    outcomes,
    output,
    part,
    read,
    refusal,
    table,
)

X = data("x", "number")
NUMBERS = ["> 1|20", "> 2|30", "> 3|10"]
WORDS = ['> 1|"mid"', '> 2|"top"', '> 3|"low"']
RANKED = [output(values='"top", "mid", "low"')]


@pytest.mark.parametrize(
    ("logic", "expected"),
    [
        (table("UNIQUE", "x", ["2|20", "4|40"]), [None, 20, 40]),
        (table("UNIQUE", "x", ["2|20"], [output(default="7")]), [7, 20, 7]),
        (table("FIRST", "x", NUMBERS), [None, 20, 20]),
        (table("ANY", "x", ["> 1|5", "> 3|5"]), [None, 5, 5]),
        (table("PRIORITY", "x", WORDS, RANKED), [None, "mid", "top"]),
        (
            table("PRIORITY", "x", ['-|"mid"', '-|if x > 3 then "top" else "low"'], RANKED),
            ["mid", "mid", "top"],
        ),
        (table("RULE ORDER", "x", WORDS), [None, "mid", "mid; top; low"]),
        (table("OUTPUT ORDER", "x", WORDS, RANKED), [None, "mid", "top; mid; low"]),
        (table("COLLECT", "x", NUMBERS), [None, "20", "20; 30; 10"]),
        (table("COLLECT/SUM", "x", NUMBERS), [None, 20, 60]),
        (table("COLLECT/SUM", "x", ["-|1", *NUMBERS]), [1, 21, 61]),
        (table("COLLECT/SUM", "x", NUMBERS, [output(default="-1")]), [-1, 20, 60]),
        (table("COLLECT/MIN", "x", NUMBERS), [None, 20, 10]),
        (table("COLLECT/MAX", "x", NUMBERS), [None, 20, 30]),
        (table("COLLECT/COUNT", "x", WORDS), [0, 1, 3]),
    ],
    ids=range(15),
)
def test_each_hit_policy_keeps_its_meaning(tmp_path, logic, expected):
    rules = read(tmp_path, model(X, decision("r", logic)))
    assert [outcomes(rules, x=x)["r"] for x in (0, 2, 4)] == expected


@pytest.mark.parametrize(
    "namespace",
    [
        "http://www.omg.org/spec/DMN/20151101/dmn.xsd",
        "http://www.omg.org/spec/DMN/20180521/MODEL/",
        "https://www.omg.org/spec/DMN/20211108/MODEL/",
        "https://www.omg.org/spec/DMN/20230324/MODEL/",
    ],
)
def test_every_version_is_read(tmp_path, namespace):
    parts = item("tAge", "feel:number"), data("age", "tns:tAge"), decision("r", "age + 1")
    assert outcomes(read(tmp_path, model(*parts, namespace=namespace)), age=1) == {"r": 2}


def entry(name, logic):
    return element("contextEntry", element("variable", name=name) * bool(name), logic)


def invocation(function, **arguments):
    bound = (
        element("binding", element("parameter", name=k), literal(v)) for k, v in arguments.items()
    )
    return element("invocation", literal(function), *bound)


def test_structures_are_flattened_and_knowledge_models_inlined(tmp_path):
    factors = table("UNIQUE", ["Risk"], ['"HIGH"|0.5', '"LOW"|0.8'])
    bands = ['< 600|"HIGH"|true', '>= 600|"LOW"|false']
    steps = (
        entry("Spare", literal("Income - Costs")),
        entry("Factor", invocation("Factors", Risk="Risk")),
    )
    xml = model(
        decision(
            "Verdict",
            'if Affordable and not(Band.Refer) then "yes" else "no"',
            "Affordable",
            "Band",
        ),
        decision(
            "Affordable",
            invocation(
                "Afford",
                Income="Applicant.Monthly.Income",
                Costs="Applicant.Monthly.Costs",
                Risk="Band.Risk",
            ),
            "Band",
        ),
        decision(
            "Band",
            table("UNIQUE", ["Applicant.Credit Score"], bands, [output("Risk"), output("Refer")]),
        ),
        decision("Both", 'Factors("HIGH") + Factors(Band.Risk)', "Band"),
        knowledge("Factors", ["Risk"], factors),
        knowledge(
            "Afford",
            ["Income", "Costs", "Risk"],
            element("context", *steps, entry("", literal("Spare * Factor > 100"))),
        ),
        item(
            "tApplicant",
            "",
            "",
            part("Credit Score", "number", "[0..999]"),
            part("Monthly", "", "", part("Income", "number"), part("Costs", "number")),
            part("Pets", "string", isCollection="true"),
        ),
        data("Applicant", "tApplicant"),
    )
    rules = read(tmp_path, xml)
    assert "input `Applicant.Credit Score`: number between 0 and 999" in rules.text
    case = {"Applicant.Monthly.Income": 400, "Applicant.Monthly.Costs": 250}
    found = [outcomes(rules, **case, **{"Applicant.Credit Score": s}) for s in (500, 700)]
    names = ("Risk", "Affordable", "Verdict", "Both")
    assert [[each[name] for name in names] for each in found] == [
        ["HIGH", False, "no", 1],
        ["LOW", True, "yes", 1.3],
    ]


def test_a_decision_that_gives_a_structure_becomes_one_for_each_part(tmp_path):
    logic = element("context", entry("net", literal("x - 1")), entry("tax", literal("net / 4")))
    rules = read(tmp_path, model(X, decision("Pay", logic), decision("r", "Pay.tax * 2", "Pay")))
    assert outcomes(rules, x=9) == {"Pay.net": 8, "Pay.tax": 2, "r": 4}


def test_a_result_that_its_type_does_not_allow_is_missing(tmp_path):
    logic = table("COLLECT/SUM", "x", ["-|x", "> 5|100"])
    xml = model(X, item("tScore", "number", "[0..50]"), decision("r", logic, type="tScore"))
    assert [outcomes(read(tmp_path, xml), x=x)["r"] for x in (3, 6)] == [3, None]


def test_allowed_text_becomes_a_list_that_takes_in_what_the_rules_test(tmp_path):
    parts = item("tKind", "string", '"a", "A"'), data("kind", "tKind")
    rules = read(tmp_path, model(*parts, decision("r", 'kind in ("A", "new")')))
    assert "input kind: exact a, A, new" in rules.text
    assert [outcomes(rules, kind=kind)["r"] for kind in ("a", "A", "new")] == [False, True, True]


def camunda(id, name, logic, *required):
    links = (element("requiredDecision", href=f"#{each}") for each in required)
    return element(
        "decision",
        *(element("informationRequirement", each) for each in links),
        logic,
        id=id,
        name=name,
    )


@pytest.mark.parametrize("reference", ["desiredDish", "dish_id"])
def test_camundas_files_need_no_inputs_or_variables(tmp_path, caplog, reference):
    rows = ['"Fall"|<= 8|-|"Ribs"', '-|-|< date and time("2020-01-01T00:00:00")|"Stew"']
    columns = ["season: string", "order.guests: string", "placed: date"]
    drinks = table(
        "COLLECT", [reference, "age + extra: integer"], ['"Ribs"|>= 18|"Ale"', '||"Water"']
    )
    xml = model(
        element("inputData", id="drawn", name="Number of Guests"),
        camunda(
            "dish_id", "Season", table("FIRST", columns, rows, [output("desiredDish", "string")])
        ),
        camunda("drinks", "Drinks", drinks, "dish_id"),
    )
    rules = read(tmp_path, xml)
    case = {"season": "Fall", "order.guests": 2, "age": 17, "extra": 1}
    assert outcomes(rules, **case) == {"Season 2": "Ribs", "Drinks": "Ale; Water"}
    assert outcomes(rules, placed=datetime(2019, 12, 31, 23))["Season 2"] == "Stew"
    assert "`Season` is `Season 2`" in caplog.text
    assert "no type for `age`, `extra`" in caplog.text


@pytest.mark.parametrize(
    ("logic", "note"),
    [
        (
            table("UNIQUE", "x", ["< 5|1", "> 9|2", "[4..6]|3"]),
            "rules 1, 3 of `r` can be true together",
        ),
        (table("ANY", "x", ["< 5|1", "< 3|1", "1, 7|2"]), "which `ANY` forbids"),
        (table("COLLECT/COUNT", "x", ["< 5|1", "< 3|1"]), "Drools counts their distinct outputs"),
        (table("ANY", "x", ["< 5|1", "< 3|1", "5, 7|2"]), ""),
        (table("UNIQUE", "x", ["< 5|1", "[5..9)|2", ">= 9|3"]), ""),
    ],
    ids=range(5),
)
def test_a_table_on_which_engines_fail_or_differ_gets_a_note(tmp_path, caplog, logic, note):
    read(tmp_path, model(X, decision("r", logic)))
    assert note in caplog.text if note else not caplog.text


@pytest.mark.parametrize("policy", ["UNIQUE", "ANY"])
@pytest.mark.parametrize("seed", range(12))
def test_a_case_that_breaks_the_hit_policy_has_no_outcome(tmp_path, policy, seed):
    values = [None, 1, 2, 3, 4]
    entries = {"-": values, "1": [1], "2": [2], "1, 3": [1, 3], "2, 4": [2, 4], "> 2": [3, 4]}
    entries |= {"[2..3]": [2, 3], "< 2": [1], "not(1, 2)": [None, 3, 4], "null": [None]}
    rng = random.Random(seed)
    rows = [(*rng.choices([*entries], k=2), rng.randint(1, 3)) for _ in range(rng.randint(2, 6))]
    logic = table(policy, "xy", ["|".join(map(str, row)) for row in rows])
    rules = read(tmp_path, model(X, data("y", "number"), decision("r", logic)))
    for x, y in product(values, values):
        hits = [
            outcome
            for first, second, outcome in rows
            if x in entries[first] and y in entries[second]
        ]
        hits = list(set(hits)) if policy == "ANY" else hits
        assert outcomes(rules, x=x, y=y)["r"] == (hits[0] if len(hits) == 1 else None)


def test_a_long_table_is_guarded_only_if_its_keys_may_meet(tmp_path):
    rows = [f"{2 * n}, {2 * n + 1}|{n}" for n in range(510)]
    assert (
        "conflict" not in read(tmp_path, model(X, decision("r", table("UNIQUE", "x", rows)))).text
    )
    rules = read(tmp_path, model(X, decision("r", table("UNIQUE", "x", [*rows, "1000|7"]))))
    assert [outcomes(rules, x=x)["r"] for x in (1000, 1001)] == [None, 500]


def test_calculated_outcomes_that_may_conflict_are_refused(tmp_path):
    xml = model(X, decision("r", table("ANY", "x", ["< 5|x", "< 3|1"])))
    assert "`ANY` among calculated outcomes" in refusal(tmp_path, xml)


def test_an_input_that_its_type_does_not_allow_is_null(tmp_path):
    parts = item("tCount", "number", "> 0, -1"), data("n", "tCount"), decision("r", "n * 2")
    rules = read(tmp_path, model(*parts))
    assert [outcomes(rules, n=n)["r"] for n in (3, -1, 0)] == [6, -2, None]


DOUBLING = [knowledge(f"f{n}", ["v"], f"f{n + 1}(v) + f{n + 1}(v)") for n in range(20)]


@pytest.mark.parametrize(
    ("parts", "named"),
    [
        (
            [decision("r", table("FIRST", "x", ["1|1", "time(1)|2"]))],
            "`r`, rule 2, input 1: `time(1)`",
        ),
        ([decision("r", table("FIRST", "x", ["1|1", '2|"a"']))], "expected a number, found text"),
        ([decision("r", table("FIRST", "x", ["1"]))], "rule 1 has 1 entry for 2 columns"),
        ([decision("r", table("PRIORITY", "x", WORDS))], "needs output values"),
        ([decision("r", table("PRIORITY", "x", ['1|"odd"'], RANKED))], "has no priority"),
        ([decision("r", table("COLLECT", "x", ["1|x * 2"]))], "a list of calculated values"),
        ([decision("r", table("COLLECT", "x", ['1|"a; b"']))], "`r`"),
        ([decision("r", table("FIRST", ["x > 1"], ["x > 2|1"]))], "ambiguous"),
        ([decision("r", "x", type="string")], "expected text, found a number"),
        ([decision("r", literal("x * 2", expressionLanguage="groovy"))], "written in `groovy`"),
        ([decision("r", "<relation/>")], "a boxed `relation`"),
        ([element("decision", id="r", name="r")], "this has no logic"),
        ([decision("r", "1", "other.dmn#a")], "not in the file"),
        ([decision("a", "b", "b"), decision("b", "a", "a")], "require each other"),
        (
            [
                item("tAll", "number", isCollection="true"),
                data("all", "tAll"),
                decision("r", "sum(all)"),
            ],
            "`all` is a list",
        ),
        ([data("t", "time"), decision("r", "t = null")], "no type for `t`"),
        ([data("X", "number"), decision("r", "X + x")], "letter case does not tell names apart"),
        (
            [item("tA", "", "", part("a", "tA")), data("v", "tA"), decision("r", "v.a.a.a.a")],
            "holds itself",
        ),
        ([knowledge("f", ["v"], "f(v - 1)"), decision("r", "f(x)")], "calls itself"),
        ([knowledge("f", ["v"], "1", kind="Java"), decision("r", "f(x)")], "of the kind `Java`"),
        (
            [*DOUBLING, knowledge("f20", ["v"], "1"), decision("r", "f0(x)")],
            "calls of its functions",
        ),
        ([decision("a", "1"), decision("r", "a + x")], "unknown name `a`"),
        ([data("v"), decision("r", "v != null and v.a > 1")], "by itself and as a structure"),
        ([], "has no decision"),
    ],
)
def test_a_model_that_cannot_be_meant_is_refused(tmp_path, parts, named):
    assert named in refusal(tmp_path, model(X, *parts))


def test_every_decision_that_is_refused_is_named_but_not_those_that_use_it(tmp_path):
    parts = decision("a", "now()"), decision("b", "[x][1]"), decision("c", "a + 1", "a")
    with pytest.raises(rulegen.RulegenError) as caught:
        read(tmp_path, model(X, *parts))
    assert [problem.place.split("`")[1] for problem in caught.value.problems] == ["a", "b"]


@pytest.mark.parametrize(
    ("xml", "named"),
    [
        ('<!DOCTYPE d [<!ENTITY e "x">]>' + model(decision("r", "1")), "declares entities"),
        ("<a>" * 101, "nested over 100 deep"),
        ("<definitions", "not well-formed XML"),
        ("", "not well-formed XML"),
        (model(namespace="http://www.omg.org/spec/BPMN/20100524/MODEL"), "this is not DMN"),
    ],
    ids=range(5),
)
def test_xml_that_is_not_plain_dmn_is_refused(tmp_path, xml, named):
    assert named in refusal(tmp_path, xml)


def test_a_file_past_the_limit_is_refused_before_it_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(document, "MAX_DMN_BYTES", 10**6)
    assert "has over 1 MB" in refusal(tmp_path, "<" * (10**6 + 1))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_the_files_own_encoding_is_used(tmp_path, encoding):
    heading = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\r\n'
    (tmp_path / "m.dmn").write_bytes((heading + model(decision("r", '"Köln"'))).encode(encoding))
    assert outcomes(rulegen.convert(tmp_path / "m.dmn")) == {"r": "Köln"}
