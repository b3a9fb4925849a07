"""The flags of every command that starts a simulated game."""

import argparse
from contextlib import AbstractContextManager
from typing import Any, get_args

from game_mod.client.blocking import Game
from game_mod.protocol.messages import Speed
from game_mod.tools.building.variants import DEFAULT_API, Api
from game_mod.tools.cli.arguments import GAME, INSTANCE, connect_to, number_for, parser_of
from game_mod.tools.cli.declaring import Flag, one_of, switch
from game_mod.tools.launching.options import RULES, SIMULATION
from game_mod.tools.launching.simulator import FAULTS, Campaign, Profile
from game_mod.tools.simulate import simulate


def simulation(*, speed: Speed = "instant", fps: int = 60, campaign: Campaign = "short") -> Flag:
    """The help names these as the defaults, which are those of the command's preset."""
    return lambda to: _add_simulation(
        to.add_argument_group("simulated games"), speed, fps, campaign
    )


def _add_simulation(
    group: argparse._ActionsContainer, speed: Speed, fps: int, campaign: Campaign
) -> None:
    for flag, kind, meaning, default in (
        (
            "--campaign",
            Campaign,
            "12 floors, 48 as in the real game, or all that is rare",
            campaign,
        ),
        ("--profile", Profile, "a fresh one has tutorials, a played one a saved run", "unlocked"),
        ("--api", Api, "the version of the real game that it stands for", DEFAULT_API),
        ("--speed", Speed, "how the mod speeds it up, and a launched real game too", speed),
    ):
        group.add_argument(flag, choices=get_args(kind), help=f"{meaning} (default: {default})")
    for flag, name, meaning in (
        ("--fps", "fps", f"frames a second; 0 is uncapped (default: {fps})"),
        ("--time-scale", "time_scale", "how many times faster its clock runs (default: 1)"),
        ("--latency-ms", "latency_ms", "hold back each co-op message to it (default: 0)"),
    ):
        group.add_argument(flag, metavar="N", type=number_for(name), help=meaning)
    patched = "rename a Type, Type.Member or node:Path, or change a Type.Method(), as patches do"
    faults = f"{', '.join(FAULTS)}; or hang-event:ID, by which that event always hangs"
    for flag, name, form, meaning in (
        ("--without", "without", "NAME", patched),
        ("--throwing", "throwing", "TYPE.MEMBER", "make a getter throw whenever a mod reads it"),
        ("--fault", "faults", "NAME[@N]", f"go wrong at the Nth input, or the first: {faults}"),
    ):
        text, one = f"{meaning}; can be repeated", parser_of(RULES[name])
        group.add_argument(flag, dest=name, metavar=form, type=one, action="append", help=text)


def like_the_running_game(to: argparse._ActionsContainer) -> None:
    """A running simulated game does not say which it is, and a sandbox must be one like it."""
    for flag, kind in (("--campaign", Campaign), ("--api", Api)):
        to.add_argument(flag, choices=get_args(kind), help="of a simulated game, for a sandbox")


def simulation_of(options: argparse.Namespace, *, launches: bool = False) -> dict[str, Any]:
    """Return those flags that were given, as Python's options.

    A command that has `--sim` takes them only with it, but `--speed` also if it `launches` a game.
    """
    given = {name: value for name in SIMULATION if (value := getattr(options, name)) is not None}
    if not getattr(options, "sim", True):
        for name in (name for name in given if not (launches and name == "speed")):
            flag = "fault" if name == "faults" else name.replace("_", "-")
            options.complain(f"--{flag} is for a simulated game: give --sim too")
    return {
        name: ",".join(filter(None, value)) if isinstance(value, list) else value
        for name, value in given.items()
    }


SIM = switch("--sim", "in a simulated game of its own")
GAME_OR_SIM = (one_of(GAME, SIM), INSTANCE, simulation(speed="normal", fps=0))


def open_game(options: argparse.Namespace) -> AbstractContextManager[Game]:
    """Open the game that the flags of `GAME_OR_SIM` ask for, with all actions listed."""
    given = simulation_of(options)
    if options.sim:
        return simulate(all_actions=True, **given)
    return connect_to(options, all_actions=True)
