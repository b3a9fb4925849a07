// The timeline: its buttons, its slider, its marks and its keys.

import { byId, el, fill, marked, svg } from "./dom.js";
import { icon } from "./icons.js";
import { NO_STOPS } from "./showing.js";

/** @import { Stops } from "./showing.js" */

const STEP_MS = 700;

export class Timeline {
  /** @type {number | null} The position that is wished for. Null stays at the end as it moves. */
  cursor = null;
  stops = NO_STOPS;
  #isFollowing = false;
  #player = 0;
  #page;
  #marked = NO_STOPS;
  #scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));

  /** @param {{move: () => void, toEnd: () => void, toSummary: () => void}} page */
  constructor(page) {
    this.#page = page;
    /** @type {Record<string, () => void>} */
    const buttons = {
      back: () => this.goTo(this.position - 1),
      forward: () => this.goTo(this.position + 1),
      end: page.toEnd,
      play: () => this.#playOrPause(),
    };
    for (const [id, press] of Object.entries(buttons)) {
      byId(id).append(icon(id));
      byId(id).addEventListener("click", press);
    }
    this.#scrubber.addEventListener("input", () => this.goTo(this.#scrubber.valueAsNumber));
    document.addEventListener("keydown", (event) => this.#onKey(event));
    // A button that kept the focus after a click would take the next Space for itself.
    document.addEventListener("click", ({ detail, target }) => {
      if (detail && target instanceof Element) target.closest("button")?.blur();
    });
  }

  get position() {
    return Math.min(this.cursor ?? Infinity, this.stops.count);
  }

  /** @param {number} position */
  place(position) {
    this.cursor = position >= this.stops.count ? null : Math.max(position, 0);
    if (this.cursor === null) this.pause();
  }

  /** @param {number} position */
  goTo(position) {
    this.place(position);
    this.#page.move();
  }

  /**
   * Goes back to what is on show, since what was wished for cannot be had.
   * @param {number | null} cursor
   */
  retreat(cursor) {
    this.pause();
    this.cursor = cursor;
    this.#scrubber.value = String(this.position);
  }

  pause() {
    clearInterval(this.#player);
    this.#player = 0;
    this.#drawPlay();
  }

  /**
   * @param {Stops} stops
   * @param {number} position The one that is on show.
   * @param {{isGame: boolean, isFollowing: boolean, isLive: boolean, isSummary: boolean}} shown
   */
  draw(stops, position, { isGame, isFollowing, isLive, isSummary }) {
    const { count } = stops;
    this.#isFollowing = isFollowing && isLive;
    const end = `${this.#isFollowing ? "Now" : "End"}, after ${count}`;
    const step = position === count ? end : `${position + 1} of ${count}`;
    const words = isSummary ? `All ${count}` : step;
    this.#scrubber.max = String(count);
    // The slider may be further on already, in the hand of whoever drags it.
    this.#scrubber.value = String(this.position);
    this.#scrubber.ariaValueText = byId("position").textContent = words;
    this.#drawPlay();
    const isAway = isGame && !isFollowing;
    byId("end").ariaLabel = isAway ? null : "Go to the end";
    fill("end", isAway, () => [isAway && el("span", "Back to live"), icon("end")]);
    if (stops !== this.#marked) byId("marks").replaceChildren(marks((this.#marked = stops)));
  }

  #drawPlay() {
    const isPlaying = this.#player !== 0 || this.#isFollowing;
    byId("play").ariaLabel = isPlaying ? "Pause" : "Play";
    fill("play", isPlaying, () => icon(isPlaying ? "pause" : "play"));
  }

  #playOrPause() {
    if (this.#player) {
      this.pause();
    } else if (this.#isFollowing) {
      this.goTo(this.position - 1);
    } else {
      this.#player = window.setInterval(() => this.goTo(this.position + 1), STEP_MS);
      this.goTo(this.cursor ?? 0);
    }
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { key, target, shiftKey } = event;
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    if (key === " " && target instanceof HTMLButtonElement) return;
    const { position, stops } = this;
    /** @type {(all: number[], isBack: boolean, beyond?: number) => () => void} */
    const toNext = (all, isBack, beyond) => () => {
      const earlier = all.filter((one) => one < position).at(-1);
      const next = (isBack ? earlier : all.find((one) => one > position)) ?? beyond;
      if (next !== undefined) this.goTo(next);
    };
    const stride = shiftKey ? 10 : 1;
    const fights = stops.fights.map((one) => one.from);
    const act = new Map([
      ["arrowleft", () => this.goTo(position - stride)],
      ["arrowright", () => this.goTo(position + stride)],
      ["pageup", toNext(stops.floors, true, 0)],
      ["pagedown", toNext(stops.floors, false, Infinity)],
      ["f", toNext(fights, shiftKey)],
      ["c", toNext(stops.choices, shiftKey)],
      ["l", toNext(stops.losses, shiftKey)],
      ["s", this.#page.toSummary],
      ["home", () => this.goTo(0)],
      ["end", this.#page.toEnd],
      [" ", () => this.#playOrPause()],
    ]).get(key.toLowerCase());
    if (!act) return;
    // A menu that has the focus would take some of these keys to choose another run.
    event.preventDefault();
    act();
  }
}

/**
 * Each kind of mark is one path, so that a long run costs no more to draw than a short one.
 * @param {Stops} stops
 */
function marks({ count, floors, choices, losses, fights }) {
  /** @type {(mark: string, strokes: string[], kind?: string) => Element} */
  const path = (mark, strokes, kind) =>
    marked(svg("path", { d: strokes.join("") }), { mark, kind });
  /** @param {boolean} isHard */
  const spans = (isHard) =>
    fights
      .filter(({ room }) => (room === "elite" || room === "boss") === isHard)
      .map(({ from, to }) => `M${from} 17H${to}`);
  return svg(
    "svg",
    { viewBox: `0 0 ${count || 1} 34`, preserveAspectRatio: "none", "aria-hidden": "true" },
    path("track", [`M0 17H${count || 1}`]),
    path("fights", spans(false)),
    path("fights", spans(true), "boss"),
    path(
      "floors",
      floors.map((at) => `M${at} 21v3`),
    ),
    path(
      "choices",
      choices.map((at) => `M${at} 29v.01`),
    ),
    path(
      "losses",
      losses.map((at) => `M${at} 6v.01`),
    ),
  );
}
