// The decision with its note, its result and its alternatives, and the log of those before it.

import { button, el, heading, marked } from "./dom.js";
import { icon } from "./icons.js";
import { withShortIds } from "./party.js";
import { line } from "./things.js";

/** @import { GoTo, Line, Shown, Taken, Told, Update } from "./types.js" */

// Earlier ones are a step away on the timeline.
const LOGGED = 40;
// The screen itself shows the others.
const MOST_CHOICES = 12;
const UNDONE = "Undone when the run went back";

/** @param {Shown} shown */
export function decisionPanel({ update, decisions, index, view }) {
  const [taken, latest] = [decisions[index], decisions.at(-1)];
  const actions = view.state?.actions ?? [];
  // The sphere's grid shows its cells, and to save and quit is no move of a bot's.
  const labels = actions.flatMap(({ subject, kind, label }) =>
    subject?.startsWith("cell:") || kind === "save_quit" ? [] : label,
  );
  if (taken) {
    const chosen = actions.find((one) => one.id === taken.action)?.label;
    const passed = labels.filter((label) => label !== chosen);
    return [
      heading(`Decision ${index + 1}`, undoing(update, index) && UNDONE),
      decision(taken),
      choices("passed", "Instead of", passed),
    ];
  }
  const isOpen = update.status === "live";
  return [
    ending(update),
    update.error && choices("open", "The bot could choose from", labels),
    heading(
      latest ? `Decision ${decisions.length}` : "Decision",
      latest && (isOpen ? "The latest" : "The last"),
    ),
    latest ? decision(latest) : el("p.empty", "None was taken yet."),
    update.since.length > 0 && el(".since", el("h3", "Since then"), update.since.map(line)),
    isOpen && choices("open", "Choices now", labels),
    isOpen && !actions.length && el("p.empty", "No decision is due."),
  ];
}

/**
 * The stretch of undone decisions that this one is in, if any.
 * @param {Update} update
 * @param {number} index
 */
function undoing({ outline }, index) {
  return outline.undone.find(([first, last]) => first <= index && index <= last);
}

/** @param {Update} update */
function ending({ outline, error }) {
  if (!outline.ending) return null;
  const { tone, text } = outline.ending;
  return marked(el(".ending", el("b", text), error && el("p", error)), { tone });
}

/** @param {Taken} taken */
function decision({ label, note, result, happened }) {
  return [
    el("p.taken", icon("check"), el("span", label)),
    note && el("blockquote", el("p.note", note)),
    el(".result", result.map(line)),
    el(
      ".happened",
      happened.map(line),
      !result.length && !happened.length && "No effect of it is on record.",
    ),
  ];
}

/**
 * @param {string} kind
 * @param {string} title
 * @param {string[]} labels
 */
function choices(kind, title, labels) {
  const different = [...new Set(labels.map(withShortIds))];
  const more = different.length - MOST_CHOICES;
  const items = different.slice(0, more > 1 ? MOST_CHOICES : undefined).map((one) => el("li", one));
  return (
    items.length > 0 &&
    el(
      `.choices.${kind}`,
      el("h3", title),
      el("ul", items, more > 1 && el("li", `and ${more} more`)),
    )
  );
}

/**
 * @param {Told} told
 * @param {number} current The index of the decision on show, which the log leaves out.
 * @param {GoTo} goTo
 */
export function logPanel({ update, decisions }, current, goTo) {
  const first = Math.max(current - LOGGED, 0);
  const entries = decisions.slice(first, Math.max(current, 0)).map((taken, place) => {
    const index = first + place;
    const link = button("", () => goTo(index), el("small", index + 1), el("span", taken.label));
    link.dataset.thing = String(index);
    const stretch = undoing(update, index);
    if (stretch && stretch !== undoing(update, current)) {
      return el("li.undone", link, line({ tone: "notice", text: UNDONE }));
    }
    const lines = [...taken.result.filter((one) => one.tone !== "plain"), ...taken.happened];
    return [
      el("li", link, taken.note && el("p.note", taken.note), lines.map(line)),
      meanwhile(taken.earlier),
    ];
  });
  const latest = meanwhile(decisions[current]?.earlier ?? []);
  const isEmpty = !entries.length && !latest;
  return [
    heading("Before that", !isEmpty && "Newest first"),
    isEmpty ? el("p.empty", "Nothing yet.") : el("ol.entries", latest, entries.reverse()),
  ];
}

/** @param {Line[]} lines */
function meanwhile(lines) {
  return lines.length > 0 && el("li", lines.map(line));
}
