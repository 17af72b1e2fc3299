"""Holds exported DMN, run by the FEEL engine feelin, to the outcomes of the rules.

npm install --prefix FOLDER feelin dmn-moddle
python -m benchmarks.dmn_engine FOLDER [--files 300] [--schema DMN13.xsd]

It runs the example rule files and random ones, on cases with blanks. With --schema, which needs
lxml, it also validates each file.
"""

import json
import logging
import re
import subprocess
import sys
from argparse import ArgumentParser
from collections import Counter, defaultdict
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import rulegen
from benchmarks.timing import print_table
from rulegen.interchange.dmn.write.graph import ExportedNode, export
from tests.helpers.dmn import agree, declared_cases, random_rules, written

CASES = 20
# feelin gives null for a duration that is multiplied or divided, which the standard allows.
BEYOND_FEELIN = re.compile(r'duration\("\w+"\) \*|/ duration\(')


def as_feel(value: Any) -> str:
    if isinstance(value, date):
        return f'@"{value.isoformat()}"'
    return f"{value:.30f}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def as_json(value: Any) -> Any:
    if isinstance(value, list):
        return [as_json(each) for each in value if each is not None]
    return value.isoformat() if isinstance(value, date) else value


def differences(nodes: list[ExportedNode], values: dict[Any, Any], found: Any) -> list[str]:
    if isinstance(found, str):
        return [found]
    wrong = []
    for node, _, gives in (each for each in nodes if each.node.kind == "decision"):
        for key, name in gives.items():
            if str(name) in values:
                given = (found[node.name] or {}).get(key) if key else found[node.name]
                expected = values[name.name, "given"] if name.type.items else values[str(name)]
                if not agree(as_json(given), as_json(expected)):
                    wrong.append(f"{node.name} is {given!r}, not {expected!r}")
    return wrong


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=300)
    parser.add_argument("--schema")
    arguments = parser.parse_args()
    logging.disable()
    files = [("Examples", rulegen.load(path)) for path in sorted(Path("examples").glob("*.rules"))]
    files += (("Random", random_rules(seed)) for seed in range(arguments.files))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    trials = []
    with TemporaryDirectory() as folder:
        for at, (kind, rules) in enumerate(files):
            counts[kind]["Files"] += 1
            try:
                xml = written(Path(folder), rules)
            except rulegen.RulegenError:
                counts[kind]["Refused"] += 1
                continue
            if arguments.schema:
                from lxml import etree

                etree.XMLSchema(file=arguments.schema).assertValid(etree.fromstring(xml.encode()))
            if BEYOND_FEELIN.search(xml):
                counts[kind]["Beyond feelin"] += 1
                continue
            nodes = export(rules.book, lambda _: False).nodes
            trials.append((kind, at, xml, nodes, list(declared_cases(rules.book, at, CASES))))
    jobs = []
    for _, _, xml, nodes, cases in trials:
        inputs = [each.node for each in nodes if each.node.kind == "inputData"]
        given = [[(i.name, as_feel(case[i.label])) for i in inputs] for case, _ in cases]
        jobs.append({"xml": xml, "cases": given})
    command = ["node", Path(__file__).with_suffix(".mjs"), arguments.folder.resolve()]
    output = subprocess.check_output(command, input=json.dumps(jobs).encode())
    for (kind, at, _, nodes, cases), answers in zip(trials, json.loads(output), strict=True):
        for (case, values), found in zip(cases, answers, strict=True):
            wrong = differences(nodes, values, found)
            counts[kind].update({"Cases": 1, "With a blank": None in case.values()})
            counts[kind]["Different"] += bool(wrong)
            if wrong:
                print(f"file {at}: {wrong[0]} for {case}", file=sys.stderr)
    header = ["Files", "Refused", "Beyond feelin", "Cases", "With a blank", "Different"]
    print_table(["Rules", *header], ([k, *(c[h] for h in header)] for k, c in counts.items()))


if __name__ == "__main__":
    main()
