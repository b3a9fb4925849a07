// The Crystal Sphere: its grid, what has been uncovered, and the cell that was chosen.

import { el, heading, marked, styled, words } from "./dom.js";
import { icon } from "./icons.js";
import { explanation } from "./things.js";
import { withTip } from "./tips.js";

/** @import { Event, Find, Named } from "./types.js" */

// The game's grid is 11 cells wide. This bounds what a damaged recording can ask for.
const MOST_CELLS_ACROSS = 40;

/**
 * @param {Event} screen
 * @param {Named} named
 */
export function sphere({ name, options, size, finds, tries }, named) {
  const hidden = options.map((one) => one.id.split(":").slice(1, 3).map(Number));
  const known = [...hidden, ...(finds ?? []).map(({ x, y }) => [x, y])];
  const [width = 0, height = 0] = [0, 1].map((axis) => {
    const seen = known.reduce((most, cell) => Math.max(most, (cell[axis] || 0) + 1), 0);
    return Math.min(size?.[axis] ?? seen, MOST_CELLS_ACROSS);
  });
  const covered = new Set(hidden.map((cell) => cell.join(":")));
  const found = new Map(finds?.map((one) => [`${one.x}:${one.y}`, one]));
  const cells = Array.from({ length: width * height }, (_, place) => {
    const at = `${place % width}:${Math.floor(place / width)}`;
    const [find, chosen] = [found.get(at), named.some((id) => id.startsWith(`cell:${at}:`))];
    if (!find) return marked(el("li.cell"), { covered: covered.has(at), chosen });
    const cell = marked(el("li.cell", icon(pictureOf(find))), { kind: pictureOf(find) });
    const worth = find.good === null ? null : find.good ? "good" : "bad";
    return withTip(cell, at, () => explanation(words(find.item), [worth], null));
  });
  const items = [...new Map(finds?.map((one) => [one.item, one])).values()].map((one) =>
    marked(el("li.chip", icon(pictureOf(one)), words(one.item)), { kind: pictureOf(one) }),
  );
  const left = tries !== null && (tries === 1 ? "1 try left" : `${tries} tries left`);
  return [
    heading(name ?? "Crystal Sphere", left),
    styled(el("ul.sphere", cells), { "--columns": String(width) }),
    el("ul.chips.finds", items),
  ];
}

/** @param {Find} find */
function pictureOf({ good }) {
  return good === null ? "question" : good ? "coin" : "skull";
}
