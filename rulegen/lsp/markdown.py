"""Writes a hover as Markdown in which a user's text stays text."""

import re

from rulegen.service.hover import Hover
from rulegen.support.formatting import one_line

# A span of code, which shows as it is, or else a character that could start markup or a link.
_SPECIAL = re.compile(r"((?<!`)`[^`]+`(?!`))|[\\`*_\[\]<>&|~#$@]|:(?=//)|(?<=www)\.", re.IGNORECASE)


def markdown(hover: Hover) -> str:
    longest = max(map(len, re.findall("`+", hover.code)), default=0)
    fence = "`" * max(3, longest + 1)
    block = [f"{fence}rulegen\n{hover.code}\n{fence}"] if hover.code else []
    return "\n\n".join([*block, *map(_escaped, hover.notes)])


def _escaped(note: str) -> str:
    return _SPECIAL.sub(lambda found: found[1] or f"\\{found[0]}", one_line(note))
