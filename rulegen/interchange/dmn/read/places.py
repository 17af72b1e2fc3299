"""Gives each refusal the place in the DMN file that caused it."""

from collections.abc import Iterator
from contextlib import contextmanager

from rulegen.interchange.dmn.elements import Boxed, LiteralExpression
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import shown


@contextmanager
def located(place: str, text: str = "") -> Iterator[None]:
    """Give errors that have no place yet this one, with the FEEL `text` that stands there."""
    try:
        yield
    except RecursionError:
        raise RulegenError("this is nested too deep", place=_with_text(place, text)) from None
    except RulegenError as error:
        place = _with_text(place, text)
        raise RulegenError.of(p._replace(place=p.place or place) for p in error.problems) from None


def text_of(logic: Boxed | None) -> str:
    """Give the FEEL to quote in an error, if the logic is a literal expression."""
    return logic.text if isinstance(logic, LiteralExpression) else ""


def _with_text(place: str, text: str) -> str:
    return f"{place}: {shown(' '.join(text.split()))}" if text else place
