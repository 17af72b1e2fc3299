"""Measuring the way that the `measured` line records."""

import copy
import pickle
import re
import sqlite3

import numpy as np
import polars as pl
import pytest

import rulegen
from rulegen import RulegenError
from rulegen.tables.load import read
from rulegen.tables.options import ReadOptions
from rulegen.tables.splitting.holdout import format_1_draw


def noise(rows=400, seed=0):
    """Random labels, which `id3` learns by heart: only unseen rows are ever wrong."""
    random = np.random.default_rng(seed)
    columns = {name: random.integers(1, 10**4, rows) / 100 for name in "abc"}
    return pl.DataFrame({**columns, "y": random.choice(["p", "q"], rows)})


NOISE = noise()


def learn(data=NOISE, **options):
    return rulegen.learn(data, "y", **{"method": "id3", "holdout": 0.2} | options)


def figures(rules, data=NOISE, **options):
    found = rulegen.parse(str(rules)).measure(data, **{"holdout": 0.2} | options).to_dict()
    return found["rows"], found["accuracy"], found["held_out"]


def at_learning(rules):
    return rules.holdout.rows, rules.holdout.fit.accuracy, True


def says_held_out(rules, data=NOISE, **options):
    """Whether the rows are called held-out, which every view has to agree on."""
    options = {"holdout": 0.2} | options
    measured, compared = rules.measure(data, **options), rules.diff(rules, data, **options)
    page = re.sub('<p class="warning">.*', "", rules.report(data, **options))  # less its notes
    texts = str(measured), str(compared), page
    said = {bool(re.search("held.out|unseen", text)) for text in texts}
    said |= {measured.to_dict()["held_out"], compared.to_dict()["decisions"]["y"]["held_out"]}
    (answer,) = said
    return answer


@pytest.fixture(scope="module")
def rules():
    return learn()


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.with_columns(new=pl.col("a") * 2, note=pl.lit("x")),
        lambda frame: frame.with_row_index("id").reverse().select("y", "c", "id", "b", "a"),
        lambda frame: frame.rename(str.upper).to_pandas(),
        lambda frame: frame.cast(pl.String),
    ],
)
def test_the_same_rows_are_measured_whatever_is_added(rules, change):
    assert figures(rules, change(NOISE)) == at_learning(rules)
    assert rules.holdout.fit.accuracy < 0.65
    assert says_held_out(rules, change(NOISE))


def test_the_same_rows_are_measured_in_any_format(rules, tmp_path):
    wider = NOISE.sample(fraction=1, shuffle=True, seed=1).with_columns(new=1)
    wider.write_csv(tmp_path / "a.csv", separator=";", decimal_comma=True)
    wider.write_parquet(tmp_path / "a.parquet")
    wider.write_excel(tmp_path / "a.xlsx")
    for path in tmp_path.iterdir():
        assert figures(rules, path) == at_learning(rules)
    with sqlite3.connect(tmp_path / "a.db") as database:
        wider.to_pandas().to_sql("t", database)
    assert figures(rules, "t", db=f"sqlite:///{tmp_path / 'a.db'}") == at_learning(rules)


def test_words_that_a_loader_respells_draw_the_same_rows():
    words = pl.DataFrame(np.random.default_rng(0).choice(["Yes", "No"], (300, 12))).with_columns(
        y=NOISE["y"][:300]
    )
    rules = learn(words)
    flags = words.with_columns(pl.exclude("y") == "Yes")
    assert figures(rules, flags)[::2] == at_learning(rules)[::2]


def test_missing_codes_do_not_change_the_draw():
    coded = NOISE.with_columns(pl.exclude("y").replace(NOISE["a"][0], -999))
    rules = learn(coded.select("a", "y"), missing="-999")
    assert figures(rules, coded)[::2] == at_learning(rules)[::2]


@pytest.mark.parametrize("values", [2, 1000])
def test_the_record_of_a_wide_table_is_short(values):
    cells = np.random.default_rng(0).integers(values, size=(400, 200))
    rules = learn(pl.DataFrame(cells).with_columns(NOISE["y"]), max_rules=2)
    assert len(rules.book.decisions[0].measured.holdout.columns) <= 12


