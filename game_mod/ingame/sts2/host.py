"""The host port for Slay the Spire 2.

It looks at the game in two ways. A glance reads only cheap members, on each watched frame, and
tells which screen is up and whether the game is at rest. A full look also reads text and rules,
and gives the observation and the legal moves. Both are single calls to the shim's compiled reader.

What is particular to a screen is in its `ScreenBinding`. What other players change is in the
policy, which is chosen anew whenever a glance differs from the one before.
"""

import itertools
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from game_mod.ingame.core.host import Action, DeclinedError, Evidence, Glance, Unmet, Verdict, View
from game_mod.ingame.core.limits import Clock, Limits
from game_mod.ingame.core.stalls import Stall
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2 import obstacles
from game_mod.ingame.sts2.coop import others
from game_mod.ingame.sts2.coop.others import CoopSettings, Others
from game_mod.ingame.sts2.coop.policy import choose_policy
from game_mod.ingame.sts2.failures import Failures
from game_mod.ingame.sts2.log.action_log import ActionLog
from game_mod.ingame.sts2.mending.watch import LackWatch
from game_mod.ingame.sts2.reader.access import (
    FieldError,
    Fields,
    GameAccess,
    MissingError,
    Ref,
)
from game_mod.ingame.sts2.reader.query import (
    TYPE_NAME,
    Query,
    all_of,
    fields,
    let,
    optional,
    unless,
    var,
)
from game_mod.ingame.sts2.saves import run_save
from game_mod.ingame.sts2.saves.save_guard import SaveGuard
from game_mod.ingame.sts2.scenarios import moves as scenarios
from game_mod.ingame.sts2.screens import SCREENS, combat, escape, pause, potions, shop, starting
from game_mod.ingame.sts2.screens.base import (
    CURRENT_SCREEN,
    FullLook,
    Moves,
    Proof,
    QuickLook,
    ScreenBinding,
)
from game_mod.ingame.sts2.screens.controls import holds, or_interrupted
from game_mod.ingame.sts2.screens.dialogs import past_tutorials
from game_mod.ingame.sts2.stalls import Stalls
from game_mod.ingame.sts2.state import allies, fight, run
from game_mod.ingame.sts2.state.ids import IdAssigner, Proposal
from game_mod.ingame.sts2.state.skips import SkippedRewards
from game_mod.ingame.sts2.tuning.tuner import Tuner
from game_mod.protocol.model import (
    ON_REQUEST,
    Kind,
    Loading,
    Observation,
    RunSetup,
    Screen,
    Unsupported,
)

VERSION = (
    sts2.ReleaseInfoManager.Instance
    / sts2.ReleaseInfoManager.ReleaseInfo
    / sts2.ReleaseInfo.Version
)
FRAME_TIME = sts2.Engine.GetMainLoop / sts2.SceneTree.Root / sts2.Node.GetProcessDeltaTime
FADE = sts2.NGame.Instance / sts2.NGame.Transition / sts2.NTransition.InTransition
TUTORIAL_SWITCH = all_of(sts2.SaveManager.Instance, sts2.SaveManager.SetFtuesEnabled)


def _if_first(screen: ScreenBinding) -> Query:
    """Give the screen's node, unless an earlier screen of the same read was up."""
    return unless(var("screen")) / screen.node / let("screen")


_GLANCE = fields(
    current=CURRENT_SCREEN / TYPE_NAME,
    fading=FADE,
    paused=pause.HAS_CAPSTONE,
    changing_rooms=optional(sts2.RunManager.Instance / sts2.RunManager.IsChangingRooms),
    run=run.GLANCE,
    fight=fight.GLANCE,
    party=others.GLANCE,
    **{one.name: _if_first(one) / one.glance for one in SCREENS},
)
_FULL_LOOK = fields(
    version=VERSION,
    run=run.DETAIL,
    fight=fight.DETAIL,
    party=allies.DETAIL,
    # The screen's glance is repeated, so that one read has every handle that an action needs.
    **{one.name: _if_first(one) / fields(seen=one.glance, detail=one.detail) for one in SCREENS},
)
_PILES = fields(run=run.DECK, fight=fight.OUTSIDE_THE_HAND)

