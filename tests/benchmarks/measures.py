"""Each measure yields figures, as a name and a value. Frames are timed by the game itself.

A measure may also yield None, which gives the other bridge a turn at the same measure.
"""

import bisect
import re
import shutil
import signal
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import game_mod
from game_mod.ingame.core.limits import Limits
from game_mod.tools.learning.bots import greedy as bot
from tests.benchmarks.bridges import ARENA, CHARGES, Ours, WithBusyThread
from tests.support.ascension import TOKEN
from tests.support.load import Line, bad_requests, elsewhere, hammer, request, spin
from tests.support.simulated import launch

# Until .NET has compiled its hot code, as it has for all but a moment of real play.
WARM_UP_SECONDS = 10
FLOOD_SECONDS = 10
# The machine's speed drifts within seconds. In turns this short, both bridges meet the same drift.
TURN_SECONDS = 0.25
# An uncapped game runs its hot code hundreds of times a second, so it is compiled sooner.
UNCAPPED_WARM_UP_SECONDS = 5
SAMPLE_SECONDS = 20
WINDOW_AT_SIXTY = max(Limits.quiet_frames, round(Limits.quiet_time * 60))
UNCAPPED = {"fps": 0, "animation_ms": 0, "chain_gap_ms": 0}


def percentile(values, share):
    return sorted(values)[int(share * (len(values) - 1))]


def costs(frames):
    """In milliseconds."""
    return [frame.cost * 1000 for frame in frames]


def frame_rate(frames):
    return (len(frames) - 1) / (frames[-1].began - frames[0].began)


def play(bridge, game, seconds):
    """Return when each action was sent, and when its next decision was in hand."""
    times = []
    with Line(game.gateway.port) as line:
        state, deadline = line.decision(bridge.state_path), time.monotonic() + seconds
        while (sent := time.monotonic()) < deadline:
            state = bridge.step(line, state)
            times.append((sent, time.monotonic()))
    return times


def reads(bridge, game):
    return [request(game.gateway.port, "GET", bridge.state_path)]


def read_times(bridge, game, seconds, pause=0.0):
    times, (data,) = [], reads(bridge, game)
    with Line(game.gateway.port) as line:
        deadline = time.monotonic() + seconds
        while (sent := time.monotonic()) < deadline:
            assert line.exchange(data)[0] == 200
            times.append((time.monotonic() - sent) * 1000)
            if pause:
                time.sleep(pause)
    return times


def watched(bridge, game):
    """Somebody reads about once a frame, and nothing changes."""
    with game.metered() as frames:
        read_times(bridge, game, 3, pause=0.005)
    return frames


def flooded(bridge, game, seconds=FLOOD_SECONDS):
    port = game.gateway.port
    requests = reads(bridge, game) * 9 + bad_requests(port, bridge.act_path)
    with elsewhere(hammer, port, requests, 64, seconds + 2) as flood:
        time.sleep(1)
        with game.metered() as frames:
            decisions = len(play(bridge, game, seconds))
    return frames, decisions, flood.result().total() / (seconds + 2)


def frame_figures(bridge, game, suffix, plots):
    frames = watched(bridge, game)
    yield f"Watched frame, p50, ms{suffix}", statistics.median(costs(frames))
    frames, decisions, rate = flooded(bridge, game)
    plots[f"{bridge.name}{suffix}"] = costs(frames)
    yield f"Flooded frame, p50, ms{suffix}", statistics.median(costs(frames))
    yield f"Flooded frame, p99, ms{suffix}", percentile(costs(frames), 0.99)
    yield f"Flooded frame, worst, ms{suffix}", max(costs(frames))
    yield f"Flooded, frames a second{suffix}", frame_rate(frames)
    yield f"Flooded, requests a second{suffix}", rate
    yield f"Flooded, decisions in 30 s{suffix}", decisions * 30 / FLOOD_SECONDS


