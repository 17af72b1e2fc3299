"""The decision-table view sorts conditions into columns, and a draft is the way back."""

import pytest

import rulegen
from rulegen import RulegenError
from rulegen.interchange.draft import Draft, DraftRow, PlacedText
from rulegen.interchange.table import tabulate
from rulegen.language.printer import print_expression
from rulegen.model.expressions import IsMissing


def test_each_test_of_one_attribute_goes_in_its_column_if_it_fits():
    book = rulegen.parse(
        """input a: number input b: number
        decide d: number
          if b > 1 and (a < 0 or a > 9) and b < 5 and (a = 1 or b = 2) and a is missing then 1
          else 2"""
    ).book
    table = tabulate(book.decisions[0], lambda test: not isinstance(test, IsMissing))
    first, last = table.rows
    assert [name.name for name in table.columns] == ["b", "a"]
    assert [list(map(print_expression, cell)) for cell in (*first.cells, first.remainder)] == [
        ["b > 1", "b < 5"],
        ["a < 0 or a > 9"],
        ["a = 1 or b = 2", "a is missing"],
    ]
    assert (last.cells, last.remainder) == (((), ()), ())


def test_a_draft_names_the_place_of_each_problem():
    draft = Draft("f")
    draft.add("input ", PlacedText("`two\nlines`: number", "A"))
    rows = [
        DraftRow(
            [PlacedText("`two\nlines` > 1", "B"), PlacedText("c > 1", "C")], [PlacedText("1", "D")]
        ),
        DraftRow([], [PlacedText('"x"', "E")], is_else=True),
    ]
    draft.add_table([PlacedText("d: number", "F")], rows)
    with pytest.raises(RulegenError) as error:
        draft.book()
    assert [problem.place for problem in error.value.problems] == ["C", "E"]