def test_a_renamed_column_is_found_and_a_dropped_one_is_named():
    rules = learn(NOISE.select("a", "y"), max_rules=1)
    edited = rulegen.parse(re.sub(r"\b(?<!\()a\b", "z", str(rules)))
    assert figures(edited, NOISE.rename({"a": "z"})) == at_learning(rules)
    with pytest.raises(RulegenError, match="which rows were set aside without `a`"):
        edited.measure(NOISE.drop("a").with_columns(z=1), holdout=0.2)


@pytest.mark.parametrize("rows", [pl.lit(True), pl.int_range(pl.len()) < 40])
def test_changed_values_are_not_taken_for_the_same_table(rules, rows, caplog):
    changed = NOISE.with_columns(pl.col(c) + rows.cast(pl.Float64) / 1000 for c in "abc")
    assert not says_held_out(rules, changed)
    assert "its values have changed" in caplog.text


def test_appended_rows_leave_the_old_ones_where_they_were(rules):
    grown = pl.concat([noise(seed=1).with_columns(old=False), NOISE.with_columns(old=True)])
    assert says_held_out(rules, grown)
    assert figures(rules, grown, where="old") == at_learning(rules)


def test_a_smaller_share_is_held_out_and_a_larger_one_is_not(rules):
    assert says_held_out(rules, holdout=0.1)
    assert not says_held_out(rules, holdout=0.3)


def test_where_is_shown_and_never_applied():
    rules = learn(where="a > 50")
    assert ', where "a > 50"' in str(rules)
    assert figures(rules, where="a > 50") == at_learning(rules)
    measured = rules.measure(NOISE)
    assert (measured.metrics.rows, measured.to_dict()["evidence_where"]) == (400, "a > 50")
    assert "counted on data frame where a > 50" in str(measured)
    assert "counted on data frame where a &gt; 50" in rules.report(NOISE)
    assert "where" not in str(measured.updated)


@pytest.mark.parametrize("options", [{}, {"where": "a > 10"}])
def test_training_rows_are_never_called_held_out(options):
    assert not says_held_out(learn(holdout=None), **options)
    assert not says_held_out(rulegen.parse("decide y: p, q\n else p"), **options)


@pytest.mark.parametrize("holdout", [None, 0.2])
def test_rows_that_the_evidence_has_counted_are_the_same_but_not_held_out(rules, holdout):
    result = rules.measure(NOISE, update=True, holdout=holdout)
    assert not result.to_dict()["held_out"]
    assert not says_held_out(result.rules)
    assert figures(result.rules, NOISE.with_columns(new=1))[:2] == at_learning(rules)[:2]


def test_a_file_of_format_1_gets_the_rows_that_it_always_got():
    aside = format_1_draw(read(NOISE, ReadOptions()), 0.2)
    assert aside.sum() == 86  # as rulegen 0.1 counts them
    old = rulegen.parse(re.sub(", learned.*", "", str(learn(NOISE.filter(~aside), holdout=None))))
    expected = old.measure(NOISE.filter(aside)).accuracy
    assert figures(old) == (aside.sum(), expected, False)


def test_a_file_written_by_hand_gets_the_rows_that_learn_sets_aside(rules):
    mine = rulegen.parse("decide y: p, q\n else p")
    assert figures(mine)[0] == rules.holdout.rows
    effect = mine.diff(rules, NOISE.with_columns(new=1), holdout=0.2).effects["y"]
    assert (effect.rows, effect.new.accuracy, effect.sample.is_held_out) == at_learning(rules)


def test_diff_takes_the_rows_that_both_files_set_aside():
    old, new = learn(ignore="b,c"), learn(ignore="a,c")
    effect = old.diff(new, NOISE, holdout=0.2).effects["y"]
    assert effect.sample.is_held_out
    assert effect.rows < 40
    assert not learn(holdout=None).diff(new, NOISE, holdout=0.2).effects["y"].sample.is_held_out


@pytest.mark.parametrize(
    "fit",
    [
        lambda **options: rulegen.pca(NOISE, **options),
        lambda **options: rulegen.grade(NOISE, name="g", grades="u,v", **options),
    ],
)
def test_a_block_passes_its_holdout_on(fit):
    wider = NOISE.with_columns(new=np.arange(400) / 7)
    block = fit(holdout=0.2).rules
    rules = learn(wider, with_rules=rulegen.parse(str(block)))
    holdouts = {s.measured.holdout for s in rules.book.statements if hasattr(s, "measured")}
    assert len(holdouts) == 1
    assert says_held_out(rules, wider)
    seen = learn(wider, with_rules=fit().rules, folds=2)
    assert "unseen" not in seen.summary()
    assert not says_held_out(seen, wider)