def at_sixty(bridge, plots):
    """Idle, played, watched and flooded frames, and state reads, at 60 frames a second."""
    with bridge.playing() as game:
        play(bridge, game, WARM_UP_SECONDS)
        time.sleep(Limits.aftermath_time + Limits.watch_time)
        with game.metered() as frames:
            time.sleep(3)
        yield "Idle frame, p50, µs", statistics.median(costs(frames)) * 1000
        yield "Idle frame, p99, µs", percentile(costs(frames), 0.99) * 1000
        yield "Idle frame, member reads", max(frame.reads for frame in frames)
        yield "State read, p50, ms", statistics.median(read_times(bridge, game, 2))
        yield (
            "State reads a second, 8 connections",
            hammer(game.gateway.port, reads(bridge, game), 8, 3)[200] / 3,
        )
        with game.metered() as frames:
            times = play(bridge, game, 10)
        yield "Member reads in a frame, most", max(frame.reads for frame in frames)
        yield "Played frame, p99, ms", percentile(costs(frames), 0.99)
        yield from action_figures(bridge, frames, times)
        yield from frame_figures(bridge, game, "", plots)
        with elsewhere(spin, FLOOD_SECONDS + 4), elsewhere(spin, FLOOD_SECONDS + 3):
            frames, _, _ = flooded(bridge, game)
        yield "Flooded frame on a busy machine, p99, ms", percentile(costs(frames), 0.99)
        yield "Flooded on a busy machine, frames a second", frame_rate(frames)


def action_figures(bridge, frames, times):
    starts, prompt, delays = [frame.began for frame in frames], 0, []
    for sent, answered in times:
        following = bisect.bisect(starts, sent)
        during = frames[following : bisect.bisect(starts, answered)]
        # An action can also be taken in the frame that had already begun when it was sent.
        prompt += any(frame.inputs for frame in frames[max(following - 1, 0) : following + 1])
        if isinstance(bridge, Ours):
            # Whatever the mod may believe, the window runs from the game's last move at the latest.
            last_move = max(number for number, frame in enumerate(during) if frame.moved)
            settling = during[min(last_move + WINDOW_AT_SIXTY, len(during) - 1)]
            delays.append((answered - settling.began) * 1000)
    yield "Actions that start on the next frame, %", 100 * prompt / len(times)
    if delays:
        yield "From settlement to the reply, p50, ms", statistics.median(delays)
        yield "From settlement to the reply, worst, ms", max(delays)


def with_costly_getters(bridge, plots):
    """Watched and flooded frames, with getters that cost 20 µs."""
    with bridge.playing(getter_cost_us=20) as game:
        play(bridge, game, WARM_UP_SECONDS)
        yield from frame_figures(bridge, game, " (20 µs getters)", plots)


def decision_rate(bridge, game, seconds=4):
    times = play(bridge, game, seconds)
    return len(times) / (times[-1][1] - times[0][0])


def rate_in_turns(bridge, game, advance, seconds=SAMPLE_SECONDS):
    """Play in short turns, and return the decisions a second.

    `advance` gives the next state, and the number of decisions that led to it.
    """
    decisions = spent = 0
    with Line(game.gateway.port) as line:
        state = line.decision(bridge.state_path)
        for _ in range(round(seconds / TURN_SECONDS)):
            began = time.monotonic()
            while (elapsed := time.monotonic() - began) < TURN_SECONDS:
                state, taken = advance(line, state)
                decisions += taken
            spent += elapsed
            # An uncapped game would keep a core busy during the other bridge's turn.
            game.process.send_signal(signal.SIGSTOP)
            try:
                yield None
            finally:
                game.process.send_signal(signal.SIGCONT)
    return decisions / spent


def uncapped(bridge, _plots):
    """Decisions a second without a frame cap, singly and in plans."""

    def singly(line, state):
        return bridge.step(line, state), 1

    for options, rows in (
        ({}, {"Uncapped": singly, "Uncapped with plans": bridge.take_turn}),
        (dict.fromkeys(CHARGES, 0), {"Uncapped with free getters": singly}),
        ({"arena": 10}, {"Uncapped with a starting deck": singly}),
    ):
        with bridge.playing(**UNCAPPED, **options) as game:
            yield from rate_in_turns(bridge, game, singly, UNCAPPED_WARM_UP_SECONDS)
            for name, advance in rows.items():
                rate = yield from rate_in_turns(bridge, game, advance)
                yield f"{name}, decisions a second", rate


