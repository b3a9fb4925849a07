"""What a restore and a scenario share: each is several actions, with a decision between them."""

from abc import abstractmethod

from game_mod.ingame.core.host import Action, AstrayError, DeclinedError, Steps, Unmet
from game_mod.ingame.sts2.host import Sts2Host
from game_mod.protocol.model import Kind
from game_mod.protocol.projection import way_past

# The game has about half as many tutorials, so more would mean that one does not close.
_MOST_ASIDES = 32


class StepsPastAsides(Steps):
    """Begins the first action at once, and closes each tutorial or pause that comes between."""

    def __init__(self, host: Sts2Host, first: Action) -> None:
        self._host = host
        self._evidence = host.begin(first)
        self._asides = 0
        self._way_past: Kind | None = None

    @abstractmethod
    def _arrive(self) -> bool:
        """Check a decision that is no aside, and return whether a step follows it."""

    @abstractmethod
    def _go_on(self) -> None:
        """Take that step, through `_begin`."""

    def __call__(self) -> bool | Unmet:
        try:
            return self._evidence()
        except DeclinedError as error:
            # The game was touched by the first step, whatever this one has done.
            raise self._astray("was declined") from error

    def has_more(self) -> bool:
        self._way_past = way_past(self._host.observe().observation)
        return bool(self._way_past) or self._arrive()

    def take_next(self) -> None:
        if not self._way_past:
            self._go_on()
            return
        self._asides += 1
        if self._asides > _MOST_ASIDES:
            raise self._astray("met a tutorial or a pause that does not end")
        self._begin(Action(self._way_past))

    def _begin(self, action: Action) -> None:
        try:
            self._evidence = self._host.begin(action)
        except DeclinedError as error:
            raise self._astray("was declined") from error

    def _astray(self, what: str) -> AstrayError:
        return AstrayError(f"{self.name_the_step()} {what}")
