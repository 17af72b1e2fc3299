"""Runs every timing benchmark, each in a process of its own."""

import subprocess
import sys

for name in (
    "scoring",
    "scorecard",
    "files",
    "breakdown",
    "sql",
    "textbook",
    "large_learning",
    "large_points",
    "refit",
    "derived",
    "analysis",
    "workbook",
    "sizes",
):
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
