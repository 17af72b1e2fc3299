"""Converting a look-up table to a workbook or DMN and back, and refusing a large file.

python -m benchmarks.workbook [ROWS]

Each time is that of a whole command.
"""

import random
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import xlsxwriter

from benchmarks.timing import duration, print_table, run_process
from tests.helpers.dmn import without_extension, written

RULEGEN = Path(sys.executable).with_name("rulegen")
REGIONS = ("north", "south", "east", "west")


def prepare(folder: Path, rows: int) -> None:
    """Write one table as a rule file, with labels and evidence, and as someone would type it."""
    rng = random.Random(0)
    lines = ["input sku: text", f"input region: {', '.join(REGIONS)}", "input kg: number"]
    lines.append("decide price: number")
    with xlsxwriter.Workbook(folder / "typed.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ("sku", "region", "kg", "price"))
        for row in range(1, rows + 1):
            sku, region, low = f"S{row:06}", rng.choice(REGIONS), rng.randrange(100)
            price = rng.randrange(100, 100_000) / 100
            sheet.write_row(row, 0, (sku, region, f"{low}-{low + 5}", price))
            tests = f'sku = "{sku}" and region = {region} and kg between {low} and {low + 5}'
            lines.append(f"  r{row}: if {tests} then {price}  [3 of 4]")
    (folder / "table.rules").write_text("\n".join(lines), "utf-8")
    with zipfile.ZipFile(folder / "large.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(200_000_000))
    xml = written(folder, "\n".join(lines))
    (folder / "edited.dmn").write_text(xml.replace('<text>"S000001"', '<text>"T"'), "utf-8")
    (folder / "foreign.dmn").write_text(without_extension(xml), "utf-8")
    (folder / "large.dmn").write_bytes(b"<a>" + b" " * 200_000_000)


def measure(folder: Path) -> Iterator[tuple[str, ...]]:
    for work, source, output in (
        ("Rule file to workbook", "table.rules", "table.xlsx"),
        ("That workbook to a rule file", "table.xlsx", "back.rules"),
        ("A plain table to a rule file", "typed.xlsx", "typed.rules"),
        ("Rule file to DMN", "table.rules", "table.dmn"),
        ("That DMN to a rule file", "table.dmn", "same.rules"),
        ("The same, with one cell edited", "edited.dmn", "edited.rules"),
        ("The same, without its extension element", "foreign.dmn", "foreign.rules"),
    ):
        usage = run_process([RULEGEN, "convert", folder / source, "-o", folder / output], repeat=3)
        yield work, duration(usage.seconds), f"{usage.peak_mb:.0f} MB"
    for work, source, refusal in (
        ("Refusing a workbook that unpacks to 200 MB", "large.xlsx", b"unpacks to over"),
        ("Refusing a DMN file of 200 MB", "large.dmn", b"has over"),
    ):
        start = time.perf_counter()
        run = subprocess.run([RULEGEN, "convert", folder / source, "-o", "-"], capture_output=True)
        assert refusal in run.stderr
        yield work, duration(time.perf_counter() - start), ""


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        prepare(Path(name), int(sys.argv[1]) if sys.argv[1:] else 5_000)
        print_table(("Work", "Time", "Peak memory"), measure(Path(name)))
