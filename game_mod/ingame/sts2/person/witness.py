"""Tells which listed action each move of a person is. Where it cannot tell, it says so.

Whenever the game takes input, the witness keeps a look at it: an `Offer`. An input is heard from
the game's own events, which are a button's click and the beginning of a queued action, or else is
seen by its trace. It becomes a `Step` on the latest offer, and a move once its proof holds.

The moves are told when the game is quiet. Until then a person can take an input back, and the game
can cancel it. The state after a move is the offer of the next move, or else the quiet one.
"""

from collections import deque
from collections.abc import Callable, Iterator

from game_mod.ingame.core.chronicle import Chronicle
from game_mod.ingame.core.host import Action
from game_mod.ingame.core.snapshots import Snapshot
from game_mod.ingame.sts2 import members as sts2
from game_mod.ingame.sts2.checkpoints.host import CheckpointHost
from game_mod.ingame.sts2.host import Sts2Host
from game_mod.ingame.sts2.person import panel, queued, traces
from game_mod.ingame.sts2.person.rehearsal import Trial
from game_mod.ingame.sts2.person.steps import Offer, Step
from game_mod.ingame.sts2.reader.access import Fields, GameAccess, Ref, maybe
from game_mod.ingame.sts2.reader.alarm import Alarm
from game_mod.ingame.sts2.reader.query import HANDLE, all_of, fields
from game_mod.ingame.sts2.saves.run_save import REPLACING
from game_mod.ingame.sts2.screens.base import QuickLook
from game_mod.protocol.model import Ending, Kind, MainMenu, Observation
from game_mod.protocol.projection import may_be_a_persons

# This is more buttons than a few rooms have. A button that is forgotten is merely heard twice.
_MOST_BUTTONS = 1024
# This is more moves than anybody makes without a moment's rest.
_MOST_STEPS = 64
_BUTTON = fields(handle=HANDLE)
_SIGNALS = (sts2.NCardHolder.Pressed, sts2.NClickableControl.Released)

FEATURES = {
    "person:clicks": all_of(*_SIGNALS),
    "person:cards": all_of(queued.LISTENING, queued.BEGINNING, queued.OF_THE_GAME),
}


