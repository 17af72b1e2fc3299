"""Explains each of the report's terms of art at the end of the paragraph that first uses it."""

import re

_TERMS = {
    r"held[- ]out": "<dfn>Held-out</dfn> rows were set aside before the rules were learned, so they"
    " show how the rules do on cases that they have not seen.",
    "evidence": "The <dfn>evidence</dfn> is the count of past cases that the rule file keeps beside"
    " each rule.",
    r"scored?": "A case’s <dfn>score</dfn> is the rate that its rule had among past cases: the"
    " higher it is, the sooner to act.",
}
# All of the users' text has been escaped, so each tag is the templates' own.
_PARAGRAPH = re.compile(r'(<p class="(?:lead|about|basis|warning|finding)">)(.*?)</p>', re.DOTALL)
_USERS_TEXT = re.compile(r'<(b|code)\b.*?</\1>|<span class="remark">.*?</span>|<[^>]*>', re.DOTALL)


def with_terms_explained(html: str) -> str:
    """Add each term's meaning to a page, once."""
    waiting = dict(_TERMS)

    def explained(paragraph: re.Match[str]) -> str:
        words = _USERS_TEXT.sub(" ", paragraph[2]) if waiting else ""
        used = [term for term in waiting if re.search(rf"(?i)(?<![\w.]){term}(?![.-]?\w)", words)]
        meanings = "".join(f'<small class="term">{waiting.pop(term)}</small>' for term in used)
        return f"{paragraph[1]}{paragraph[2]}{meanings}</p>"

    return _PARAGRAPH.sub(explained, html)