# These are seconds of game time. Other mods also wait a second for a screen's buttons to appear.
_PATIENCE_FOR_A_GUESS = 1.0
_PATIENCE_WHEN_UNREADABLE = 2.0
_PATIENCE_WITH_AN_ANIMATION = 12.0
# If the engine's clock cannot be read, a frame is taken to last as long as on a fast display.
_SHORT_FRAME = 1 / 144
# At the speed "instant" a few frames of loading are seconds of game time. So there a frame counts
# for no more idle time than this, which makes each limit on idling a number of frames too.
_USUAL_FRAME = 1 / 60
_WAYS_IN = (Kind.START_RUN, Kind.CONTINUE_RUN, *run_save.REPLACING, Kind.HOST, Kind.JOIN)
_WAYS_OUT = (Kind.ABANDON_RUN, Kind.SAVE_QUIT, Kind.RESUME, Kind.LEAVE, Kind.HOST, Kind.JOIN)
# These actions pass through dialogs of their own, so a dialog must not end their proofs.
_PAST_DIALOGS = (*_WAYS_OUT, *run_save.REPLACING)
_ALONE = CoopSettings()
_NEEDS = {
    **potions.NEEDS,
    **escape.NEEDS,
    Kind.RESTORE: run_save.LOADING,
    Kind.START_SCENARIO: scenarios.NEEDS,
}
_OF_EVERY_SCREEN = (run.GLANCE, run.DETAIL, fight.GLANCE, fight.DETAIL)


class Sighting(NamedTuple):
    """A full look, with all that is needed to note a person's move on it later."""

    view: View[Observation]
    look: FullLook | None
    """This is None if the screen could not be read."""
    ids: Proposal


