"""Works out which parts of a query still work in a game that lacks some members."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from game_mod.ingame.sts2.reader.query import REST

Steps = Sequence[list[Any]]


def choose_spellings(steps: Steps, missing: Collection[str]) -> list[Any]:
    """Replace each `whichever` step with its first alternative that works in this game.

    If no alternative works, the first one is kept, and reading it fails.
    """
    chosen: list[Any] = []
    for step in steps:
        match step:
            case ["whichever", *spellings]:
                working = (one for one in spellings if not any(losses(one, missing)))
                chosen += choose_spellings(next(working, spellings[0]), missing)
            case ["fields", fields]:
                inner = {name: choose_spellings(query, missing) for name, query in fields.items()}
                chosen.append(["fields", inner])
            case ["each" | "shared" as operation, query]:
                chosen.append([operation, choose_spellings(query, missing)])
            case ["member", key, arguments]:
                chosen.append(["member", key, [choose_spellings(x, missing) for x in arguments]])
            case [operation, operand, *queries]:
                chosen.append(
                    [operation, operand, *(choose_spellings(x, missing) for x in queries)]
                )
            case _:
                chosen.append(step)
    return chosen


def losses(steps: Steps, missing: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield each missing type or member that the steps need, with the path of the lost field."""
    return _losses(choose_spellings(steps, missing), missing, path="") if missing else iter(())


def _losses(steps: Steps, missing: Collection[str], path: str) -> Iterator[tuple[str, str]]:
    for step in steps:
        queries: Sequence[Steps] = ()
        match step:
            case ["fields", fields]:
                for name, query in fields.items():
                    yield from _losses(query, missing, path if name == REST else f"{path}.{name}")
            # If its key cannot be read, a kept part is read each time, and is not lost.
            case ["each" | "shared", query] | ["kept", _, _, query]:
                queries = [query]
            case ["member" | "only" | "descendants" as operation, name, *rest]:
                queries = rest[0] if operation == "member" else rest
                if name in missing:
                    yield name, path
            case [_, _, *rest]:
                queries = rest
        for query in queries:
            yield from _losses(query, missing, path)