def test_learning_again_keeps_the_rows_aside():
    first, wider = learn(max_rules=3), NOISE.with_columns(new=np.arange(400) / 7)
    for relearn in (False, True):
        again = learn(wider, with_rules=first, relearn=relearn)
        assert figures(first) == at_learning(first)
        assert again.holdout.rows == first.holdout.rows
        assert says_held_out(again, wider)
    assert not says_held_out(learn(with_rules=first, holdout=None))
    assert not says_held_out(learn(with_rules=first, holdout=0.4))


def test_rules_that_stay_from_all_the_rows_make_none_unseen():
    first = learn(holdout=None, max_rules=3)
    again = learn(with_rules=first, folds=2)
    assert "unseen" not in again.summary()
    assert not says_held_out(again)
    assert says_held_out(learn(with_rules=first, relearn=True))
    renamed = rulegen.parse(str(first).replace("r1:", "kept:"))
    for _ in range(2):
        renamed = learn(with_rules=renamed, relearn=True)
        assert not says_held_out(renamed)
    mine = rulegen.parse(str(first).replace("r1:", "mine: if a < 1 then p\n r1:"))
    assert "maybe" not in learn(with_rules=mine, relearn=True, folds=2).summary()


def test_each_decision_has_its_own_rows_and_weight():
    frame = NOISE.with_columns(z=NOISE["y"].reverse(), w=pl.lit(2))
    first = learn(frame, ignore="z,w")
    both = rulegen.learn(frame, "z", with_rules=first, ignore="y", method="id3", weight="w")
    found = both.measure(frame, holdout=0.2).to_dict()["decisions"]
    assert [(each["held_out"], each["weight"]) for each in found.values()] == [
        (True, None),
        (False, "w"),
    ]
    assert found["y"]["accuracy"] == first.holdout.fit.accuracy


TALLY = pl.DataFrame({"x": list("uuvv"), "n": [90, 10, 1, 9], "y": list("pqpq")})


def test_the_recorded_weight_is_used(tmp_path):
    rules = learn(TALLY, holdout=None, weight="n")
    assert "[90 of 100]" in str(rules)
    assert rules.measure(TALLY, update=True).rules.text == rules.text
    assert rules.measure(TALLY.drop("y")).metrics.drift == 0
    assert rules.diff(rules, TALLY).effects["y"].new.accuracy == 0.9
    assert "weighted by n to 110 cases" in rules.report(TALLY)
    with sqlite3.connect(tmp_path / "a.db") as database:
        TALLY.to_pandas().to_sql("t", database)
    stored = rules.measure("t", db=f"sqlite:///{tmp_path / 'a.db'}")
    assert (stored.accuracy, "[90 of 100]" in str(stored.updated)) == (0.9, True)


@pytest.mark.parametrize("target", ["y", None])
def test_learning_again_uses_the_recorded_weight(target):
    options = {"with_rules": learn(TALLY, holdout=None, weight="n"), "relearn": True}
    again = str(rulegen.learn(TALLY.select("x", "y", "n"), target, method="id3", **options))
    assert "[90 of 100]" in again
    assert "input n" not in again
    assert "weight" not in str(rulegen.learn(TALLY, "y", ignore="n", **options))


def test_without_the_weights_nothing_mixes_them_with_counts(caplog):
    rules, bare = learn(TALLY, holdout=None, weight="n"), TALLY.drop("n")
    found = rules.measure(bare.drop("y")).to_dict()
    assert (found["drift"], {rule["expected"] for rule in found["by_rule"]}) == (None, {None})
    assert "weighted by `n`, which these rows lack" in caplog.text
    assert "which these cases lack" in rules.report(bare.drop("y"))
    with pytest.raises(RulegenError, match="weighted by `n`"):
        rules.measure(bare, update=True)
    assert ", weight m" in str(rules.measure(TALLY.rename({"n": "m"}), weight="m").updated)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda r: pickle.loads(pickle.dumps(r))]
)
def test_a_copy_of_learned_rules_keeps_its_figures(clone):
    rules = learn(max_rules=3, folds=2, explain=True)
    case = {"a": 1, "b": 2, "c": 3}
    decided, summary = rules.decide(case), rules.summary()
    twin = clone(rules)
    assert (twin.summary(), twin.working, twin.text) == (summary, rules.working, rules.text)
    assert twin.decide(case) == decided
