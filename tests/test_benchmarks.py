"""The command that writes timings into the docs."""

import pytest

from benchmarks.__main__ import PAGE, sections, with_tables

OLD, NEW = "| a |\n|---|\n| 1 |\n", "| b |\n|---|\n| 2 |\n| 3 |\n"


def page(first, second):
    one = f"### One (`one`)\n\n{first}\nText.\n\n{second}"
    return f"### Zero (`zero`)\n\n{OLD}\n## Speed\n\n{one}\n### Two (`two`)\n\n{OLD}"


def test_only_the_tables_of_the_named_section_are_replaced():
    assert with_tables(page(OLD, OLD), "one", f"\n{NEW}\nA remark\n\n{OLD}") == page(NEW, OLD)
    assert list(sections(page(OLD, OLD))) == ["one", "two"]


def test_a_run_that_lacks_a_table_is_refused():
    with pytest.raises(SystemExit, match="one printed 1 tables, but its section holds 2"):
        with_tables(page(OLD, OLD), "one", NEW)


def test_each_timing_section_names_a_script():
    names = sections(PAGE.read_text("utf-8"))
    assert "scoring" in names
    assert [
        name for name in names if not (PAGE.parents[1] / f"benchmarks/{name}.py").exists()
    ] == []
