"""What a user does on the page, in a real browser. Each figure is held to the library's."""

import re
import sqlite3

import polars as pl
from playwright.sync_api import expect

import rulegen
from rulegen.support.formatting import percent, quantity


def test_typing_underlines_a_mistake_and_shows_who_moves(edit, folder):
    tab, saved = edit("policy.rules", "loans.csv"), rulegen.load(folder / "policy.rules")
    before = saved.measure(folder / "loans.csv").metrics
    expect(tab.figure("accuracy")).to_have_text(percent(before.fit.accuracy))
    expect(tab.page.locator(".is-keyword").first).to_have_text("input")

    tab.replace("Income < 70", "Incom < 100")
    expect(tab.page.locator(".has-error")).to_have_text("Incom")
    expect(tab.page.locator("[data-figures=stale]")).to_be_attached()
    tab.problems.get_by_role("button", name="Write “Income”").click()

    edited = rulegen.parse(saved.text.replace("< 70", "< 100"))
    effect = saved.diff(edited, folder / "loans.csv").effects["Status"]
    expect(tab.figure("moved")).to_have_text(f"{effect.moved:,}")
    expect(tab.figure("accuracy")).to_have_text(percent(effect.new.accuracy))
    expect(tab.page.locator("[data-change=recall]")).to_have_class("better")
    by_rule = effect.metrics[1].breakdown.by_rule
    expect(tab.margin()).to_have_text([f"{t.rows:,}{percent(t.event_rate)}" for t in by_rule])
    tab.open("Who moves")
    expect(tab.panel).to_contain_text("else gives good")
    expect(tab.panel).to_contain_text("A made-up example")
    assert (folder / "policy.rules").read_text() == saved.text
    tab.save()
    assert (folder / "policy.rules").read_text() == edited.text
    expect(tab.figure("moved")).to_have_text("0")


def test_events_amounts_groups_and_rows_can_be_chosen(edit, folder):
    tab, rules = edit("loans.rules", "loans.csv"), rulegen.load(folder / "loans.rules")
    unseen = rules.measure(folder / "loans.csv", holdout=0.2).metrics
    expect(tab.figure("accuracy")).to_have_text(percent(unseen.fit.accuracy))
    expect(tab.page.locator(".basis")).to_contain_text(f"{unseen.rows} held-out rows")

    tab.button("All rows").click()
    tab.choose("Amount", "Amount")
    tab.choose("Groups", "Marital")
    tab.enter("Event", "Debt > 0")
    options = {"event": "Debt > 0", "amount": "Amount", "by": "Marital"}
    every = rules.measure(folder / "loans.csv", **options).metrics
    expect(tab.figure("amount_caught")).to_have_text(percent(every.flags.amount_caught))
    expect(tab.figure("impact_ratio")).to_have_text(f"{every.impact_ratio:.3f}")
    tab.open("Who moves")
    expect(tab.panel).to_contain_text("separated")

    tab.page.get_by_role("textbox", name="Profit").fill("Amont * 2")
    expect(tab.page.get_by_role("alert")).to_contain_text("did you mean “Amount”?")


def test_moving_a_threshold_edits_the_text_and_one_undo_takes_it_back(edit, folder):
    tab, table = edit("policy.rules", "loans.csv"), pl.read_csv(folder / "loans.csv")
    tab.line("poor:").click()
    reached = table.filter((pl.col("Records") != "yes") | (pl.col("Seniority") > 8))
    expect(tab.panel).to_contain_text(f"poor takes {(reached['Income'] < 70).sum()} cases")
    first = reached.filter(pl.col("Income") < 70).row(0, named=True)
    expect(tab.panel.locator("tbody td").first).to_have_text(str(first["Income"]))

    plot = tab.page.locator(".plot").bounding_box()
    tab.page.mouse.move(plot["x"] + plot["width"] * 0.3, plot["y"] + 40)
    tab.page.mouse.down()
    tab.page.mouse.move(plot["x"] + plot["width"] * 0.6, plot["y"] + 40, steps=6)
    tab.page.mouse.up()
    expect(tab.line("poor:")).to_have_text(re.compile(r"Income < 1\d\d then"))
    tab.button("Undo").click()
    expect(tab.line("poor:")).to_contain_text("Income < 70 then")

    expect(tab.figure("moved")).to_have_text("0")
    expect(tab.page.get_by_label("Value for Income <")).to_have_value("70")
    tab.page.get_by_role("slider").locator("[tabindex='0']").or_(
        tab.page.locator(".plot [tabindex='0']")
    ).first.press("ArrowRight")
    expect(tab.line("poor:")).not_to_contain_text("< 70 ")
    tab.page.get_by_label("Value for Income <").fill("88.5")
    tab.keyboard.press("Enter")
    expect(tab.panel).to_contain_text(f"poor takes {(reached['Income'] < 88.5).sum()} cases")


