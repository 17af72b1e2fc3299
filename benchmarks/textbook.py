"""`id3` and `prism` beside Weka's Id3 and Prism on categorical rows, fitting time only.

Needs a JDK and Weka 3.6 (Debian's `weka`); WEKA_JAR says where it is. Each side starts from its
own encoded table, and the best of three fits counts, so that Java is warmed up.
"""

import os
import subprocess
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import duration, print_table
from rulegen.learning.data.examples import Categorical, Examples, LearnerSettings
from rulegen.learning.id3.learner import learn_id3
from rulegen.learning.prism.learner import learn_prism
from rulegen.model.expressions import Name
from rulegen.model.types import listed

ROWS = 100_000
FITS = 3
PATIENCE = 40  # seconds for all of Weka's fits on one table
WEKA_JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
LEARNERS = {
    "id3": (learn_id3, "weka.classifiers.trees.Id3"),
    "prism": (learn_prism, "weka.classifiers.rules.Prism"),
}
# name: (columns, classes, share of labels drawn at random)
TABLES = {
    "5 columns, exact rules": (5, 2, 0.0),
    "20 columns, 3 classes, exact rules": (20, 3, 0.0),
    "20 columns, 2% of labels at random": (20, 2, 0.02),
}


def planted(columns: int, classes: int, noise: float) -> Examples:
    """Columns of 2 to 8 values, labelled by twelve rules of 2 or 3 conditions."""
    random = np.random.default_rng(columns)
    attributes = []
    for index in range(columns):
        levels = tuple("abcdefgh"[: 2 + index % 7])
        codes = random.integers(len(levels), size=ROWS, dtype=np.int32)
        attributes.append(Categorical(Name(f"x{index}", listed(*levels)), codes, levels))
    labels = np.zeros(ROWS, dtype=np.intp)
    for rule in range(12):
        tested = [attributes[index] for index in random.permutation(columns)[: 2 + rule % 2]]
        fires = np.all([a.codes == random.integers(len(a.levels)) for a in tested], axis=0)
        labels[fires] = 1 + rule % (classes - 1)
    labels = np.where(random.random(ROWS) < noise, random.integers(classes, size=ROWS), labels)
    return Examples(
        tuple(attributes), labels, tuple("ABC"[:classes]), np.ones(ROWS), np.ones(classes)
    )


def write_arff(examples: Examples, path: Path) -> None:
    columns = {a.name.name: (a.levels, a.codes) for a in examples.attributes}
    columns["class"] = examples.classes, examples.labels
    head = (f"@attribute {name} {{{','.join(levels)}}}" for name, (levels, _) in columns.items())
    rows = zip(
        *(np.array(levels)[codes].tolist() for levels, codes in columns.values()), strict=True
    )
    path.write_text("\n".join(["@relation planted", *head, "@data", *map(",".join, rows)]))


def weka_seconds(classifier: str, table: Path) -> float | None:
    """None if not even one fit ends in time."""
    harness = Path(__file__).with_name("WekaFit.java")
    command = ["java", "-Xmx4g", "-cp", WEKA_JAR, str(harness), classifier, str(table), str(FITS)]
    try:
        printed = subprocess.run(command, capture_output=True, check=True, timeout=PATIENCE).stdout
    except subprocess.TimeoutExpired as late:
        printed = late.stdout or b""
    return min(map(float, printed.split()), default=None)


def results(folder: Path) -> Iterator[tuple[object, ...]]:
    for title, shape in TABLES.items():
        examples = planted(*shape)
        write_arff(examples, folder / "table.arff")
        for method, (learner, classifier) in LEARNERS.items():
            times = []
            while len(times) < FITS and sum(times) < 10:
                start = timeit.default_timer()
                learned = learner(examples, LearnerSettings())
                times.append(timeit.default_timer() - start)
            ours, theirs = min(times), weka_seconds(classifier, folder / "table.arff")
            # Starting Java and reading the table take well under 10 seconds.
            over, theirs = ("over ", PATIENCE - 10) if theirs is None else ("", theirs)
            figures = duration(ours), over + duration(theirs), f"{over}{theirs / ours:.1f}×"
            yield method, title, f"{len(learned.rules):,}", *figures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header = ("Method", f"{ROWS:,} rows", "Rules", "rulegen", "Weka", "As fast")
        print_table(header, results(Path(scratch)))
