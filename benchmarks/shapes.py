"""Rule files of any size, each of which grows in a different way."""

from collections.abc import Callable
from random import Random

Lines = list[str]

_NUMBERS = [f"input x{column}: number" for column in range(20)]


def tree(size: int, seed: int = 0) -> Lines:
    """The leaves of a random tree over 20 numbers."""
    random = Random(seed)
    leaves: list[tuple[list[str], dict[int, tuple[float, float]]]] = [([], {})]
    while len(leaves) < size:
        at, column = random.randrange(len(leaves)), random.randrange(20)
        path, box = leaves[at]
        low, high = box.get(column, (0, 1000))
        cut = float(f"{low + (high - low) * random.uniform(0.3, 0.7):.6g}")
        leaves[at : at + 1] = [
            ([*path, f"x{column} <= {cut}"], box | {column: (low, cut)}),
            ([*path, f"x{column} > {cut}"], box | {column: (cut, high)}),
        ]
    return _decision([" and ".join(path) for path, _ in leaves], random)


def unrelated(size: int, seed: int = 0) -> Lines:
    """Rules of 3 to 8 random conditions. In a long list, earlier ones together hide later ones."""
    random = Random(seed)

    def condition(column: int) -> str:
        return f"x{column} {random.choice(['<=', '>'])} {random.randrange(200, 800, 25)}"

    columns = (random.sample(range(20), random.randint(3, 8)) for _ in range(size))
    return _decision([" and ".join(map(condition, chosen)) for chosen in columns], random)


def overlapping_ranges(size: int, seed: int = 0) -> Lines:
    """Each rule has a key of its own, and a range that overlaps most of the others."""
    random = Random(seed)
    ranges = [(random.randrange(size), size + random.randrange(size)) for _ in range(size)]
    rules = [f"x0 > {low} and x0 < {high} and x1 = {at}" for at, (low, high) in enumerate(ranges)]
    return _decision(rules, random)


def price_list(size: int, seed: int = 0) -> Lines:
    """Each word has a calculated outcome of its own."""
    random = Random(seed)
    rates = (random.randrange(1, 10_000) / 100 for _ in range(size))
    rules = [f'  if code = "k{at}" then x0 * {rate}' for at, rate in enumerate(rates)]
    return [*_NUMBERS, "input code: text", "decide price: number", *rules, "  else 0"]


def least_fee(size: int, seed: int = 0) -> Lines:
    """The least of the fees of the rules that are true."""
    random = Random(seed)
    rules = [
        f"  if x{at % 10} > {random.randrange(1000)} and x{10 + at % 7} = {at} then {fee}"
        for at, fee in enumerate(random.sample(range(10 * size), size))
    ]
    return [*_NUMBERS, "decide min fee: number", *rules]


def long_list(size: int, seed: int = 0) -> Lines:
    """Two rules, whose `in` lists hold `size` numbers and `size` words."""
    numbers = ", ".join(str(3 * at) for at in range(size))
    words = ", ".join(f'"code {at}"' for at in range(size))
    rules = _decision([f"x0 in ({numbers})", f"code in ({words})"], Random(seed))
    return ["input code: text", *rules]


def sum_of_bands(size: int, seed: int = 0) -> Lines:
    """A scorecard that cuts each of 20 numbers into bands."""
    random, each = Random(seed), size // 20
    bands = (f"x{c} >= {at} and x{c} < {at + 1}" for c in range(20) for at in range(each))
    rules = [f"  if {band} then {random.randint(1, 50)}" for band in bands]
    return [*_NUMBERS, "decide sum points: number", *rules]


def many_inputs(size: int, seed: int = 0) -> Lines:
    """Each rule tests an input of its own."""
    inputs = [f"input x{column}: number" for column in range(len(_NUMBERS), size)]
    return [*inputs, *_decision([f"x{at} > {at}" for at in range(size)], Random(seed))]


def many_tests(size: int, seed: int = 0) -> Lines:
    """A table of keys, with a test for each of its rules."""
    lines = _decision([f"x0 = {at}" for at in range(size)], Random(seed))
    outcomes = (line.split()[-1] for line in lines if " then " in line)
    return [*lines, *(f"test x0 = {at} → {outcome}" for at, outcome in enumerate(outcomes))]


def boolean_lets(size: int, seed: int = 0) -> Lines:
    """Each `let` joins the one before it with a new condition."""
    lets = (
        f"let v{at} = v{at - 1} {'and' if at % 2 else 'or'} x{at % 20} > {at}"
        for at in range(1, size + 1)
    )
    return _chain("let v0 = x0 > 0", [*lets], f"v{size}", seed)


def numeric_lets(size: int, seed: int = 0) -> Lines:
    """Each `let` adds to the one before it."""
    lets = [f"let v{at} = v{at - 1} + x{at % 20}" for at in range(1, size + 1)]
    return _chain("let v0 = x0", lets, f"v{size} > 100", seed)


def nested_ifs(size: int, seed: int = 0) -> Lines:
    """Each `let` chooses between a number and the one before it."""
    lets = [f"let v{at} = if(x{at % 20} = {at}, {at}, v{at - 1})" for at in range(1, size + 1)]
    return _chain("let v0 = x0", lets, f"v{size} > 100", seed)


def diamonds(size: int, seed: int = 0) -> Lines:
    """Each `let` reads the two before it, so the paths through them double at every step."""
    lets = [
        f"let v{at} = v{at - 1} and x{at % 20} > {at} or v{max(at - 2, 0)} and x{at % 19} < 0"
        for at in range(1, size + 1)
    ]
    return _chain("let v0 = x0 > 0", lets, f"v{size}", seed)


def chained_decisions(size: int, seed: int = 0) -> Lines:
    """Each decision reads the one before it."""
    lines = []
    for at in range(1, size + 1):
        lines += [
            f"decide v{at}: boolean",
            f"  if x{at % 20} = {at} then true",
            f"  else v{at - 1}",
        ]
    return _chain("let v0 = x0 > 0", lines, f"v{size}", seed)


SHAPES: tuple[Callable[..., Lines], ...] = (
    *(tree, unrelated, overlapping_ranges, price_list, least_fee, long_list, sum_of_bands),
    *(many_inputs, many_tests),
    *(boolean_lets, numeric_lets, nested_ifs, diamonds, chained_decisions),
)


def _decision(conditions: Lines, random: Random) -> Lines:
    rules = [f"  r{n}: if {c} then {random.choice('ab')}" for n, c in enumerate(conditions, 1)]
    return [*_NUMBERS, "decide class: a, b", *rules, "  else a"]


def _chain(first: str, links: Lines, condition: str, seed: int) -> Lines:
    return [*_NUMBERS, first, *links, *_decision([condition], Random(seed))[len(_NUMBERS) :]]