def test_a_suggestion_is_accepted_with_a_click_and_has_the_effect_it_showed(edit, folder):
    file = folder / "policy.rules"
    file.write_text(file.read_text().replace("< 70", "< 130"))
    tab = edit("policy.rules", "loans.csv")
    tab.line("poor:").click()
    tab.keyboard.press("Control+Shift+3")
    for place in (0, 1):
        expect(tab.panel).not_to_contain_text("Searching")
        card = tab.page.locator(".suggestions").nth(place).locator(".suggestion").first
        added = card.locator(".code").text_content()
        accuracy = re.search(r"accuracy \S+ → (\S+%)", card.text_content())[1]
        card.get_by_role("button").click()
        expect(tab.editor).to_contain_text(added)
        expect(tab.figure("accuracy")).to_have_text(accuracy)
        expect(tab.panel.locator(".code", has_text=added)).to_have_count(0)


def test_a_case_is_explained_and_kept_as_a_test_that_then_guards_the_rules(edit, folder):
    tab = edit("policy.rules")
    tab.page.get_by_role("textbox", name="Income").fill("lots")
    expect(tab.button("Keep as a test")).to_be_disabled()
    tab.page.get_by_role("textbox", name="Income").fill("65")
    tab.choose("Records", "no")
    expect(tab.page.locator("[data-outcome]")).to_have_text("bad")
    expect(tab.panel).to_contain_text("passed record: Records = yes is false (Records = no)")
    tab.button("Keep as a test").click()
    expect(tab.problems).to_contain_text("1 test passed")
    tab.save()
    text = (folder / "policy.rules").read_text()
    assert text.endswith("good\n\ntest Income = 65, Records = no, Seniority = ? → bad\n")

    tab.replace("< 70", "< 60")
    expect(tab.problems).to_contain_text("Expected Status = bad, got Status = good")


def test_from_a_table_alone_a_policy_is_learned_saved_and_shipped(edit, folder, cli, monkeypatch):
    monkeypatch.chdir(folder)
    before = {file.name for file in folder.iterdir()}
    tab = edit("loans.csv")
    tab.choose("Column to decide", "Status")
    tab.page.get_by_text("Tree.").click()
    tab.page.get_by_label("Most rules").fill("4")
    tab.page.get_by_role("dialog").get_by_role("button", name="Learn").click()
    learned = rulegen.learn("loans.csv", "Status", method="tree", max_rules=4, holdout=0.2)
    expect(tab.figure("accuracy")).to_have_text(percent(learned.holdout.fit.accuracy))

    tab.button("Save").click()
    for name, refusal in (("loans", "already exists"), ("../out", "no folder")):
        tab.page.get_by_label("File name").fill(name)
        tab.keyboard.press("Enter")
        expect(tab.page.get_by_role("dialog")).to_contain_text(refusal)
    tab.page.get_by_label("File name").fill("new")
    tab.keyboard.press("Enter")
    expect(tab.page.locator(".state")).to_have_text("Saved")
    assert (folder / "new.rules").read_text() == learned.text

    files = dict(map(tab.download, ("Workbook", "Report", "Scored rows", "Python module", "SQL…")))
    assert {file.name for file in folder.iterdir()} == {*before, "new.rules"}
    rules = rulegen.load("new.rules")
    assert files["new.sql"].decode() == rules.to_sql()
    assert files["new.py"].decode() == rules.to_python()
    assert files["new.html"].decode() == rules.report("loans.csv", holdout=0.2)
    assert files["new-scored.csv"].decode() == cli("score", "new.rules", "loans.csv").out
    (folder / "back.xlsx").write_bytes(files["new.xlsx"])
    assert rules.diff(rulegen.convert("back.xlsx")).equivalent


def test_counting_the_evidence_again_keeps_the_unseen_rows_unseen(edit, folder):
    tab = edit("loans.rules", "loans.csv")
    tab.replace("else good", "extra: if Age > 60 then bad\nelse good")
    expect(tab.problems).to_contain_text("Stale evidence")
    expect(tab.figure("auc")).to_be_visible()
    tab.wait_for_figures()
    promised = tab.figure("auc").text_content()
    tab.button("Count it again").click()
    expect(tab.line("extra:")).to_contain_text(" of ")
    tab.save()
    rules = rulegen.load(folder / "loans.rules")
    unseen = rules.measure(folder / "loans.csv", holdout=0.2).metrics
    assert rules.check().ok and unseen.sample.is_held_out and f"{unseen.auc:.3f}" == promised
    assert unseen.evidence.total + unseen.rows == 4454


def test_a_database_table_is_judged_and_gets_its_own_query(edit, folder):
    table = pl.read_csv(folder / "loans.csv").select("Status", "Income", "Records", "Seniority")
    with sqlite3.connect(folder / "crm.db") as database:
        database.execute(
            "CREATE TABLE loans (Status TEXT, Income REAL, Records TEXT, Seniority INT)"
        )
        database.executemany("INSERT INTO loans VALUES (?, ?, ?, ?)", table.rows())
    tab = edit("policy.rules", "loans", "--db", "sqlite:///crm.db", "--where", "Seniority > 2")
    expect(tab.page.locator(".basis")).to_contain_text(f"{(table['Seniority'] > 2).sum():,} rows")
    query = tab.download("SQL…")[1].decode()
    assert len(database.execute(query).fetchall()) == 4454


