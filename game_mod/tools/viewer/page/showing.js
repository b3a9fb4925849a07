// What the page shows: one story, or two side by side. A position is a step on the timeline.

import { Story, ask, list } from "./story.js";

/** @import { Comparison, Name, Place, Source, Told } from "./types.js" */

/**
 * @typedef {object} Stops The positions that the timeline marks, and to which its keys lead.
 * @property {number} count The last position, which is the end.
 * @property {number[]} floors
 * @property {number[]} choices
 * @property {number[]} losses
 * @property {{from: number, to: number, room: string | null}[]} fights
 */

/** @type {Stops} */
export const NO_STOPS = { count: 0, floors: [], choices: [], losses: [], fights: [] };

export class Showing {
  /** @type {Comparison | null} */
  comparison = null;
  /** @type {Source[]} The other recordings of this seed. */
  rivals = [];
  stops = NO_STOPS;
  isLoaded = false;

  /** @param {Place} place */
  constructor(place) {
    this.kind = place.kind;
    this.story = new Story(place);
    this.other = place.beside && new Story(place.beside);
  }

  get stories() {
    return this.other ? [this.story, this.other] : [this.story];
  }

  /** Returns whether there was anything new. */
  async refresh() {
    const { story, other } = this;
    const news = await Promise.all(this.stories.map((one) => one.refresh()));
    if (this.isLoaded && !news.includes(true)) return false;
    // A file can be written anew, so from now on a recording is asked for by its run's id.
    if (this.kind === "run") {
      for (const one of this.stories) one.run = one.told?.update.run ?? null;
    }
    if (other && !this.comparison) {
      const query = { name: story.name, run: story.run, beside: other.name, beside_run: other.run };
      this.comparison = /** @type {Comparison} */ (await ask("comparison", query));
    }
    this.stops = this.#findStops();
    this.isLoaded = true;
    return true;
  }

  /** In a large folder this takes a while, so nothing waits for it. */
  async findRivals() {
    this.rivals = await list("rivals", this.story).catch(() => []);
  }

  /** @param {Place} place */
  isAt({ kind, name, run, beside }) {
    const { story, other } = this;
    const isOurs = kind === this.kind && name === story.name && run === story.run;
    return isOurs && beside?.name === other?.name && beside?.run === other?.run;
  }

  /** @param {number} position */
  async at(position) {
    const moments = this.stories.flatMap((story, side) =>
      story.told ? [story.at(story.told, this.#indexAt(position, side))] : [],
    );
    return Promise.all(moments);
  }

  /**
   * @param {number} index A decision of the story on this side.
   * @param {number} side
   */
  positionOf(index, side) {
    const pairs = this.comparison?.pairs;
    if (!pairs) return index;
    let [low, high] = [0, pairs.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#indexAt(middle, side) < index) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * Whether this side only waits at this position, until the other is done with its floor.
   * @param {number} position
   * @param {number} side
   */
  waits(position, side) {
    return position > 0 && this.#indexAt(position - 1, side) === this.#indexAt(position, side);
  }

  /**
   * @param {string} at
   * @returns {Place}
   */
  place(at) {
    /** @type {(one: Name) => Name} */
    const named = ({ name, run }) => ({ name, run });
    return { kind: this.kind, ...named(this.story), beside: this.other && named(this.other), at };
  }

  /**
   * @param {number} position
   * @param {number} side
   */
  #indexAt(position, side) {
    return this.comparison?.pairs[position]?.[side] ?? position;
  }

  /** @returns {Stops} */
  #findStops() {
    const sides = this.stories.flatMap((story) => story.told ?? []);
    /** @param {(told: Told) => number[]} indices */
    const positions = (indices) =>
      sides
        .flatMap((told, side) => indices(told).map((index) => this.positionOf(index, side)))
        .sort((a, b) => a - b);
    const fights = sides.flatMap(({ update }, side) =>
      update.outline.floors.flatMap(({ battles, room }) =>
        battles.map(({ index, decisions }) => ({
          from: this.positionOf(index, side),
          to: this.positionOf(index + decisions, side),
          room,
        })),
      ),
    );
    return {
      count: this.comparison ? this.comparison.pairs.length - 1 : (sides[0]?.decisions.length ?? 0),
      floors: positions(({ decisions }) =>
        decisions.flatMap(({ floor }, n) =>
          floor && floor !== decisions[n - 1]?.floor ? [n] : [],
        ),
      ),
      choices: positions(({ update }) =>
        update.outline.floors.flatMap(({ choices }) => choices.map((one) => one.index)),
      ),
      losses: positions(({ update }) => update.outline.losses.map((one) => one.index)),
      fights: fights.sort((a, b) => a.from - b.from),
    };
  }
}
