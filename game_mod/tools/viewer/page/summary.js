// A run's summary: how it ended, what cost most, and each floor with its fights and choices.

import { button, counted, el, fill, heading, marked, words } from "./dom.js";
import { drawFloors } from "./floors.js";
import { icon } from "./icons.js";

/** @import { Battle, Choice, Floor, GoTo, Outline, Update } from "./types.js" */

/**
 * @param {Update} update
 * @param {GoTo} goTo
 */
export function drawSummary(update, goTo) {
  const { outline } = update;
  const count = update.first + update.decisions.length;
  fill("account", [update.story, update.version], () => [
    el("small", update.title),
    outcome(update),
    el("p.account", update.error ?? outline.account),
    el(
      ".ways",
      button(".way", () => goTo(1), "Watch from the start"),
      update.error
        ? button(".way", () => goTo(count), "Go to the failure")
        : button(".way", () => goTo(count - 1), "Go to the last decision"),
    ),
  ]);
  fill("losses", outline.losses, () => losses(outline, goTo));
  drawFloors("chart", update, null, goTo);
  fill("history", outline.floors, () => [
    heading("Floor by floor"),
    el(
      "ol",
      outline.floors.map((floor) => floorRow(floor, goTo)),
    ),
  ]);
}

/** @param {Update} update */
export function outcome({ outline: { ending, floors }, status }) {
  const open = !floors.length
    ? "No run yet"
    : status === "live"
      ? "Under way"
      : "Not played to its end";
  return marked(el("h2.outcome", ending?.text ?? open), { tone: ending?.tone });
}

/**
 * @param {Outline} outline
 * @param {GoTo} goTo
 */
function losses(outline, goTo) {
  const rows = outline.losses.map(({ index, amount, label, circumstances }) =>
    el(
      "li",
      button(
        ".loss",
        () => goTo(index),
        el("b.amount", `−${amount}`),
        el("span", el("b", `Decision ${index + 1}: ${label}`), el("small", circumstances)),
      ),
    ),
  );
  return [
    heading("The decisions that cost the most health"),
    rows.length ? el("ol", rows) : el("p.empty", "None has cost any."),
  ];
}

/**
 * @param {Floor} floor
 * @param {GoTo} goTo
 */
function floorRow({ number, index, room, health, battles, choices }, goTo) {
  const course = [health.at(0), health.reduce((a, b) => Math.min(a, b), Infinity), health.at(-1)];
  const turns = health.length ? course.filter((hp, n) => hp !== course[n - 1]) : [];
  const place = button(
    ".place",
    () => goTo(index),
    icon(room ?? "forward"),
    el("b", number),
    el("span", room ? words(room) : number === 0 && "Start"),
  );
  const events = [
    ...battles.map((one) => ({ at: one.index, shown: battle(one, goTo) })),
    ...choices.map((one) => ({ at: one.index, shown: choice(one, goTo) })),
  ];
  return el(
    "li.floor",
    marked(place, { kind: room }),
    el("span.standing", icon("heart"), turns.join(" → ")),
    el(
      ".events",
      events.sort((a, b) => a.at - b.at).map((one) => one.shown),
    ),
  );
}

/**
 * @param {Battle} fight
 * @param {GoTo} goTo
 */
function battle({ index, enemies, turns, lost, healed, outcome }, goTo) {
  const facts = [turns !== null && counted(turns, "turn"), outcome === "unfinished" && outcome];
  const changes = [lost > 0 && `lost ${lost}`, healed > 0 && `healed ${healed}`].filter(Boolean);
  const price = changes.join(", ") + (outcome === "lost" ? ", and died" : "") || "no loss";
  const tone = lost > healed ? "harm" : "plain";
  return button(
    ".event.battle",
    () => goTo(index),
    icon("sword"),
    el(
      "span",
      el("b", enemies || "A fight"),
      el("small", " ", facts.filter(Boolean).join(", "), " · "),
      marked(el("span.price", price), { tone }),
    ),
  );
}

/**
 * @param {Choice} chosen
 * @param {GoTo} goTo
 */
function choice({ index, kind, label, instead }, goTo) {
  const picture = { card: "card", relic: "relic", path: "forward", room: "check" }[kind];
  const text = el("span", label, instead && el("small", ` instead of ${instead}`));
  return marked(
    button(".event.choice", () => goTo(index), icon(picture), text),
    { kind },
  );
}