def test_quick_typing_loses_no_key_and_ends_with_the_last_figures(edit, folder):
    tab = edit("policy.rules", "loans.csv")
    tab.wait_for_figures()
    tab.replace("< 70", "< 123 and Seniority < 17 and Income > 45")
    tab.replace("# A policy", "# 政策 😀 A policy")
    tab.replace("Records = yes", "Records = yess")
    expect(tab.page.locator(".has-error")).to_have_text("yess")
    tab.keyboard.press("Backspace")
    tab.save()
    rules = rulegen.load(folder / "policy.rules")
    assert "# 政策 😀 A policy" in rules.text
    assert "if Income < 123 and Seniority < 17 and Income > 45 then" in rules.text
    tab.wait_for_figures()
    cases = [f"{each.cases:,.0f}" for each in rules.measure(folder / "loans.csv").metrics.by_rule]
    expect(tab.margin().locator(".cases")).to_have_text(cases)


def test_it_works_by_keyboard_in_light_and_dark_on_a_laptop(edit):
    tab = edit("policy.rules", "loans.csv")
    expect(tab.editor).to_be_focused()
    tab.keyboard.press("Control+End")
    tab.keyboard.type("let long = Seni")
    expect(tab.page.get_by_role("option")).to_contain_text(["Seniority"])
    tab.page.wait_for_timeout(100)  # The list ignores keys for a moment after it opens.
    tab.keyboard.press("Enter")
    expect(tab.line("let long")).to_have_text("let long = Seniority")
    tab.keyboard.press("Tab")
    expect(tab.editor).not_to_be_focused()
    tab.keyboard.press("Control+Shift+4")
    expect(tab.page.get_by_role("tab", name="Try a case")).to_be_focused()
    expect(tab.page.locator("[data-outcome]")).to_have_text("good")
    tab.keyboard.press("Escape")
    expect(tab.editor).to_be_focused()

    body = tab.page.locator("body")
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
    tab.button("Light or dark").press("Enter")
    expect(body).to_have_css("background-color", "rgb(20, 24, 29)")
    tab.page.set_viewport_size({"width": 1280, "height": 620})
    expect(tab.button("Save")).to_be_in_viewport(ratio=1)
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 1280


def test_with_no_table_the_form_starts_from_a_test_and_outlasts_a_refused_case(edit, examples):
    tab = edit(examples / "insurance.rules")
    expect(tab.page.locator("[data-outcome]").last).to_have_text("839.41")
    tab.page.get_by_role("textbox", name="born").fill("")
    expect(tab.panel).to_contain_text("“born” is required")
    expect(tab.button("Keep as a test")).to_be_disabled()
    tab.page.get_by_role("textbox", name="born").fill("1990-01-01")
    expect(tab.page.locator("[data-outcome]").first).to_have_text("422.25")
    tab.replace("age < 25 then", "ag < 25 then")
    expect(tab.panel.locator(".figures")).to_have_css("opacity", "0.45")


def test_a_policy_with_no_labels_leads_with_its_shares_and_its_own_profit(edit, folder):
    text = (folder / "policy.rules").read_text().replace("Status: bad, good", "action: no, yes")
    text = text.replace("then bad", "then no").replace("else good", "else yes")
    (folder / "policy.rules").write_text(text)
    tab, table = edit("policy.rules", "loans.csv"), folder / "loans.csv"
    share = rulegen.parse(text).measure(table).metrics.breakdown.by_outcome["no"].share
    expect(tab.figure("share_0")).to_have_text(percent(share))
    expect(tab.button("Count evidence")).to_have_count(0)
    tab.open("Suggestions")
    expect(tab.panel).to_contain_text("say what happened to a case with “Event”")

    profit = "if(action = yes, Income, 0)"
    tab.page.get_by_role("textbox", name="Profit").fill(profit)
    total = rulegen.parse(text).measure(table, profit=profit).metrics.breakdown.overall.profit
    expect(tab.figure("profit")).to_have_text(quantity(total))
    expect(tab.problems).to_contain_text("is blank for")


def test_suggestions_leave_out_the_columns_that_are_named(edit):
    tab = edit("policy.rules", "loans.csv")
    tab.open("Suggestions")
    expect(tab.page.locator(".suggestion", has_text="Job").first).to_be_visible()
    tab.choose("Columns to leave out", "Job")
    expect(tab.page.locator(".suggestion", has_text="Job")).to_have_count(0)
    expect(tab.panel).not_to_contain_text("Searching")
    expect(tab.page.locator(".suggestion", has_text="Job")).to_have_count(0)