def sped_up(bridge, _plots):
    """Frames until the reply, at a time scale of 20."""
    if not isinstance(bridge, Ours):
        return
    with bridge.playing(time_scale=20) as game, game.metered() as frames:
        times = play(bridge, game, 6)
    starts, moves = [x.began for x in frames], [x.began for x in frames if x.moved or x.inputs]
    waits = [
        bisect.bisect(starts, answered)
        - bisect.bisect(starts, moves[bisect.bisect(moves, answered) - 1])
        for _, answered in times
    ]
    yield "Frames from the last move to the reply at time scale 20, p50", statistics.median(waits)
    yield "Frames from the last move to the reply at time scale 20, worst", max(waits)


def full_campaign(bridge, _plots):
    """The demo's bot plays through the Python client. The baseline knows only the fight."""
    if not isinstance(bridge, Ours):
        return
    with (
        bridge.playing(fps=0, time_scale=20, arena=0, campaign="full") as game,
        game_mod.connect(game.url, token=TOKEN) as client,
    ):
        state, decisions = client.start_run("ironclad", seed="DEMO"), 0
        began = time.monotonic()
        while state.screen != "ending":
            state, decisions = client.act(state, bot.choose(state)), decisions + 1
        yield "Full campaign, decisions a second", decisions / (time.monotonic() - began)


def beside_a_busy_thread(bridge, _plots):
    """Nothing of ours computes without a pause. This is what it would cost if something did."""
    if isinstance(bridge, Ours):
        with WithBusyThread().playing() as game:
            yield (
                "Watched frame beside a busy Python thread, p50, ms",
                statistics.median(costs(watched(bridge, game))),
            )


def resident_megabytes(game):
    status = Path(f"/proc/{game.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) * 1024 / 1e6


def start_up(bridge, _plots):
    """The time and the memory that loading takes."""

    def remove_the_mod(game):
        shutil.rmtree(game.mod_folder)

    with (
        tempfile.TemporaryDirectory() as folder,
        launch(Path(folder), ARENA, tamper=remove_the_mod) as game,
    ):
        time.sleep(2)
        bare = resident_megabytes(game)
    samples = defaultdict(list)
    for _ in range(2):
        with bridge.playing() as game:
            samples["added memory, MB"].append(resident_megabytes(game) - bare)
            with game.metered():
                pass
            samples["in the loader, ms"].append(game.loading_cost * 1000)
            samples["longest frame, ms"].append(game.longest_frame * 1000)
            samples["until it listens, s"].append(game.ready_at - game.loading_began)
            samples["until the first decision, s"].append(game.playable_at - game.loading_began)
    for name, values in samples.items():
        yield f"Start-up, {name}", statistics.median(values)


def growth(bridge, _plots):
    """How many times the cost, for ten times as much."""
    if not isinstance(bridge, Ours):
        return
    with bridge.playing(**UNCAPPED) as game:
        play(bridge, game, UNCAPPED_WARM_UP_SECONDS)
        usual = decision_rate(bridge, game, 4)
    with bridge.playing(**UNCAPPED, arena=10 * ARENA.arena) as game:
        play(bridge, game, WARM_UP_SECONDS)
        yield (
            "10 times the cards, time for a decision, times",
            usual / decision_rate(bridge, game, 4),
        )
    with bridge.playing() as game:
        few, many = (
            hammer(game.gateway.port, reads(bridge, game), count, 4)[200] for count in (12, 120)
        )
        yield "10 times the connections, time for a read, times", few / many
    with bridge.playing(**UNCAPPED) as game, Line(game.gateway.port) as line:
        state, times = line.decision(), []
        for _ in range(20_000):
            began, state = time.monotonic(), bridge.step(line, state)
            times.append(time.monotonic() - began)
        few, many = statistics.median(times[1500:2000]), statistics.median(times[-500:])
        yield "10 times the receipts, time for a decision, times", many / few
        files = game.log_file.parents[1].glob("journal-1.sqlite3*")
        yield "Journal of 20,000 receipts, MB", sum(file.stat().st_size for file in files) / 1e6


MEASURES = (
    at_sixty, with_costly_getters, uncapped, sped_up, full_campaign, beside_a_busy_thread, start_up,
)  # fmt: skip
# This takes minutes, and each of its figures is a ratio within one run.
MEASURED_ONCE = (growth,)
