"""Makes one call for `LatestInProcess`, which pickles it to standard input and reads the answer."""

import os
import pickle
import sys
from contextlib import redirect_stdout

from rulegen.support.errors import RulegenError
from rulegen.support.options import mentioning_flags

if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(5)  # typing comes first
    function, arguments = pickle.load(sys.stdin.buffer)
    try:
        with mentioning_flags(), redirect_stdout(sys.stderr):
            answer = function(*arguments)
    except RulegenError as error:
        answer = error
    pickle.dump(answer, sys.stdout.buffer)
