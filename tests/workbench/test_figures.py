"""What the page is given to show, without a browser."""

import pytest

import rulegen
from rulegen.workbench.figures import Assessment, Choices
from rulegen.workbench.headlines import leading_figures
from rulegen.workbench.options import EditOptions
from rulegen.workbench.wording import LEARNING_CONTROLS, sentence
from rulegen.workbench.workspace import Workspace

TWO_DECISIONS = """\
input Income: number
input Age: number
decide poor: yes, no
  if Income < 70 then yes
  else no
decide young: yes, no
  if Age < 40 then yes
  else no
"""


def test_each_decision_is_compared_with_its_own_saved_figures(examples):
    options = EditOptions(str(examples / "loans.csv"))
    table, book = Workspace(options).table, rulegen.parse(TWO_DECISIONS).book
    for name in ("young", "poor"):
        choices = Choices(event="Status = bad", decision=name)
        figures = Assessment(book, table, options, choices).figures(book)
        assert (figures.saved.decision.name, figures.saved.recall) == (name, figures.now.recall)


def test_a_column_of_two_numbers_offers_the_higher_as_an_event(tmp_path):
    (tmp_path / "german.csv").write_text("class\n" + "1\n2\n1\n" * 5)
    assert Workspace(EditOptions(str(tmp_path / "german.csv"))).offers.events == ["class = 2"]


@pytest.mark.parametrize(
    ("message", "worded"),
    [
        ("none; use `--event`; or `--label`", "None; use “Event”"),
        ("none; use `--label`", "None; use “--label” (an option of “rulegen edit”)"),
        ("none; try `--balance` or `--cost bad=5`", "None"),
        ("stale; use `rulegen measure a.rules DATA --update`", "Stale; use “Count evidence”"),
        ("`--` is no number; correct it", "“--” is no number; correct it"),
        ("did you mean ``a b``?", "Did you mean “`a b`”?"),
    ],
)
def test_messages_name_the_controls_of_the_page(message, worded):
    assert sentence(message) == worded


def test_the_form_that_learns_has_controls_of_its_own():
    assert sentence("none; try `--method rules`", LEARNING_CONTROLS) == "None; try “Rule list”"


@pytest.mark.parametrize(
    ("name", "data", "profit", "keys"),
    [
        ("credit", "applicants", None, {"total"}),
        ("credit", "applicants", "limit * 0.1", {"profit", "total"}),
        ("loans", "loans", "if(Status = bad, -5, 1)", {"best_profit"}),
    ],
)
def test_an_amount_leads_with_its_total_and_only_a_decided_profit_leads(
    examples, name, data, profit, keys
):
    options, rules = EditOptions(f"{examples / data}.csv"), rulegen.load(examples / f"{name}.rules")
    assessment = Assessment(rules.book, Workspace(options).table, options, Choices(profit=profit))
    figures = assessment.figures(rules.book)
    leading = {each.key for each in leading_figures(figures.now, figures.saved, figures.effect)}
    assert leading & {"total", "profit", "best_profit"} == keys
