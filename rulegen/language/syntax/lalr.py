"""Runs the LALR table that lark makes of the grammar, and gives the trees that lark would.

Most reductions only pass one node up a level of precedence. Lark calls a chain of functions for
each, where this looks up the state in which the chain ends.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedToken
from lark.grammar import Rule

from rulegen.language.source import Node

END = "$END"
_END_TOKEN = Token(END, "")

# For each symbol, a state has the next state, a `_Reduction`, or the name of a chain of passes up.
# Under such a name, it keeps the state in which that chain ends for a node just above it.
_State = dict[str, Any]


class _Reduction(NamedTuple):
    """Says how to replace the last `size` nodes with one `symbol`.

    Without a `name`, they stay a list, which a parent that `has_lists` takes in as its children.
    """

    symbol: str
    size: int
    name: str | None
    has_lists: bool


class LalrParser:
    """Parses tokens from one start symbol of a grammar that keeps all its tokens."""

    def __init__(self, grammar: Lark, start: str) -> None:
        table = grammar.parse_interactive(start=start).parser_state.parse_conf
        reductions = {id(rule): _reduction(rule) for rule in grammar.rules}
        states: dict[int, _State] = {number: {} for number in table.states}
        for number, row in table.states.items():
            for symbol, (_, to) in row.items():
                action = reductions.get(id(to)) or states[to]
                is_pass = isinstance(action, str)
                states[number][str(symbol)] = f"{action} {symbol}" if is_pass else action
        states[table.end_state][END] = {}
        self._start = states[table.start_state]

    def parse(self, tokens: Sequence[Token]) -> Node:
        """Give the tree, or raise lark's `UnexpectedToken`."""
        state = self._start
        below: list[_State] = []  # the state under each node
        nodes: list[Any] = []
        for token in (*tokens, _END_TOKEN):
            kind = token.type
            while type(action := state.get(kind)) is not dict:
                if type(action) is str:
                    state = below[-1].get(action) or _passed_up(below[-1], action)
                    continue
                if action is None:
                    raise UnexpectedToken(token, set(filter(str.isupper, state)))  # type: ignore[no-untyped-call]
                symbol, size, name, has_lists = action
                first = len(nodes) - size
                children = _flattened(nodes[first:]) if has_lists else nodes[first:]
                state = below[first] if size else state
                del nodes[first:], below[first:]
                nodes.append(Tree(name, children) if name else children)
                below.append(state)
                state = state[symbol]
            below.append(state)
            nodes.append(token)
            state = action
        tree: Node = nodes[0]
        return tree


def _passed_up(below: _State, chain: str) -> _State:
    """Follow a chain, which is named for its first symbol and the token ahead, and keep its end."""
    symbol, kind = chain.split()
    state: _State = below[symbol]
    below[chain] = end = _passed_up(below, on) if type(on := state.get(kind)) is str else state
    return end


def _reduction(rule: Rule) -> _Reduction | str:
    """Follow lark's marks: a `_rule` is inlined, and so is a `?rule` that has one child."""
    symbol, size = str(rule.origin.name), len(rule.expansion)
    name = None if symbol.startswith("_") else str(rule.alias or symbol)
    if size == 1 and (name is None or (rule.options.expand1 and not rule.alias)):
        return symbol
    return _Reduction(symbol, size, name, any(p.name.startswith("_") for p in rule.expansion))


def _flattened(parts: list[Any]) -> list[Node]:
    # A repetition grows at its end, so its list is extended and not copied.
    children = parts.pop(0) if type(parts[0]) is list else []
    for part in parts:
        if type(part) is list:
            children += part
        else:
            children.append(part)
    return children
