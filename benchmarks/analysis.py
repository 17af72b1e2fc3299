"""How long proofs, `check` and `diff` take, and whether they catch mistakes in learned files.

python -m benchmarks.analysis [mistakes]

Times are of the whole command, from starting Python to its exit. With `mistakes`, it plants
mistakes instead, and counts how each is caught.
"""

import logging
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import rulegen
from benchmarks import provable, shapes, suite
from benchmarks.shapes import Lines
from benchmarks.timing import duration, print_table, run_process
from rulegen.analysis.diff.changes import Difference

SIZES = (200, 2000)
METHODS = ("rules", "tree", "id3", "prism")
MISTAKES_OF_EACH_KIND = 20

RULE = re.compile(r" +r\d+: if ")
COMPARISON = re.compile(r" (<=|>=|<|>|=|!=) ")
THRESHOLD = re.compile(r"(?<=[<>] )-?[\d.]+(?= )|(?<=[<>]= )-?[\d.]+(?= )")
VALUE = re.compile(r"(?<= = )[A-Za-z]\w+(?= )")
FLIPPED = {"<=": ">", ">": "<=", "<": ">=", ">=": "<", "=": "!=", "!=": "="}


def prism_learned(size: int, seed: int = 0) -> Lines:
    """Some of the rules that PRISM learns from a noisy table, in their order."""
    text = str(rulegen.learn(suite.planted(size * 6, seed), method="prism"))
    lines = [line for line in text.splitlines() if not line.lstrip().startswith("measured")]
    rules = _rule_lines(lines)
    assert len(rules) >= size
    surplus = set(Random(seed).sample(rules, len(rules) - size))
    return [line for at, line in enumerate(lines) if at not in surplus]


def pigeonhole(holes: int = 14) -> Lines:
    """Its last rule is dead, but any proof of that by a SAT solver is exponentially long."""
    names = [f"p{at}" for at in range(holes + 1)]
    lines = [f"input {name}: number" for name in names] + ["decide crowded: yes, no"]
    for hole in range(holes):
        lines += [f"  if {a} = {hole} and {b} = {hole} then yes" for a, b in combinations(names, 2)]
    every_hole = ", ".join(map(str, range(holes)))
    housed = " and ".join(f"{name} in ({every_hole})" for name in names)
    return [*lines, f"  if {housed} then no", "  else yes"]


def _rule_lines(lines: Lines) -> list[int]:
    return [at for at, line in enumerate(lines) if RULE.match(line)]


def _changed(
    lines: Lines, random: Random, pattern: re.Pattern[str], change: Callable[[str], str]
) -> Lines | None:
    places = [(at, match) for at in _rule_lines(lines) for match in pattern.finditer(lines[at])]
    if not places:
        return None
    at, match = random.choice(places)
    line = lines[at][: match.start()] + change(match[0]) + lines[at][match.end() :]
    return [*lines[:at], line, *lines[at + 1 :]]


def swapped_order(lines: Lines, random: Random) -> Lines | None:
    a, b = random.sample(_rule_lines(lines), 2)
    return [lines[{a: b, b: a}.get(at, at)] for at in range(len(lines))]


def flipped_comparison(lines: Lines, random: Random) -> Lines | None:
    return _changed(lines, random, COMPARISON, lambda sign: f" {FLIPPED[sign.strip()]} ")


def shifted_threshold(lines: Lines, random: Random) -> Lines | None:
    factor = random.choice([0.9, 0.999, 1.001, 1.1])
    return _changed(lines, random, THRESHOLD, lambda n: f"{float(n) * factor or 0.001:.9g}")


def misspelt_value(lines: Lines, random: Random) -> Lines | None:
    """In one rule, which is an error, or else throughout the file, which loads."""
    values = [value for at in _rule_lines(lines) for value in VALUE.findall(lines[at])]
    if not values or random.random() < 0.5:
        return _changed(lines, random, VALUE, lambda value: value + value[-1])
    value = random.choice(values)
    whole_word = re.compile(rf"(?<=[ (]){value}(?=[ ,)]|$)")
    return [whole_word.sub(value + value[-1], line) for line in lines]


def deleted_rule(lines: Lines, random: Random) -> Lines | None:
    gone = random.choice(_rule_lines(lines))
    return lines[:gone] + lines[gone + 1 :]


MISTAKES = (swapped_order, flipped_comparison, shifted_threshold, misspelt_value, deleted_rule)


def timings(folder: Path) -> Iterator[list[object]]:
    def seconds(command: str, *files: Lines) -> str:
        paths = [folder / f"{at}.rules" for at in range(len(files))]
        for path, lines in zip(paths, files, strict=True):
            path.write_text("\n".join(lines), encoding="utf-8")
        return duration(run_process([sys.executable, "-m", "rulegen", command, *paths]).seconds)

    def parsed(lines: Lines) -> rulegen.Rules:
        return rulegen.parse("\n".join(lines))

    for make in (shapes.tree, prism_learned, shapes.unrelated):
        for size in SIZES:
            old, random = make(size), Random(size)
            edited = flipped_comparison(old, random) or old
            versions = (edited, _reordered(old, make is shapes.tree, random), make(size, 1))
            undecided = sum(f.kind == "not decided" for f in parsed(old).check())
            undecided += sum(_is_undecided(parsed(old).diff(parsed(new))) for new in versions)
            times = [seconds("check", old), *(seconds("diff", old, new) for new in versions)]
            yield [make.__name__.replace("_", " "), f"{size:,}", *times, undecided]
    hard = pigeonhole()
    undecided = sum(finding.kind == "not decided" for finding in parsed(hard).check())
    size = len(parsed(hard).book.decisions[0].rules) - 1
    yield ["pigeonhole", f"{size:,}", seconds("check", hard), "", "", "", undecided]


