"""The names that `game_mod` offers. The form `x as x` tells type checkers that they are public."""

# The sorter would give each name a statement of its own.
# isort: skip_file

from game_mod.client.asynchronous import AsyncGame as AsyncGame, connect_async as connect_async
from game_mod.client.blocking import Game as Game, connect as connect
from game_mod.client.errors import (
    GameError as GameError,
    RefusedError as RefusedError,
    StaleError as StaleError,
    StillRunningError as StillRunningError,
    UnknownOutcomeError as UnknownOutcomeError,
    UnreachableError as UnreachableError,
)
from game_mod.protocol.checkpoints import (
    Checkpoint as Checkpoint,
    CheckpointAction as CheckpointAction,
)
from game_mod.protocol.errors import Problem as Problem, ToolError as ToolError
from game_mod.protocol.for_bots import only_move as only_move
from game_mod.protocol.messages import (
    Action as Action,
    Gap as Gap,
    Health as Health,
    Outcome as Outcome,
    Page as Page,
    Settled as Settled,
    State as State,
    Step as Step,
)
from game_mod.protocol.model import (
    ActMap as ActMap,
    Ally as Ally,
    Boss as Boss,
    Bundle as Bundle,
    Card as Card,
    CardEvent as CardEvent,
    Combat as Combat,
    Creature as Creature,
    Damage as Damage,
    Ending as Ending,
    EnemyMove as EnemyMove,
    Entry as Entry,
    Event as Event,
    Fight as Fight,
    Find as Find,
    Foreign as Foreign,
    Gold as Gold,
    Intent as Intent,
    Item as Item,
    Loading as Loading,
    Lobby as Lobby,
    MainMenu as MainMenu,
    Map as Map,
    MapNode as MapNode,
    Modifier as Modifier,
    NumberChange as NumberChange,
    Observation as Observation,
    Option as Option,
    Orb as Orb,
    Party as Party,
    Paused as Paused,
    Potion as Potion,
    Power as Power,
    PowerChange as PowerChange,
    Relic as Relic,
    RestSite as RestSite,
    Rewards as Rewards,
    Run as Run,
    Selection as Selection,
    Shop as Shop,
    ThingChange as ThingChange,
    Tip as Tip,
    Unsupported as Unsupported,
    Upgrade as Upgrade,
    Vote as Vote,
)
from game_mod.protocol.scenarios import Scenario as Scenario
from game_mod.recording.decisions import Decision as Decision, read_recording as read_recording
from game_mod.tools.launching.launch import LaunchedGame as LaunchedGame, launch as launch
from game_mod.tools.learning.bots.choice import (
    CannotPlay as CannotPlay,
    Choice as Choice,
    TryAgain as TryAgain,
)
from game_mod.tools.learning.bots.context import Context as Context, Reservation as Reservation
from game_mod.tools.learning.bots.sandbox import Sandbox as Sandbox
from game_mod.tools.simulate import simulate as simulate
