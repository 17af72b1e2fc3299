"""Checks one pickled text from standard input for `BackgroundCheck`, and pickles the findings."""

import os
import pickle
import sys

from rulegen.service.document import Document
from rulegen.support.options import mentioning_flags

if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(5)  # typing comes first
    with mentioning_flags():
        pickle.dump(Document(*pickle.load(sys.stdin.buffer)).findings, sys.stdout.buffer)
