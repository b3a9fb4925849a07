"""Long recordings, and a benchmark of stepping through them.

Run it as `.venv/bin/python -m tests.browser.long_run FILE`, with a recording that has states.
"""

import itertools
import statistics
import sys
import tempfile
import time
from pathlib import Path

import game_mod
from game_mod.tools.viewer.recordings import Shelf
from game_mod.tools.viewer.server import serving
from tests.browser.chromium import chromium, expect_decision, visit
from tests.support.viewer import save_recording

_STEPS = 200
_TIMED_STEP = """() => new Promise((resolve) => {
    const began = performance.now();
    const done = () => resolve(performance.now() - began);
    const painted = () => requestAnimationFrame(() => setTimeout(done));
    const observer = new MutationObserver(() => (observer.disconnect(), painted()));
    observer.observe(document.getElementById("position"), { childList: true });
    document.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
})"""


def save_long_run(folder, decisions, count):
    """Repeat a run's decisions before its ending, on ever higher floors."""
    first, *rest, _ = decisions
    top = rest[-1].next_state.observation.run.floor

    def moved(one, lap):
        seen = one.next_state.observation
        run = seen.run.model_copy(update={"floor": seen.run.floor + lap * top})
        state = one.next_state.model_copy(
            update={"observation": seen.model_copy(update={"run": run})}
        )
        return one.action.id, one.note, state

    laps = (moved(one, lap) for lap in itertools.count() for one in rest)
    moves = [moved(first, 0), *itertools.islice(laps, count - 1)]
    return save_recording(folder / f"{count}.jsonl", moves)


def main(file):
    decisions = game_mod.read_recording(file)
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        for count in (600, 6000):
            recording = save_long_run(Path(name), decisions, count)
            with serving(Shelf(Path(name)), 0) as url:
                began, start = time.monotonic(), count - _STEPS - 1
                with visit(browser, url, f"?run={recording.name}#{start}") as page:
                    expect_decision(page, start)
                    opening = time.monotonic() - began
                    steps = [page.evaluate(_TIMED_STEP) for _ in range(_STEPS)]
            cuts = statistics.quantiles(steps, n=20)
            step = f"p50 {cuts[9]:.0f} ms, p95 {cuts[18]:.0f} ms"
            print(f"{count} decisions: opening {opening:.1f} s, a step {step}")


if __name__ == "__main__":
    main(sys.argv[1])
