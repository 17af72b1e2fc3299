"""The report as Chromium shows it."""

import io
import json
from itertools import product

import numpy as np
import polars as pl
import pytest

from rulegen.language.spelling import quote, spell_name
from tests.helpers.loans import ASKED, POLICY, loans
from tests.metrics import test_policies as policies

RULES = """
input tenure: number
input plan: basic, plus
decide churn: yes, no
  new: if tenure < 10 and plan = basic then yes [70 of 100]  # have not settled in
  old: if tenure > 40 then no [280 of 300]
  else no [400 of 600]
"""

# Pieces of text that overlap, or that stick out of the page or of their table's box.
MISPLACED = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const boxes = [], bad = [];
  while (walker.nextNode()) {
    const node = walker.currentNode, range = document.createRange();
    range.selectNodeContents(node);
    if (node.data.trim()) for (const box of range.getClientRects()) boxes.push([node, box]);
  }
  boxes.sort((a, b) => a[1].top - b[1].top);
  boxes.forEach(([node, a], at) => {
    const room = (node.parentElement.closest(".fit") ?? document.body).getBoundingClientRect();
    if (a.left < 0 || a.right > room.right + 1) bad.push(node.data);
    for (let next = at + 1; next < boxes.length && boxes[next][1].top < a.bottom - 6; next++) {
      const [other, b] = boxes[next];
      if (other !== node && Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2)
        bad.push(node.data + " / " + other.data);
    }
  });
  return document.documentElement.scrollWidth > innerWidth ? ["too wide", ...bad] : bad;
}"""

# The words in some elements that run over more than one line.
BROKEN = """elements => elements.flatMap(element => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), broken = [];
  while (walker.nextNode())
    for (const word of walker.currentNode.data.matchAll(/\\w+/g)) {
      const range = document.createRange();
      range.setStart(walker.currentNode, word.index);
      range.setEnd(walker.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) broken.push(word[0]);
    }
  return broken;
})"""


@pytest.fixture
def churn(tmp_path):
    random = np.random.default_rng(0)
    tenure = random.integers(0, 60, 2000)
    plan = random.choice(["basic", "plus", "gold", None], 2000).tolist()
    label = np.where(random.random(2000) * 40 > tenure + 10, "yes", "no")
    rules, data = tmp_path / "churn.rules", tmp_path / "churn.csv"
    rules.write_text(RULES)
    pl.DataFrame({"tenure": tenure, "plan": plan, "churn": label}).write_csv(data)
    return rules, data


def shown(page, figure):
    texts = page.locator(f'[data-figure="{figure}"]').all_inner_texts()
    numbers = (text.replace(",", "").rstrip("×") for text in texts)
    return [None if n == "-" else float(n[:-1]) / 100 if "%" in n else float(n) for n in numbers]


def assert_shown(page, figures, within=0.00051):
    for name, values in figures.items():
        assert shown(page, name) == pytest.approx(values, abs=within), name


def column(rows, key):
    return [row[key] for row in rows]


def assert_tidy(page):
    for width, media in ((1200, "screen"), (700, "screen"), (360, "screen"), (690, "print")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        assert page.evaluate(MISPLACED) == [], (width, media)


@pytest.mark.parametrize("flags", [[], ["--holdout", 0.3, "--weight", "tenure"]])
def test_the_figures_are_those_of_measure(visit, cli, churn, flags):
    page, found = visit(*churn, *flags), json.loads(cli("measure", *churn, *flags, "--json").out)
    headline = ("accuracy", "baseline", "balanced_accuracy", "auc", "rules")
    assert_shown(page, {key: [found[key]] for key in headline})
    by_rule = ("cases", "coverage", "precision")
    assert_shown(page, {key: column(found["by_rule"], key) for key in by_rule})
    assert_shown(page, {"rule_event_rate": column(found["by_rule"], "event_rate")})
    assert_shown(page, {"rule_event_lift": column(found["by_rule"], "event_lift")}, within=0.0051)
    others = {
        "confusion": column(found["confusion"], "cases"),
        "class_recall": column(found["by_class"], "recall"),
        "class_precision": column(found["by_class"], "precision"),
        "importance": column(found["importance"], "share"),
        "gain": [found["gains"][1]["found"]],
    }
    assert_shown(page, others)
    assert page.inner_text('[data-figure="sample"]').startswith(f"{found['rows']:,} ")
    assert "have not settled in" in page.inner_text('[data-rule="new"]')
    assert_tidy(page)


def test_unlabelled_data_shows_drift(visit, cli, churn):
    pl.read_csv(churn[1]).drop("churn").write_csv(churn[1])
    page, found = visit(*churn), json.loads(cli("measure", *churn, "--json").out)
    figures = {key: column(found["by_input"], key) for key in ("missing", "unlisted")}
    figures |= {"drift": [found["drift"]], "expected": [0.1, 0.3, 0.6], "accuracy": []}
    assert_shown(page, figures)
    assert_tidy(page)


def test_who_moves_is_what_diff_says(visit, cli, churn, tmp_path):
    old, (new, data) = tmp_path / "old.rules", churn
    old.write_text(RULES.replace("tenure < 10", "tenure < 20"))
    found = json.loads(cli("diff", old, new, data, "--json").out)["decisions"]["churn"]
    page = visit(new, data, "--against", old)
    assert found["moved"] > 0
    moves = {"moved": [found["moved"]], "move": [found["moved"]]}
    assert_shown(page, moves | {"old_accuracy": [found["accuracy"]["old"]]})
    assert_tidy(page)
    assert "tenure = 1" in visit(new, "--against", old).inner_text("#changes")


def test_blocks_show_the_figures_of_their_commands(visit, cli, examples, tmp_path):
    rules, data = tmp_path / "ratings.rules", examples / "ratings.csv"
    pca = json.loads(cli("pca", data, "--json", "-o", rules).out)
    page = visit(rules, data)
    assert_shown(page, {"variance": [0.683, 0.176, 0.075], "cumulative": [0.934]})
    assert shown(page, "loading")[0] == pytest.approx(
        0.286 * pca["eigenvalues"][0] ** 0.5, abs=0.01
    )
    assert_tidy(page)
    rules, data = tmp_path / "staff.rules", examples / "staff.csv"
    grade = json.loads(
        cli("grade", data, "--name", "g", "--grades", "a,b,c", "--json", "-o", rules).out
    )
    page = visit(rules, data)
    figures = {"size": [2, 4, 2], "partition_coefficient": [grade["partition_coefficient"]]}
    assert_shown(page, figures, within=0.0051)
    assert_tidy(page)
    assert len(shown(visit(rules), "centre")) == 9


def test_users_text_stays_text(visit, tmp_path):
    value, name = "<script>alert(1)</script>", '"><img src=x onerror=alert(2)>'
    text = f"""# </title></style><b>header

    input {spell_name(name)}: {quote(value)}, 晴天
    decide {spell_name(name + "!")}: {quote(value)}, "{{{{ 1 }}}}"
      {spell_name(name)}: if {spell_name(name)} = {quote(value)} then {quote(value)} [1 of 1]
      # <i>why
      if {spell_name(name)} = 晴天 then "{{{{ 1 }}}}" [1 of 1]
      if {spell_name(name)} = {quote(value)} then {quote(value)} [0 of 0]
    test 晴天 -> {quote(value)}
    """
    rules, old, data = (tmp_path / file for file in ("<u>.rules", "<s>.rules", "<q>.csv"))
    rules.write_text(text, "utf-8")
    old.write_text(text.replace(f"{quote(value)} [1", "missing [1"), "utf-8")
    pl.DataFrame({name: [value, "晴天"], f"{name}!": [value, "{{ 1 }}"]}).write_csv(data)
    column = spell_name(name)
    asked = ["--event", f"{column} = {quote(value)}", "--by", name, "--baseline", data, "--overlap"]
    page = visit(
        rules, data, "--against", old, *asked, "--where", f'not contains({column}, "</style><u>")'
    )
    assert page.locator("script, img, u, s, q").count() == 0
    body = page.inner_text("body")
    for written in (value, name, "</style><b>header", "<i>why", "{{ 1 }}", "晴天", "<q>.csv"):
        assert written in body
    assert_tidy(page)


def test_a_large_tree_stays_legible(visit, tmp_path):
    names = [f"the_reading_of_gauge_{number}" for number in range(8)]
    paths = list(product(("<=", ">"), repeat=8))[:200]
    lines = [f"input {name}: number" for name in names] + ["decide y: keep, cancel"]
    for number, path in enumerate(paths):
        condition = " and ".join(f"{name} {sign} 5" for name, sign in zip(names, path, strict=True))
        lines.append(f"if {condition} then {('keep', 'cancel')[number % 2]} [3 of 4]")
    rules = tmp_path / "tree.rules"
    rules.write_text("\n".join(lines))
    page = visit(rules)
    assert page.locator("[data-rule]").count() == page.locator(".leaf").count() == 200
    assert page.locator(".test").count() < 400  # a shared condition is drawn once
    assert_tidy(page)


@pytest.mark.parametrize(
    ("rules", "data"),
    [("weather-zh", "weather-zh"), ("lenses", "lenses"), ("credit", "applicants")],
)
def test_the_examples_are_tidy(visit, examples, rules, data):
    assert_tidy(visit(examples / f"{rules}.rules", examples / f"{data}.csv"))


def test_policies_and_outputs_are_shown_as_they_work(visit, tmp_path):
    rules, old, data = (tmp_path / name for name in ("new.rules", "old.rules", "cases.csv"))
    rules.write_text(policies.TEXT + "decide max cap: number always 5 if age > 60 then 9")
    old.write_text(policies.TEXT.replace("35.50", "30"))
    pl.concat([policies.LABELLED] * 10).write_csv(data)
    page = visit(rules, data, "--against", old)
    assert page.locator("article").count() == 4
    assert page.locator("article:has(.flow)").get_attribute("data-decision") == "carrier"
    assert "fee: 7.95 + kg" in page.inner_text("article[data-decision=carrier] .rules")
    assert "every case" in page.inner_text("article[data-decision=cap] tr[data-rule='1']")
    totals = page.locator("article[data-decision=loading] [data-figure=total]")
    assert totals.all_inner_texts() == ["710.00", "600.00", "40.00", "50.00"]
    changes = page.locator("[data-figure=amounts]").all_inner_texts()
    assert changes == ["1,290.00", "1,400.00", "+110.00", "+2.20", "+5.50"]
    assert_tidy(page)
    assert_tidy(visit(rules, data, "--decision", "loading", "--label", "carrier"))


def test_nine_long_classes_are_whole_on_a_phone_and_in_print(visit, tmp_path):
    from pypdf import PdfReader

    kinds, fates = ("International", "Mortgage", "Overdraft"), ("escalated", "resolved", "dropped")
    classes = [f"{kind}_fee_{fate}_claim" for kind, fate in product(kinds, fates)]
    inputs = ["customer_relationship_segment", "days_since_first_contact", "claims_in_last_year"]
    lines = [f"input {name}: number" for name in inputs] + [f"decide y: {', '.join(classes)}"]
    for at, outcome in enumerate(classes):
        tests = (f"{name} = {at // 3 if n == 0 else at % 3}" for n, name in enumerate(inputs[:2]))
        lines.append(f"if {' and '.join(tests)} and {inputs[2]} > 0 then {outcome}")
    cells = [(decided // 3, decided % 3, 1, label) for label in classes for decided in range(9)]
    weights = range(1001, 1082)
    rules, data = tmp_path / "nine.rules", tmp_path / "nine.csv"
    rules.write_text("\n".join(lines))
    pl.DataFrame(cells, [*inputs, "y"], orient="row").with_columns(w=np.array(weights)).write_csv(
        data
    )
    page = visit(rules, data, "--weight", "w")
    for width, media in ((360, "screen"), (690, "print")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        assert page.evaluate(MISPLACED) == [], media
        assert shown(page, "confusion") == list(weights)
        assert page.locator(".flow, table").evaluate_all(BROKEN) == [], media
    sheets = [each.extract_text() for each in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages]
    assert all("Measured on 81 rows of nine.csv" in sheet for sheet in sheets)
    printed = " ".join(" ".join(sheets).split())
    assert all(f"{weight:,}" in printed for weight in weights)
    tree = printed[printed.rindex("How a case is decided") :]
    assert all(name in tree for name in (*classes, *inputs))


def test_a_page_with_every_part_is_tidy(visit, tmp_path):
    rules, old, data, before = (tmp_path / n for n in ("a.rules", "b.rules", "a.csv", "b.csv"))
    rules.write_text(POLICY)
    old.write_text(POLICY.replace("-40", "-20"))
    loans().assign(**{"Loan Size": loans()["Loan Size"] * 1e4}).to_csv(data, index=False)
    loans().assign(income=loans().income * 2).to_csv(before, index=False)
    flags = [word for name, value in ASKED.items() for word in (f"--{name}", value)]
    flags += ["--against", old, "--baseline", before, "--overlap", "--by", "issued"]
    assert_tidy(visit(rules, data, *flags))
