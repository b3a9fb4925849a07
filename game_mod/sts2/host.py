"""The host port for Slay the Spire 2."""

from game_mod.core.host import Action, DeclinedError, Evidence, Glance, View
from game_mod.sts2 import run
from game_mod.sts2.game import Game, Record
from game_mod.sts2.members import NModalContainer
from game_mod.sts2.model import Loading, Observation, Unsupported
from game_mod.sts2.names import Names
from game_mod.sts2.query import TYPE_NAME, fields
from game_mod.sts2.screens import SCREENS
from game_mod.sts2.screens.base import CURRENT_SCREEN, Glanced, Look, Moves

_GLANCE = fields(
    run=run.GLANCE,
    modal=NModalContainer.Instance / NModalContainer.OpenModal / TYPE_NAME,
    current=CURRENT_SCREEN / TYPE_NAME,
    **{screen.name: screen.node / screen.glance for screen in SCREENS},
)
_RUN_ALONE = fields(run=run.DETAIL)
# Each repeats its glance, so that one read has the handles for all that can be acted on.
_FULL_LOOKS = {
    screen: fields(
        run=run.DETAIL, seen=screen.node / screen.glance, detail=screen.node / screen.detail
    )
    for screen in SCREENS
}


class Sts2Host:
    """`seed` is for the runs that it starts; with None each gets a random one."""

    def __init__(self, game: Game, seed: str | None) -> None:
        self._game = game
        self._seed = seed
        self._names = Names()
        self._glancer = game.reader(_GLANCE)
        # Compiled now, so that no frame pays for it.
        self._readers = {screen: game.reader(query) for screen, query in _FULL_LOOKS.items()}
        self._run_reader = game.reader(_RUN_ALONE)
        self._glance = Glance(mark=None, at_rest=False)
        self._glanced = Glanced(screen=None, seen=Record(), run=None)
        self._top_node: str | None = None
        self._viewed: tuple[tuple[Glance, str], View[Observation]] | None = None
        self._moves: Moves = {}

    def glance(self) -> Glance:
        answer = self._glancer.read()
        if self._glancer.text != self._glance.mark:
            self._top_node = answer["modal"] or answer["current"]
            self._glanced = glanced = _recognise(answer)
            # A screen that we do not know is taken to be waiting for a person.
            at_rest = glanced.screen.is_at_rest(glanced.seen) if glanced.screen else self._top_node
            self._glance = Glance(self._glancer.text, bool(at_rest))
        return self._glance

    def observe(self) -> View[Observation]:
        screen = self._glanced.screen
        reader = self._readers[screen] if screen else self._run_reader
        answer = reader.read()
        source = (self._glance, reader.text)
        if self._viewed is None or self._viewed[0] != source:
            self._viewed = None  # so that a failure below is not hidden by the older view
            self._viewed = (source, self._decode(answer))
        return self._viewed[1]

    def begin(self, action: Action) -> Evidence:
        if action not in self._moves:
            raise DeclinedError(action.id)
        self._names.keep()
        proof = self._moves[action]()
        return lambda: proof(self._glanced)

    def _decode(self, answer: Record) -> View[Observation]:
        screen, glanced_run = self._glanced.screen, self._glanced.run
        self._moves = {}
        self._names.start_look()
        run_model = run.describe(glanced_run, answer["run"], self._names)
        if screen is None:
            other = Unsupported(name=self._top_node) if self._top_node else Loading()
            return View(Observation(run=run_model, screen=other), ())
        look = Look(
            game=self._game,
            reader=self._readers[screen],
            names=self._names,
            seed=self._seed,
            run=glanced_run,
            seen=answer["seen"],
            detail=answer["detail"],
        )
        if self._glance.at_rest:
            self._moves = screen.moves(look)
        return View(Observation(run=run_model, screen=screen.describe(look)), tuple(self._moves))


def _recognise(answer: Record) -> Glanced:
    for screen in () if answer["modal"] else SCREENS:
        seen = answer[screen.name]
        if seen is not None and screen.applies(seen):
            return Glanced(screen, seen, answer["run"])
    return Glanced(None, Record(), answer["run"])
