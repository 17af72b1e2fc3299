import shutil
from contextlib import ExitStack

import pytest

from tests.helpers.workbench import Tab, serving

POLICY = """\
# A policy by hand.
input Income: number
input Records: no, yes
input Seniority: number

decide Status: bad, good
  record: if Records = yes and Seniority <= 8 then bad
  poor: if Income < 70 then bad
  else good
"""


@pytest.fixture
def folder(tmp_path, examples):
    for name in ("loans.csv", "loans.rules"):
        shutil.copy(examples / name, tmp_path)
    (tmp_path / "policy.rules").write_text(POLICY)
    return tmp_path


@pytest.fixture
def edit(browser, folder):
    """Opens `rulegen edit ARGUMENTS` in a tab. No tab may raise an error or leave the address."""
    tabs = []
    with ExitStack() as stack:
        context = stack.enter_context(browser.new_context(viewport={"width": 1366, "height": 700}))

        def open_tab(server):
            tabs.append(tab := Tab(context, server.address))
            tab.server, tab.another = server, lambda: open_tab(server)
            return tab

        yield lambda *words: open_tab(stack.enter_context(serving(folder, *words, "--no-browser")))
        assert [each for tab in tabs for each in tab.trouble] == []
