"""The bounds of the core, each with its reason. Times are in seconds."""

from collections.abc import Callable
from dataclasses import dataclass

Clock = Callable[[], float]
"""A function that returns monotonic time in seconds."""


@dataclass(frozen=True)
class Limits:
    # This is the default of AI-Ascension's contract. One action runs at a time, so a longer queue
    # would only add delay.
    queue_capacity: int = 16
    # This is an eighth of a frame at 60 frames a second.
    frame_budget: float = 0.002
    # A look can need most of the budget. So a frame that has used this share of it on other work
    # leaves the readers' look to the next frame.
    share_before_a_look: float = 0.25
    # The game counts as waiting for the player once it has been at rest and unchanged for this
    # many frames, and for this long by its own clock. Other mods wait for the same time. The two
    # limits together have to outlast any idle-looking gap between chained effects.
    quiet_frames: int = 6
    quiet_time: float = 0.2
    # This is shorter than a request waits, so its reply can say for certain "it never ran".
    start_timeout: float = 3.5
    # Other mods wait at most this long for an ordinary action. It counts from the latest progress.
    action_timeout: float = 20.0
    # This ends even an action that keeps making progress. It is twice the time that other mods
    # allow for a run's summary.
    longest_action: float = 120.0
    # After an unknown outcome, the ways out are offered once the game stands still for this long.
    stall_after_unknown: float = 1.0
    # A settled state that moves on within this time was offered too early. This is ten quiet
    # windows, and a later change is more likely a person's doing.
    aftermath_time: float = 2.0
    # Looks go on for this long after a read, so that a polling client never waits for a frame.
    watch_time: float = 1.0
    # An unconfirmed snapshot is served for this long, which is three frames of an unfocused window.
    snapshot_age: float = 0.1
    # A full look is taken this often, to find changes that a glance does not cover.
    reread_time: float = 0.5
    # What is costly to read and decides nothing about what is legal, such as the piles, is read at
    # most this often while the glance is the same. That covers the quiet window and a prompt
    # action, and ends before the next periodic look.
    shelf_life: float = 0.4
    # A quiet window that lasts this long has an early full look. The frame that ends the window
    # then only confirms that look, and need not also build the state.
    early_look_time: float = 0.1
    # While a sentry sees no change, a frame is pumped this often, for whatever depends on time.
    sentry_time: float = 0.25
    # However slow a look is, a reader waits no more frames than this for the next look.
    most_skipped_looks: int = 10
    # Nor longer than this, since ten slow frames would outlast the reader's patience.
    longest_skip: float = 0.25
