"""What the solver does only for large files is held to brute force, by making every file large."""

from itertools import product

import pytest

import rulegen
from benchmarks import shapes
from rulegen.solver import reachability, symbolic
from tests.solver import test_brute_force as exact
from tests.solver import test_proofs_by_brute_force as sums
from tests.solver import test_soundness as soundness


@pytest.fixture
def all_large(monkeypatch):
    monkeypatch.setattr(reachability, "_LARGE", 0)
    monkeypatch.setattr(symbolic, "_MOST_OPTIONS", 1)


@pytest.mark.parametrize("seed", exact.seeds(12))
def test_comparisons_with_constants_stay_exact(seed, all_large):
    exact.test_check_finds_what_there_is_and_nothing_else(seed)
    exact.test_diff_finds_every_kind_of_change_and_no_other(seed)
    exact.test_generated_tests_pass_and_reach_every_rule_that_a_test_can(seed)


@pytest.mark.parametrize("seed", range(10))
def test_policies_and_arithmetic_stay_sound(seed, all_large):
    sums.test_check_knows_which_rules_can_fire_after_a_sum(seed)
    sums.test_diff_misses_no_change_that_follows_from_a_sum(seed)
    soundness.test_generated_tests_load_and_pass(seed)
    soundness.test_ask_ends_with_the_outcomes_of_the_whole_case(seed)


@pytest.mark.parametrize("function", ["min", "max"])
@pytest.mark.parametrize("sign", ["<", "<=", ">", ">="])
def test_an_extreme_of_choices_that_share_options(function, sign):
    head = "input a: boolean\ninput b: boolean\ninput x: whole number between 0 and 4\n"
    head += f"let m = {function}(if(a, 1, x), if(b, x, 3), if(a and b, missing, 2))\n"
    rules = rulegen.parse(head + "decide y: number\n  else m")
    rows = product([True, False], [True, False], [None, *range(5)])
    cases = (dict(zip("abx", row, strict=True)) for row in rows)
    values = {rules.decide(case)["y"].outcome for case in cases} - {None}
    for limit in range(5):
        tested = rulegen.parse(
            head + f"decide y: yes, no\n  if m {sign} {limit} then yes\n else no"
        )
        can_fire = any(eval(f"{value} {sign} {limit}") for value in values)
        assert ("impossible condition" not in {each.kind for each in tested.check()}) == can_fire


def test_diff_finds_the_one_changed_price_in_a_long_list():
    lines = shapes.price_list(400)
    edited = [line + " + 1" * ('"k200"' in line) for line in lines]
    old, new = (rulegen.parse("\n".join(each)) for each in (lines, edited))
    changes = old.diff(new).changes["price"]
    assert [(kind.old.rule, kind.new.rule) for kind in changes.kinds] == [("201", "201")]
    assert not changes.undecided


def test_ask_needs_the_key_and_the_amount_of_a_long_price_list():
    consultation, answers = rulegen.parse("\n".join(shapes.price_list(100))).ask(), {}
    while question := consultation.question:
        consultation.answer({"code": "k7", "x0": "0"}[question.input.name])
        answers = consultation.answers
    assert answers == {"code": "k7", "x0": 0}
    assert consultation.conclusion().decisions["price"].outcome == 0


def test_every_rule_of_a_max_of_calculated_amounts_is_shown_to_fire():
    rules = [f"  if key = {at} or key = -1 then x * {at + 1}" for at in range(40)]
    file = rulegen.parse(
        "\n".join(["input key: number input x: number decide max y: number", *rules])
    )
    assert [each.kind for each in file.check()] == ["uncovered cases"]
    assert all(each.test for each in file.generate_tests())


@pytest.mark.parametrize("size", [6, 60])
def test_diff_finds_what_an_edit_within_a_chain_of_sums_changes(size):
    text = "\n".join(shapes.numeric_lets(size))
    old, new = rulegen.parse(text), rulegen.parse(text.replace("v2 + x3", "v2 + x2"))
    kinds = old.diff(new).changes["class"].kinds
    assert {(kind.old.rule, kind.new.rule) for kind in kinds} == {("r1", "else"), ("else", "r1")}