class Sts2Witness:
    """The core's `Witness`. It follows single-player runs only. `quiet_time` is in seconds."""

    _chronicle: Chronicle[Observation]

    def __init__(
        self,
        host: Sts2Host,
        checkpoints: CheckpointHost,
        game: GameAccess,
        quiet_time: float,
        wake: Callable[[], None],
    ) -> None:
        self._host = host
        self._checkpoints = checkpoints
        self._game = game
        self._quiet_ms = quiet_time * 1000
        self._wake = wake
        self._clicks = {signal: Alarm(game, signal, _BUTTON) for signal in _SIGNALS}
        self._beginnings = Alarm(game, sts2.ActionExecutor.BeforeActionExecuted, queued.BEGINNING)
        self._effects = Alarm(game, sts2.ActionQueueSet.ActionEnqueued, queued.OF_THE_GAME)
        self._buttons: deque[int] = deque(maxlen=_MOST_BUTTONS)
        self._run: int | None = None
        # An action that has waited for a choice is announced again.
        self._begun: deque[int] = deque(maxlen=_MOST_STEPS)
        self._is_watching = self._was_interrupted = False
        self._forget()

    def _forget(self) -> None:
        self._steps: list[Step] = []
        self._told: Offer | None = None
        """The latest offer up to which all is told."""
        self._latest: Offer | None = None
        self._menu: Offer | None = None
        self._is_removing = False
        self._keyed: Offer | None = None
        """An offer that a key may have answered, and that may also have passed by itself."""
        self._followed: object = None
        self._programs_actions: float | None = None
        """While a program's action runs, how many more queued actions are that action's own."""

    def start(self, chronicle: Chronicle[Observation]) -> None:
        self._chronicle = chronicle
        self._is_watching = not panel.is_headless(self._game)
        for alarm, hear in self._alarms() if self._is_watching else ():
            alarm.turn_on(self._guarded(hear))

    def stop(self) -> None:
        for alarm, _ in self._alarms():
            alarm.turn_off()
        self._forget()

    def make_way(self, action: Action) -> None:
        if self._latest:
            self._steps = [step for step in self._steps if step.is_over]
            self._tell(self._latest)
        self._forget()
        self._listen_to_the_run(self._host.quick_look)
        is_queued = action.kind in queued.KINDS.values()
        self._programs_actions = float("inf") if action.kind in REPLACING else is_queued

    def follow(self, *, is_quiet: bool) -> None:
        now, glance = self._host.quick_look, self._host.latest_glance
        self._programs_actions = None
        if not self._is_watching or ((glance.mark, is_quiet) == self._followed and not self._steps):
            return
        if now.party or (now.run and len(now.run.get("players") or ()) != 1):
            self._forget()
            return
        self._followed = (glance.mark, is_quiet)
        self._listen_to_the_run(now)
        self._ask(now)
        self._follow_traces(now)
        # A tutorial, and what a person opens over the run, are no part of it.
        if glance.at_rest and not (now.is_paused or (now.run and now.is_on_tutorial())):
            offer = self._look()
            if is_quiet:
                self._conclude(offer)

    # Hearing

    def _alarms(self) -> Iterator[tuple[Alarm, Callable[[Fields, Ref], None]]]:
        yield from ((alarm, self._hear_a_click) for alarm in self._clicks.values())
        yield self._beginnings, self._hear_a_beginning
        yield self._effects, self._hear_an_effect

    def _guarded(self, hear: Callable[[Fields, Ref], None]) -> Callable[[Fields, Ref], None]:
        def guarded(description: Fields, argument: Ref) -> None:
            with self._chronicle.guarded():
                hear(description, argument)
            self._wake()

        return guarded

    def _listen_to_the_run(self, now: QuickLook) -> None:
        """The game makes its queue anew for each run, and for each load."""
        game, run = self._game, now.run and now.run.get("handle")
        if run and run != self._run and self._is_watching and game.has(FEATURES["person:cards"]):
            executor = maybe(lambda: game.fetch(queued.EXECUTOR))
            queue = maybe(lambda: game.fetch(queued.QUEUE))
            if executor and queue:
                self._beginnings.attach(executor)
                self._effects.attach(queue)
                self._run = run

    def _listen_to_the_buttons(self, offer: Offer) -> None:
        rehearsal = offer.rehearsal
        if rehearsal is None or not self._game.has(FEATURES["person:clicks"]):
            return
        for handle in {*filter(None, rehearsal.by_button)} - {*self._buttons}:
            self._buttons.append(handle)
            button = rehearsal.button(handle)
            for signal, alarm in self._clicks.items():
                if self._game.is_on(signal, button):
                    alarm.attach(button)

    def hear_a_key(self) -> None:
        """A key can stand for a button. A screen that may pass is not quiet for seconds."""
        latest = self._latest
        if latest and latest is not self._told and self._host.latest_glance.patience:
            self._keyed = latest if latest.rehearsal and any(latest.rehearsal.by_button) else None

    def _hear_a_click(self, button: Fields, _: Ref) -> None:
        if self._latest is None or any(x.goes_on_with(button["handle"]) for x in self._steps):
            return
        if trials := self._latest.clicking(button["handle"]):
            for trial in trials.values():
                trial.clicked.add(button["handle"])
            self._add(Step(self._latest, trials))
        elif self._steps and self._latest.lacks_a_move_for(button["handle"]):
            self._steps[-1].is_disturbed = True

    def _hear_a_beginning(self, beginning: Fields, action: Ref) -> None:
        if beginning["handle"] in self._begun:
            return
        self._begun.append(beginning["handle"])
        if self._programs_actions is not None:
            self._programs_actions -= 1
            self._was_interrupted |= self._programs_actions < 0
            return
        # A card that has waited in the queue begins in a state that no frame has shown.
        if self._steps or self._latest is None:
            offer = Offer(self._host.sight_between_actions(), self._checkpoints.count_saves())
            self._ask(self._host.quick_look)
        else:
            offer = self._latest
        look = offer.sighting.look
        meant = maybe(lambda: queued.to_action(beginning, look)) if look else None
        # The game also announces an action that has become impossible, and then does nothing.
        if meant in offer.view.actions and not (look and look.party):
            trials = {meant: Trial(queued.has_got_on(action))}
            self._add(Step(offer, trials, queued=action, milliseconds=beginning["milliseconds"]))

    def _hear_an_effect(self, effect: Fields, _: Ref) -> None:
        """A move's effects come within the quiet window, in which a replay takes no action."""
        for step in self._steps[1:]:
            is_soon = effect["milliseconds"] - step.milliseconds < self._quiet_ms
            is_played = any(action.kind != Kind.END_TURN for action in step.trials)
            step.is_overlapped |= step.queued is not None and is_soon and is_played

    def _follow_traces(self, now: QuickLook) -> None:
        """Gold can be taken a frame before the goods go, so the quiet offer is asked first."""
        for offer in filter(None, (None if self._steps else self._told, self._latest)):
            if found := {action for action, trial in offer.traces.items() if trial.holds(now)}:
                for one in filter(None, (offer, self._latest)):
                    one.traces = {x: trial for x, trial in one.traces.items() if x not in found}
                self._add(Step(offer, proven=found))
                self._is_removing = offer.purchases is not None and offer.purchases.removal in found
                return

    # Steps

    def _look(self) -> Offer:
        sighting = self._host.sight()
        if self._latest and self._latest.view is sighting.view:
            return self._latest
        self._latest = offer = Offer(sighting, self._checkpoints.count_saves())
        self._listen_to_the_buttons(offer)
        if (keyed := self._keyed) and not keyed.means(offer):
            self._keyed = None
            if keyed is not self._told and all(step.offer is not keyed for step in self._steps):
                self._add(Step(keyed, is_doubted=True))
        for place, step in enumerate(self._steps):
            if step.is_taken_back_by(offer):
                del self._steps[place:]
                break
        return offer

    def _ask(self, now: QuickLook) -> None:
        for step in [*self._steps]:
            if step.queued is not None and queued.is_cancelled(self._game, step.queued):
                self._steps.remove(step)
                step.undo()
            elif not step.is_doubted:
                step.ask(now)

    def _add(self, step: Step) -> None:
        last = self._steps[-1] if self._steps else None
        if last and last.offer.shows(step.offer) and not last.has_moved and step.queued is None:
            last.trials, last.proven = step.trials | last.trials, last.proven | step.proven
            return
        if last is None and (unheard := self._explain(step.offer, by_proofs=False)):
            self._push(unheard)
        for earlier in self._steps:
            earlier.is_doubted |= not earlier.proven
        step.is_overlapped = self._owes_a_removal(step.offer)
        self._is_removing &= not step.is_overlapped
        self._push(step)
        if len(self._steps) > _MOST_STEPS:
            self._steps.pop()
            self._tell(step.offer)
            self._steps = [step]

    def _push(self, step: Step) -> None:
        self._keep(step.offer)
        step.undo = self._host.note_persons_input(step.offer.sighting)
        self._chronicle.note_input()
        self._steps.append(step)

    def _explain(self, offer: Offer, *, by_proofs: bool) -> Step | None:
        """Return a step for what has changed since all was told, although no input was heard."""
        told, menu = self._told, self._menu
        if told is None:
            return None
        if told.seen.run is None:
            if menu and (action := traces.from_the_menu(menu.seen, offer.seen)):
                return Step(menu, proven={action})
            return Step(told, is_doubted=True) if offer.seen.run else None
        if told.means(offer):
            return None
        if action := traces.to_the_menu(told.view, offer.seen):
            return Step(told, proven={action})
        # The game opens some screens by itself, and the screen beneath then seems to have gone.
        step = Step(told, told.anything() if by_proofs and not may_be_a_persons(offer.seen) else {})
        step.ask(self._host.quick_look)
        step.is_doubted = not step.proven
        return step

    # Telling

    def _conclude(self, offer: Offer) -> None:
        if self._was_interrupted:
            self._was_interrupted = False
            self._tell_one(None, None, offer)
        if not self._steps and (unheard := self._explain(offer, by_proofs=True)):
            self._push(unheard)
            offer = self._look()  # The move has kept its ids, which can change those of this look.
        if self._steps and self._must_wait(self._steps[-1], offer):
            return
        self._tell(offer)

    def _must_wait(self, last: Step, offer: Offer) -> bool:
        kinds = {action.kind for action in last.proven}
        if last.offer.seen.run and not offer.seen.run:
            # The person may have left the run in the middle of the move, through the pause menu.
            has_ended = isinstance(last.offer.seen.screen, Ending)
            last.is_doubted |= not (has_ended or kinds & {Kind.SAVE_QUIT, Kind.ABANDON_RUN})
            return False
        return not last.is_over or last.is_in_the_selection_of(offer) or self._owes_a_removal(offer)

    def _owes_a_removal(self, offer: Offer) -> bool:
        """The goods look ready between the pick of a removal and its payment."""
        if self._is_removing and offer.purchases:
            has_picked = any(step.picked for step in self._steps if step.action)
            self._is_removing = has_picked and offer.purchases.removal is not None
            return self._is_removing
        return False

    def _tell(self, offer: Offer) -> None:
        steps, self._steps = self._steps, []
        for step, after in zip(steps, [*(one.offer for one in steps[1:]), offer], strict=False):
            if step.is_overlapped:
                self._tell_one(None, None, step.offer)
            self._tell_one(step.offer, step.action, after)
            if step.is_disturbed:
                self._tell_one(None, None, after)
        self._keep(offer)
        self._told = offer
        if offer.seen.run or isinstance(offer.seen.screen, MainMenu):
            self._menu = None if offer.seen.run else offer

    def _tell_one(self, before: Offer | None, action: Action | None, after: Offer) -> None:
        then, now = self._keep(before) if before else None, self._keep(after)
        self._chronicle.tell(then, action, now)
        if before and then and action:
            self._checkpoints.note_persons_move(then, action, now, (before.save, after.save))
        else:
            self._checkpoints.lose_the_way()

    def _keep(self, offer: Offer) -> Snapshot[Observation]:
        offer.snapshot = offer.snapshot or self._chronicle.keep(offer.view)
        return offer.snapshot
