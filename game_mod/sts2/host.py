"""The host port for Slay the Spire 2."""

from game_mod.core.host import Action, DeclinedError, Evidence, Glance, View
from game_mod.sts2 import fight, run
from game_mod.sts2 import members as m
from game_mod.sts2.game import Game, MissingError, Record
from game_mod.sts2.model import Loading, Observation, RunSetup, Unsupported
from game_mod.sts2.names import Names
from game_mod.sts2.piles import Piles
from game_mod.sts2.query import TYPE_NAME, fields
from game_mod.sts2.screens import SCREENS, anywhere
from game_mod.sts2.screens.base import CURRENT_SCREEN, Glanced, Look, Moves, Screen

VERSION = m.ReleaseInfoManager.Instance / m.ReleaseInfoManager.ReleaseInfo / m.ReleaseInfo.Version

_GLANCE = fields(
    current=CURRENT_SCREEN / TYPE_NAME,
    run=run.GLANCE,
    fight=fight.GLANCE,
    **{screen.name: screen.node / screen.glance for screen in SCREENS},
)
_DETAILS = {"version": VERSION, "run": run.DETAIL, "fight": fight.DETAIL}
# Each repeats its glance, so that one read has the handles for all that can be acted on.
_FULL_LOOKS = {None: fields(**_DETAILS)} | {
    screen: fields(**_DETAILS, seen=screen.node / screen.glance, detail=screen.node / screen.detail)
    for screen in SCREENS
}


class Sts2Host:
    """`setup` is for a run whose start does not bring its own."""

    def __init__(self, game: Game, setup: RunSetup) -> None:
        self._game = game
        self._setup = setup
        self._names = Names()
        self._glancer = game.reader(_GLANCE)
        # Compiled now, so that no frame pays for it.
        self._readers = {screen: game.reader(query) for screen, query in _FULL_LOOKS.items()}
        self._piles = Piles(game)
        self._glance = Glance(mark=None, at_rest=False)
        self._glanced = Glanced(game, self._glancer, None, Record(), None, None)
        self._answer = Record()
        self._is_unreadable = False
        self._viewed: tuple[tuple[Glance, int, int], View[Observation]] | None = None
        self._moves: Moves = {}

    def glance(self) -> Glance:
        self._answer = self._glancer.read()
        if self._glancer.changes != self._glance.mark:
            self._glanced = Glanced(self._game, self._glancer, None, Record(), None, None)
            try:
                # Kept even if its rest cannot be told: a proof would take "no screen" for its end.
                self._glanced = self._recognise()
                at_rest, self._is_unreadable = self._is_at_rest(), False
            except MissingError:
                at_rest = self._is_unreadable = True
            self._glance = Glance(self._glancer.changes, at_rest)
            self._piles.doubt_all()
        return self._glance

    def refresh(self) -> bool:
        return self._piles.refresh_one(self._answer)

    def observe(self) -> View[Observation]:
        reader = self._readers[self._glanced.screen]
        answer = reader.read()
        self._piles.follow(self._answer)
        source = (self._glance, reader.changes, self._piles.changes)
        if self._viewed is None or self._viewed[0] != source:
            self._viewed, self._moves = None, {}  # a failure below must not leave the older ones
            self._viewed = (source, View(self._decode(answer), tuple(self._moves)))
        return self._viewed[1]

    def begin(self, action: Action) -> Evidence:
        if action not in self._moves:
            raise DeclinedError(action.id)
        self._names.keep()
        proof = self._moves[action](**action.options)
        return lambda: proof(self._glanced)

    def _recognise(self) -> Glanced:
        answer = self._answer
        # A screen whose type the game lacks cannot be up, so its failure is passed over.
        screen = next((one for one in SCREENS if answer.get(one.name) is not None), None)
        seen = answer[screen.name] if screen else Record()
        return Glanced(self._game, self._glancer, screen, seen, answer["run"], answer["fight"])

    def _is_at_rest(self) -> bool:
        now = self._glanced
        if now.screen is None:
            # A screen that we do not know is taken to be waiting for a person.
            return self._answer["current"] is not None
        is_busy = now.screen.role == "room" and not run.is_queue_idle(now.run)
        return now.screen.is_at_rest(now) and not is_busy

    def _decode(self, answer: Record) -> Observation:
        version = answer.get("version")
        try:
            if not self._is_unreadable:
                return self._describe(answer, version)
        except MissingError:
            self._moves = {}
        screen = Unsupported(name=self._answer.get("current") or "", member_missing=True)
        return Observation(game_version=version, run=None, fight=None, screen=screen)

    def _describe(self, answer: Record, version: str | None) -> Observation:
        now, names = self._glanced, self._names
        names.start_look()
        ids: dict[int, str] = {}
        of_run = self._piles.add_to("run", now.run and answer["run"])
        of_fight = self._piles.add_to("fight", now.fight and answer["fight"])
        the_run = run.describe(now.run, of_run, names, ids) if now.run else None
        the_fight = fight.describe(now.fight, of_fight, names, ids) if now.fight else None
        if now.screen is None:
            current = self._answer["current"]
            screen = Unsupported(name=current) if current else Loading()
            return Observation(game_version=version, run=the_run, fight=the_fight, screen=screen)
        look = Look(
            game=self._game,
            reader=self._readers[now.screen],
            screen=now.screen,
            seen=answer["seen"],
            run=now.run and Record(now.run | of_run),
            fight=now.fight and Record(now.fight | of_fight),
            detail=answer["detail"],
            names=names,
            ids=ids,
            setup=self._setup,
        )
        if self._glance.at_rest and not (the_run and the_run.multiplayer):
            self._moves = self._find_moves(now.screen, look)
        shown = now.screen.describe(look)
        return Observation(game_version=version, run=the_run, fight=the_fight, screen=shown)

    def _find_moves(self, screen: Screen, look: Look) -> Moves:
        moves, needs = screen.moves(look), screen.needs
        if screen.role == "room":
            moves, needs = moves | anywhere.moves(look), {**anywhere.NEEDS, **needs}
        lost = [kind for kind, members in needs.items() if not self._game.has(members)]
        return {one: move for one, move in moves.items() if one.kind not in lost} if lost else moves