def proof_timings(folder: Path) -> Iterator[list[object]]:
    old, new, answers = folder / "old.rules", folder / "new.rules", folder / "answers"
    answers.write_text("50\n" * 10, encoding="utf-8")

    def timed(command: str, lines: Lines, *more: object) -> str:
        old.write_text("\n".join(lines), encoding="utf-8")
        used = run_process([sys.executable, "-m", "rulegen", command, old, *more], 1, str(answers))
        return f"{used.seconds:.1f}"

    def proof(lines: Lines, test: str, holds: bool) -> str:
        failures = rulegen.parse("\n".join([*lines, test])).test().failures
        assert [each.failure.verdict for each in failures] == ([] if holds else ["refuted"])
        return timed("test", [*lines, test])

    for kind in provable.KINDS:
        lines = provable.scorecard(kind)
        cells = [
            proof(lines, "test premium rises with claims", holds=True),
            proof(lines, "test band rises with x0", holds=False),
            proof(lines, "test if age < 25 and claims = 0 → score <= 700", holds=True),
            timed("check", lines),
            timed("test", lines, "--generate"),
            timed("ask", lines),
        ]
        rules = rulegen.parse("\n".join(lines))
        undecided = sum(finding.kind == "not decided" for finding in rules.check())
        undecided += sum(each.test is None for each in rules.generate_tests())
        for step in (5, 0.01):
            new.write_text("\n".join(provable.with_other_points(lines, step)), encoding="utf-8")
            undecided += _is_undecided(rules.diff(new))
            cells.append(timed("diff", lines, new))
        yield [f"40-rule sum, {kind}", *cells, undecided]
    lines = provable.rising_list(200)
    proofs = (proof(lines, f"test class rises with x{at}", holds=at == 0) for at in (0, 1))
    yield ["200-rule list", *proofs, *[""] * 6, 0]


def _reordered(lines: Lines, is_disjoint: bool, random: Random) -> Lines:
    """An equivalent file: rules are shuffled wherever their order cannot matter."""
    runs: list[Lines] = []
    for line in lines:
        last = runs[-1][-1] if runs else ""
        outcomes = {text.split("[")[0].split()[-1] for text in (last, line) if RULE.match(text)}
        if RULE.match(line) and RULE.match(last) and (is_disjoint or len(outcomes) == 1):
            runs[-1].append(line)
        else:
            runs.append([line])
    return [line for run in runs for line in random.sample(run, len(run))]


def _is_undecided(difference: Difference) -> bool:
    return any(changes.undecided for changes in difference.changes.values())


def planted_mistakes() -> Iterator[list[object]]:
    random = Random(0)
    tables = {name: suite.load(name) for name in suite.SUITE}
    # PRISM takes long to learn the largest table.
    choices = [(name, m) for name in tables for m in METHODS if (name, m) != ("magic", "prism")]
    learned = {(name, m): rulegen.learn(tables[name], method=m) for name, m in choices}
    columns = ("error", "example", "equivalent", "missed")
    totals: Counter[str] = Counter()
    for mistake in MISTAKES:
        verdicts: Counter[str] = Counter()
        while verdicts.total() < MISTAKES_OF_EACH_KIND:
            name, method = random.choice(choices)
            if lines := mistake(str(learned[name, method]).splitlines(), random):
                verdicts[_verdict(learned[name, method], "\n".join(lines), tables[name])] += 1
        totals += verdicts
        yield [
            mistake.__name__.replace("_", " "),
            verdicts.total(),
            *(verdicts[c] for c in columns),
        ]
    yield ["all", totals.total(), *(totals[c] for c in columns)]


def _verdict(old: rulegen.Rules, text: str, table: pd.DataFrame) -> str:
    """An example is tried on both files; "equivalent" on the table, and on its columns shuffled."""
    try:
        new = rulegen.parse(text)
    except rulegen.RulegenError:
        return "error"
    ((name, changes),) = old.diff(new).changes.items()
    if changes.kinds:
        blank = dict.fromkeys(table.columns)
        examples = [blank | kind.example for kind in changes.kinds]
        is_right = all(old.decide(e)[name].outcome != new.decide(e)[name].outcome for e in examples)
        return "example" if is_right else "missed"
    random = np.random.default_rng(0)
    shuffled = {c: table[c].to_numpy()[random.integers(len(table), size=50_000)] for c in table}
    rows = pd.concat([table, pd.DataFrame(shuffled)], ignore_index=True)
    before, after = (rules.score(rows)[f"{name}_outcome"] for rules in (old, new))
    return "equivalent" if changes.equivalent and before.equals(after) else "missed"


def main() -> None:
    logging.getLogger("rulegen").setLevel(logging.ERROR)
    if sys.argv[1:] == ["mistakes"]:
        caught = ["caught as an error", "caught with an example", "changes no outcome", "missed"]
        print_table(["mistake", "planted", *caught], planted_mistakes())
        return
    diffs = ["diff, one edit", "diff, reordered", "diff, unrelated"]
    with TemporaryDirectory() as folder:
        header = ["file", "rules", "check", *diffs, "not decided"]
        print_table(header, timings(Path(folder)))
        header = ["file", "rises, true", "rises, false", "bound", "check", "generate", "ask"]
        header += ["diff, 5 points", "diff, a cent", "not decided"]
        print_table(header, proof_timings(Path(folder)))


if __name__ == "__main__":
    main()
