"""Encodes the joined text that `decide all` and `concat` give."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

from rulegen.model.text import SEPARATOR
from rulegen.model.types import TEXT
from rulegen.solver.circuit import Derived, Lit
from rulegen.solver.symbolic import Symbolic, SymbolicBuilder, constant

_MOST_TEXTS = 64
_MOST_CONCATENATIONS = 2_000


@dataclass(frozen=True, eq=False, kw_only=True)
class JoinedText(Derived):
    """Stands for joined text that has too many values to enumerate."""


class JoinEncoder:
    def __init__(self, symbolic: SymbolicBuilder) -> None:
        self._symbolic = symbolic
        self._unknowns: dict[Hashable, Symbolic] = {}

    def joined(self, shares: Sequence[Symbolic], words: Iterable[str]) -> Symbolic:
        """Join the texts that are present. With many, the result may be any of the `words`."""
        present = self._symbolic.circuit.any(share.present for share in shares)
        return self.enumerated(shares) or self._unknown(shares, SEPARATOR, present, words)

    def enumerated(self, shares: Sequence[Symbolic]) -> Symbolic | None:
        circuit, result = self._symbolic.circuit, constant(None)
        for share in shares:
            if (len(result.options) + 1) * (len(share.options) + 1) > _MOST_TEXTS:
                return None
            both = (
                (circuit.all([when, also]), constant(f"{head}{SEPARATOR}{tail}"))
                for head, when in result.options.items()
                for tail, also in share.options.items()
            )
            alone = [(-share.present, result), (-result.present, share)]
            result = self._symbolic.select([*both, *alone])
        return Symbolic(result.options, circuit.any(share.present for share in shares))

    def concatenated(
        self, parts: Sequence[Symbolic], words: Iterable[str], is_known: Callable[[str], bool]
    ) -> Symbolic:
        """Join the parts where each is a known word. Elsewhere the result may be any of `words`."""
        circuit = self._symbolic.circuit
        present = circuit.all(part.present for part in parts)
        known = [
            [(str(w), when) for w, when in p.options.items() if is_known(str(w))] for p in parts
        ]
        rows = product(*known) if prod(map(len, known)) <= _MOST_CONCATENATIONS else ()
        exact = [
            (circuit.all(when for _, when in row), constant("".join(word for word, _ in row)))
            for row in rows
        ]
        otherwise = (
            -circuit.any(when for when, _ in exact),
            self._unknown(parts, "", present, words),
        )
        return Symbolic(self._symbolic.select([*exact, otherwise]).options, present)

    def _unknown(
        self, shares: Sequence[Symbolic], separator: str, present: Lit, words: Iterable[str]
    ) -> Symbolic:
        key = (separator, tuple(frozenset(share.options.items()) for share in shares))
        if key not in self._unknowns:
            known = tuple(dict.fromkeys([*words, "\0", "\0\0"]))
            variable = JoinedText("joined", TEXT, 0, len(known) - 1, True, words=known)
            circuit, value = self._symbolic.circuit, self._symbolic.of(variable)
            circuit.axioms[variable] = circuit.any([value.present, -present])
            options = {word: circuit.all([present, when]) for word, when in value.options.items()}
            self._unknowns[key] = Symbolic(options, present)
        return self._unknowns[key]
