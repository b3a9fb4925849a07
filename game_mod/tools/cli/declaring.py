"""How a command is declared. Its flags are values, so that commands can share them."""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple

Flag = Callable[[argparse._ActionsContainer], object]
"""Adds an argument, or several, to a parser."""

_Run = Callable[[argparse.Namespace], None]
_Type = Callable[[str], object]


class Command(NamedTuple):
    name: str
    summary: str
    example: str
    flags: tuple[Flag, ...]
    run: _Run


def command(*flags: Flag, example: str = "") -> Callable[[_Run], Command]:
    """Make a command of a function, which gives it its name, and its docstring as the summary.

    `example` has the arguments of one ordinary use.
    """

    def declare(run: _Run) -> Command:
        sentence = (run.__doc__ or "").removesuffix(".")
        summary = sentence[:1].lower() + sentence[1:]
        return Command(run.__name__.removeprefix("_"), summary, example, flags, run)

    return declare


def flag(usage: str, help: str, type: _Type = str, **more: Any) -> Flag:
    """`usage` is as in "--port P" or "file FILE". The help gets a default word or number added."""
    name, _, metavar = usage.partition(" ")
    if isinstance(more.get("default"), str | int):
        help += " (default: %(default)s)"
    return lambda to: to.add_argument(name, metavar=metavar or None, type=type, help=help, **more)


def switch(name: str, help: str) -> Flag:
    return lambda to: to.add_argument(name, action="store_true", help=help)


def one_of(*flags: Flag) -> Flag:
    return lambda to: add(flags, to.add_mutually_exclusive_group())


def add(flags: tuple[Flag, ...], to: argparse._ActionsContainer) -> None:
    for one in flags:
        one(to)
