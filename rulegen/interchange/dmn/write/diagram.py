"""Lays out the requirements graph in rows, with each node below all that use it."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from rulegen.interchange.dmn.elements import GraphNode

_DECISION_SIZE, _INPUT_SIZE = (180, 80), (125, 45)  # as Camunda's modeller draws them
_MARGIN, _GAP, _ROW_HEIGHT = 80, 40, 170


class Bounds(NamedTuple):
    """Holds the position and size of a node's shape."""

    x: int
    y: int
    width: int
    height: int

    @property
    def middle(self) -> int:
        return self.x + self.width // 2


def lay_out(nodes: Sequence[GraphNode]) -> dict[str, Bounds]:
    """Place each node, by its id. In `nodes`, each comes after those that it requires."""
    users: dict[str, list[str]] = defaultdict(list)
    depths: dict[str, int] = {}
    for node in reversed(nodes):
        depths[node.id] = 1 + max((depths[user] for user in users[node.id]), default=-1)
        for required in node.requires:
            users[required].append(node.id)
    rows: dict[int, list[GraphNode]] = defaultdict(list)
    for node in nodes:
        is_unused = node.kind == "inputData" and not users[node.id]
        rows[max(depths.values()) if is_unused else depths[node.id]].append(node)
    widths = {depth: sum(_size(node)[0] + _GAP for node in row) for depth, row in rows.items()}
    placed: dict[str, Bounds] = {}
    for depth, row in sorted(rows.items()):
        # Sorting by where their users are keeps most arrows from crossing.
        row.sort(key=lambda node: fmean([placed[user].middle for user in users[node.id]] or [0]))
        x = _MARGIN + (max(widths.values()) - widths[depth]) // 2
        for node in row:
            placed[node.id] = Bounds(x, _MARGIN + depth * _ROW_HEIGHT, *_size(node))
            x += _size(node)[0] + _GAP
    return placed


def _size(node: GraphNode) -> tuple[int, int]:
    return _INPUT_SIZE if node.kind == "inputData" else _DECISION_SIZE
