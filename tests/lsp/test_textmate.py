import json
import re
from pathlib import Path

from rulegen.language.spelling import CONTEXTUAL, RESERVED, TYPE_MODIFIERS, TYPE_NAMES
from rulegen.model.functions import PUBLIC_FUNCTIONS

GRAMMAR = Path(__file__).parents[2] / "editors" / "vscode" / "rulegen.tmLanguage.json"
PARTS = json.loads(GRAMMAR.read_text("utf-8"))["repository"]


def words(*parts):
    """The words that some parts of the grammar list as a group of alternatives, or alone."""
    groups = re.findall(r"\(([a-z_|]+)\)", json.dumps([PARTS[part] for part in parts]))
    return {word for group in groups for word in group.split("|")}


def test_the_grammar_has_the_words_of_the_language():
    assert words("function") == set(PUBLIC_FUNCTIONS)
    assert words("keyword", "constant") == set(RESERVED)
    assert words("declaration") >= {*TYPE_NAMES, *TYPE_MODIFIERS, *CONTEXTUAL["decide"]}
    assert words("block") >= {*CONTEXTUAL["pca"], *CONTEXTUAL["grade"]}
