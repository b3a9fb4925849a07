// Health and gold over the floors, each on a scale of its own.

import { bringIntoView, button, el, fill, heading, marked, styled, svg, words } from "./dom.js";
import { explanation } from "./things.js";
import { withTip } from "./tips.js";

/** @import { Child, Floor, GoTo, Update } from "./types.js" */

// A run that has just begun is not stretched over the whole width.
const LEAST_SLOTS = 8;

/**
 * @param {string} id
 * @param {Update} update
 * @param {unknown} current The number of the floor that is on show.
 * @param {GoTo} goTo
 * @param {Floor[]} [others] Another run's floors, whose chart must have the same scales.
 */
export function drawFloors(id, { story, version, outline }, current, goTo, others = []) {
  const filled = fill(id, [story, version, current, others.length], () =>
    floorsPanel(outline.floors, others, current, goTo),
  );
  bringIntoView(filled?.querySelector(".strip"), "[data-here]");
}

/**
 * @param {Floor[]} floors
 * @param {Floor[]} others
 * @param {unknown} current
 * @param {GoTo} goTo
 */
function floorsPanel(floors, others, current, goTo) {
  if (!floors.length) return [heading("Over the floors"), el("p.empty", "None yet.")];
  const slots = Math.max(floors.length, others.length, LEAST_SLOTS);
  const every = slots > 60 ? 20 : slots > 24 ? 5 : slots > 14 ? 2 : 1;
  const columns = Array.from({ length: slots }, (_, slot) => {
    const floor = floors[slot];
    if (!floor) return el("span");
    const number = marked(el("small", floor.number), { minor: floor.number % every !== 0 });
    const column = button("", () => goTo(floor.index), number);
    column.ariaLabel = `Floor ${floor.number}: ${facts(floor)}`;
    withTip(column, String(floor.number), () =>
      explanation(`Floor ${floor.number}`, [floor.room], facts(floor)),
    );
    // The keyboard goes from floor to floor on the timeline, so these need no stops of their own.
    column.tabIndex = -1;
    return marked(column, { here: floor.number === current });
  });
  const both = [...floors, ...others];
  const mostHealth = highest(both.flatMap((one) => [one.max_hp, one.lost, ...one.health]));
  const mostGold = highest(both.map((one) => one.gold));
  const health = floors.flatMap(({ health: values }, slot) =>
    values.length === 1
      ? [slot, slot + 1].map((x) => ({ x, value: values[0] ?? 0 }))
      : values.map((value, n) => ({ x: slot + n / (values.length - 1), value })),
  );
  const gold = floors.flatMap(({ gold: value }, slot) =>
    value === null ? [] : [{ x: slot + 0.5, value }],
  );
  const bars = floors.map(({ lost }, slot) => `M${slot + 0.15} 1v${-lost / mostHealth}h.7V1z`);
  const plots = el(
    ".plots",
    plot("health", health, mostHealth, slots, svg("path", { class: "lost", d: bars.join("") })),
    plot("gold", gold, mostGold, slots, null),
    el(".columns", columns),
  );
  return [
    heading("Over the floors", "Bars: health lost on the floor"),
    el(
      ".charts",
      el(".scales", scale("health", mostHealth), scale("gold", mostGold)),
      el(".strip", styled(plots, { "--slots": String(slots) })),
    ),
  ];
}

/** @param {(number | null)[]} values */
function highest(values) {
  return values.reduce((/** @type {number} */ most, one) => Math.max(most, one ?? 0), 1);
}

/** @param {Floor} floor */
function facts({ health, lost, gold }) {
  const losses = lost ? `. Came with ${health[0]} health, and lost ${lost} here.` : "";
  return `${health.at(-1) ?? "?"} health and ${gold ?? "?"} gold${losses}`;
}

/**
 * @param {string} kind
 * @param {number} most
 */
function scale(kind, most) {
  return marked(
    el(".scale", el("small", most), el("b", words(kind)), kind === "health" && el("small", 0)),
    { kind },
  );
}

/**
 * @param {string} kind
 * @param {{x: number, value: number}[]} points
 * @param {number} most
 * @param {number} slots
 * @param {Child} bars
 */
function plot(kind, points, most, slots, bars) {
  const line = points.map(({ x, value }) => `${x} ${1 - value / most}`).join("L");
  const [first, last] = [points.at(0), points.at(-1)];
  const shapes = first &&
    last && [
      svg("path", { class: "area", d: `M${first.x} 1L${line}L${last.x} 1z` }),
      bars,
      svg("path", { class: "curve", d: `M${line}h0` }),
    ];
  const frame = { viewBox: `0 0 ${slots} 1`, preserveAspectRatio: "none", "aria-hidden": "true" };
  return marked(el(".plot", svg("svg", frame, shapes)), { kind });
}
