"""Learn short business rules from a table, edit them by hand, and run them anywhere."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rulegen.fitting import grade, learn, pca
    from rulegen.rules import Rules, convert, load, parse
    from rulegen.scoring.case import Result
    from rulegen.support.errors import RulegenError

# Each name is imported on first use: a command should not pay for the libraries of the others.
_HOMES = {
    **dict.fromkeys(("grade", "learn", "pca"), "fitting"),
    **dict.fromkeys(("Rules", "convert", "load", "parse"), "rules"),
    "Result": "scoring.case",
    "RulegenError": "support.errors",
}
__all__ = ["Result", "RulegenError", "Rules", "convert", "grade", "learn", "load", "parse", "pca"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'rulegen' has no attribute {name!r}")
        return getattr(import_module(f"rulegen.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