class Sts2Host:
    """The host port. `setup` is the default for a run that is started without a setup.

    If `tutorials` is false, the tutorials are turned off in the game's profile before a run is
    started or continued.
    """

    _quick_look: QuickLook

    def __init__(
        self,
        game: GameAccess,
        setup: RunSetup,
        *,
        tutorials: bool = True,
        coop: CoopSettings = _ALONE,
        tuner: Tuner | None = None,
        guard: SaveGuard | None = None,
        clock: Clock = time.perf_counter,
    ) -> None:
        self._clock = clock
        self._guard = guard
        self._tuner = tuner
        self._game = game
        self._setup = setup
        self._tutorials = tutorials
        self._assigner = IdAssigner()
        self._skipped = SkippedRewards()
        self._unfinished: list[Ref] = []
        self.failures = Failures(game)
        self.stalls = Stalls(game)
        self.lacks = LackWatch(game)
        self._glance_reader = game.reader(_GLANCE)
        # The readers are compiled now, so that no frame pays for compiling them.
        self._full_reader = game.reader(_FULL_LOOK)
        self._pile_reader = game.reader(_PILES)
        self._piles, self._piles_expire = Fields(), -math.inf
        self._frame_timer = game.reader(fields(seconds=FRAME_TIME))
        self._log = ActionLog(game)
        self._others = Others(game, coop)
        self._glance = Glance(mark=None, at_rest=False)
        self._seen = (-1, -1)
        self._own_part: object = None
        self._mark = 0
        self._answer = Fields()
        self._latest_change = (self._answer, self._answer)
        self._recognise()
        self._missing: MissingError | None = None
        self._unread: FieldError | None = None
        self._has_started = False
        self._viewed: tuple[tuple[object, ...], View[Observation]] | None = None
        self._moves: Moves = {}
        self._look: FullLook | None = None

    @property
    def quick_look(self) -> QuickLook:
        return self._quick_look

    @property
    def latest_glance(self) -> Glance:
        return self._glance

    def make_sentry(self) -> object:
        return self._game.sentry(self._glance_reader, FRAME_TIME)

    def glance(self) -> Glance:
        self._answer = self._glance_reader.read()
        if self._glance_reader.changes != self._seen[0]:
            self._recognise()
            self._note_own_change()
            if self._guard:
                self._guard.follow(self._quick_look)
        self._others.follow(self._quick_look)
        if (seen := (self._glance_reader.changes, self._others.changes)) != self._seen:
            self._seen = seen
            self._glance = self._policy.judge(self._judge_screen(self._quick_look))
            self._has_started |= self._glance.at_rest
            self.failures.note_reads()
            # This is done now, so that the frame of the full look has less to do.
            self._log.catch_up()
            if self._glance.at_rest:
                self._refresh_the_piles()
        return self._glance

    def _note_own_change(self) -> None:
        """A change that another player made must not keep us from acting."""
        own_part = self._policy.own_part(self._answer)
        if own_part is None or own_part != self._own_part:
            self._own_part = own_part
            self._latest_change = (self._latest_change[1], self._answer)
            self._mark += 1
            self._piles_expire = -math.inf

    def _refresh_the_piles(self) -> None:
        if (now := self._clock()) >= self._piles_expire:
            self._piles = self._pile_reader.read()
            self._piles_expire = now + Limits.shelf_life

    def observe(self) -> View[Observation]:
        reader = self._full_reader
        answer = reader.read()
        self._refresh_the_piles()
        self._log.catch_up()
        source = (self._seen, reader.changes, self._pile_reader.changes, self._log.changes)
        # No read shows that a launcher has removed a save of its game from under the main menu.
        may_lose_a_save = self._quick_look.is_on("menu") and self._tuner and self._tuner.may_tune()
        if self._viewed is None or self._viewed[0] != source or may_lose_a_save:
            self._viewed, self._moves = None, {}  # if `_view` fails, old moves must not remain
            self.failures.note_reads()
            if self._glance.at_rest:
                self.lacks.look(self._quick_look)
            self._viewed = (source, self._view(answer))
        return self._viewed[1]

    def begin(self, action: Action) -> Evidence:
        if self._viewed is None or action not in self._moves:
            raise DeclinedError(action.id)
        self._assigner.keep()
        if action.kind in _WAYS_IN:
            self._switch_tutorials_off_if_asked()
        if self._tuner and action.kind in run_save.REPLACING:
            self._tuner.expect_another_room()
        # What a scenario gives and takes has not happened in its run, so the log leaves that out.
        logged = replace(self._quick_look, run=None) if action == scenarios.SET_UP else None
        keep_the_old_log = self._log.restart(
            self._viewed[1].observation, logged or self._quick_look
        )
        move = partial(self._moves[action], **action.options)
        try:
            proof = self._guard.begin(action, self._quick_look, move) if self._guard else move()
        except DeclinedError:
            keep_the_old_log()
            raise
        if action.kind in _PAST_DIALOGS:
            proof = past_tutorials(proof)
        else:
            proof = or_interrupted(self._quick_look, shop.once_paid(self._unfinished, proof))
        return self._with_idle_time(self._policy.prove(action, proof))

    def sight(self) -> Sighting:
        return Sighting(self.observe(), self._look, self._assigner.proposal)

    def sight_between_actions(self) -> Sighting:
        """Look as if the game were at rest, from inside the event that begins a queued action."""
        busy = self.glance(), self._quick_look
        self._glance = replace(self._glance, at_rest=True)
        self._quick_look, self._viewed = replace(self._quick_look, is_between_actions=True), None
        try:
            return self.sight()
        finally:
            (self._glance, self._quick_look), self._viewed = busy, None

    def note_persons_input(self, on: Sighting) -> Callable[[], None]:
        """Keep the ids and begin the log, as for an action. The result takes the new log back."""
        self._assigner.keep(on.ids)
        self._viewed = None
        return self._log.restart(on.view.observation, on.look or self._quick_look)

    def note_unknown(self, action: Action, cause: str) -> None:
        """Call this when an action's proof will not be asked again, although it has not held."""
        self.failures.note_unknown_outcome(action, cause)
        self._others.give_up_joining()

    def note_stall(self, stall: Stall | None) -> None:
        """Call this in the frame in which a stall is found, and with None when it is over."""
        if stall is None:
            self.stalls.end()
        else:
            self.lacks.look(self._quick_look)
            screen = self._quick_look.screen
            self.stalls.note(stall, screen, self._latest_change, has_started=self._has_started)

    def rename(self, new_ids: Mapping[str, str]) -> None:
        """Give things of the latest look other ids, from the next look on."""
        self._assigner.rename(new_ids)
        self._viewed = None

    def _with_idle_time(self, proof: Proof) -> Evidence:
        """Ask a proof on each glance, and tell it how long the game has idled since the input."""
        longest_frame = _USUAL_FRAME if self._tuner and self._tuner.is_instant() else math.inf
        calls, mark, idle, longest = self._game.calls, self._glance.mark, 0.0, 0.0

        def evidence() -> Verdict:
            nonlocal calls, mark, idle, longest
            if calls != self._game.calls:
                calls, idle, longest = self._game.calls, 0.0, 0.0
            is_idle = self._glance.at_rest and self._glance.mark == mark
            idle = idle + min(self._frame_time(), longest_frame) if is_idle else 0.0
            mark, longest = self._glance.mark, max(longest, idle)
            now = replace(self._quick_look, idle_for=longest) if longest else self._quick_look
            return holds(proof, now)

        return evidence

    def _switch_tutorials_off_if_asked(self) -> None:
        game = self._game
        if not self._tutorials and game.has(TUTORIAL_SWITCH):
            game.call(
                sts2.SaveManager.SetFtuesEnabled, game.fetch(sts2.SaveManager.Instance), False
            )

    def _frame_time(self) -> float:
        return float(self._frame_timer.read().get("seconds", _SHORT_FRAME))

    def _recognise(self) -> None:
        answer = self._answer
        # A screen whose type the game lacks cannot be up, so a failure to read it is ignored.
        screen = next((one for one in SCREENS if answer.get(one.name) is not None), None)
        seen = answer[screen.name] if screen else Fields()
        now = QuickLook(
            game=self._game,
            reader=self._glance_reader,
            screen=screen,
            seen=seen,
            run=answer.get("run"),
            fight=answer.get("fight"),
            is_fading=bool(answer.get("fading") or answer.get("changing_rooms")),
            is_paused=bool(answer.get("paused") or answer.get("pause")),
        )
        self._quick_look = self._others.add_party(now, answer.get("party"))
        self._policy = choose_policy(self._others, self._quick_look)

    def _judge_screen(self, now: QuickLook) -> Glance:
        """Decide whether the screen is at rest.

        If that cannot be read, the screen counts as at rest after a longer wait without change.
        """
        glance = partial(
            Glance,
            self._mark,
            frame_time=self._frame_time,
            background=self._seen,
            others_have_a_hand=now.is_paused or combat.is_by_hand(now),
        )
        screen, self._missing = now.screen, None
        if screen is None:
            return glance(at_rest=False, rest=Unmet("no screen is up, or none can be read"))
        if screen.role == "room" and not (
            rest := now.is_past_the_fade() and now.is_past_its_actions()
        ):
            return glance(at_rest=False, rest=rest)
        try:
            if not (rest := screen.is_at_rest(now)):
                return glance(at_rest=False, rest=rest, is_working=screen.is_working(now))
            if screen.may_pass(now):
                return glance(at_rest=True, patience=_PATIENCE_WITH_AN_ANIMATION, is_working=True)
            patience = _PATIENCE_FOR_A_GUESS if screen.is_a_guess(now) else 0.0
        except FieldError as error:
            self._missing = error if isinstance(error, MissingError) else None
            patience = _PATIENCE_WHEN_UNREADABLE
        return glance(at_rest=True, patience=patience)

    def _view(self, answer: Fields) -> View[Observation]:
        self._unread = self._look = None
        observation, moves = self._describe(answer)
        if log := self._log.entries(observation, self._quick_look):
            observation = observation.model_copy(update={"log": log})
        now, policy = self._quick_look, self._policy
        moves, exits = policy.allow(moves, self._find_exits())
        lacking = self._find_lacking(observation.screen)
        if lacking:
            moves, exits = _without(lacking, moves), _without(lacking, exits)
        unlisted = self._others.unlisted(now) | run_save.unlisted(now)
        unlisted |= scenarios.unlisted(now, self._tuner.renew_profile if self._tuner else None)
        forbidden = self._guard.forbidden(moves | exits | unlisted, now) if self._guard else ()
        for action, some in itertools.product(forbidden, (moves, exits, unlisted)):
            some.pop(action, None)
        is_blocked = all(action.kind in ON_REQUEST for action in moves)
        every = moves | {action: x for action, x in exits.items() if action not in moves}
        listed = every if is_blocked or now.party or self._may_be_in_a_run() else moves
        self._moves = every | unlisted
        is_up_to_others = exits and self._glance.at_rest and policy.is_up_to_others()
        lacked = (one for kind, one in lacking.items() if now.screen and kind in now.screen.needs)
        obstacle, unmet = "", None
        if is_blocked and not is_up_to_others:
            obstacle, unmet = obstacles.explain(
                observation, self._glance, every, lacked, self._unread
            )
        return View(
            observation,
            actions=tuple(listed) if self._glance.at_rest else (),
            exits=tuple(exits),
            obstacle=obstacle,
            unmet=unmet,
            unlisted=tuple(unlisted),
            lacking=lacking,
            forbidden=forbidden,
            basis=policy.basis(self._mark, observation.screen),
        )

    def _may_be_in_a_run(self) -> bool:
        is_unreadable = "run" not in self._answer and not self._quick_look.is_on("menu")
        return self._quick_look.run is not None or is_unreadable

    def _find_exits(self) -> Moves:
        if self._may_be_in_a_run():
            return escape.in_a_run(self._quick_look)
        is_on_a_working_menu = self._quick_look.is_on("menu") and self._glance.at_rest
        can_reload = self._has_started and not is_on_a_working_menu
        return escape.outside_a_run(self._quick_look) if can_reload else {}

    def _find_lacking(self, shown: Screen) -> dict[str, str]:
        """Name the members that the game lacks, for each kind of action that needs them."""
        game, screen = self._game, self._quick_look.screen
        own = screen.needs if screen else {}
        needs = {**_NEEDS, Kind.START_RUN: starting.needs(self._setup), **own}
        lacking = {kind.value: game.lacks(one) for kind, one in needs.items() if not game.has(one)}
        if screen and isinstance(shown, Unsupported) and shown.member_missing:
            lacked = game.lacks(*_OF_EVERY_SCREEN, screen.glance, screen.detail)
            lacking |= {kind.value: lacked for kind in own if kind not in ON_REQUEST}
        return lacking

    def _describe(self, answer: Fields) -> tuple[Observation, Moves]:
        now, assigner = self._quick_look, self._assigner
        assigner.start_look()
        ids: dict[int, str] = {}
        of_run, of_fight = (
            Fields((answer.get(name) or {}) | (self._piles.get(name) or {}))
            for name in ("run", "fight")
        )
        current, version = self._answer.get("current") or "", answer.get("version")
        try:
            the_run = run.describe(now.run, of_run, assigner, ids) if now.run else None
            the_fight = fight.describe(now.fight, of_fight, assigner, ids) if now.fight else None
        except MissingError as error:  # the game lacks a member from which ids are made
            self._unread = error
            screen = Unsupported(name=current, member_missing=True)
            return Observation(game_version=version, run=None, fight=None, screen=screen), {}
        players = answer.get("party")

        def observed(screen: Screen, look: QuickLook = now) -> Observation:
            seen = Observation(game_version=version, run=the_run, fight=the_fight, screen=screen)
            return self._others.describe(seen, look, players)

        def unreadable(error: FieldError) -> tuple[Observation, Moves]:
            self._unread, is_missing = error, isinstance(error, MissingError)
            return observed(screen=Unsupported(name=current, member_missing=is_missing)), {}

        if now.is_on("combat") and "fight" not in self._answer:
            return unreadable(self._answer.failure_of("fight"))
        if now.screen is None:
            is_readable = "current" in self._answer
            return observed(screen=Loading() if is_readable else Unsupported(name="")), {}
        if self._missing:
            return unreadable(self._missing)
        try:
            of_screen = answer[now.screen.name] or Fields()
            look = FullLook(
                game=self._game,
                reader=self._full_reader,
                screen=now.screen,
                seen=of_screen["seen"],
                run=now.run and Fields(now.run | of_run),
                fight=now.fight and Fields(now.fight | of_fight),
                is_fading=now.is_fading,
                is_paused=now.is_paused,
                detail=of_screen["detail"],
                assigner=assigner,
                ids=ids,
                skipped=self._skipped,
                unfinished=self._unfinished,
                setup=self._setup,
                party=now.party,
                own_actions=now.own_actions,
                is_between_actions=now.is_between_actions,
                players=players,
            )
            shown = now.screen.describe(look)
        except FieldError as error:
            return unreadable(error)
        self._look = look
        return observed(shown, look), self._find_moves(now.screen, look)

    def _find_moves(self, screen: ScreenBinding, look: FullLook) -> Moves:
        if not self._glance.at_rest:
            return {}
        try:
            moves = screen.moves(look)
        except FieldError as error:
            moves, self._unread = {}, error
        if screen.role in ("room", "rewards"):
            return moves | potions.moves(look) | escape.saving(look)
        return moves


def _without(lacking: Mapping[str, str], moves: Moves) -> Moves:
    return {one: move for one, move in moves.items() if one.kind not in lacking}
