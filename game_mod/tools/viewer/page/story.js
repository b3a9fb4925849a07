// The page's copy of one story, which it keeps up to date by asking the viewer's server.

/** @import { Name, Refusal, Shown, Source, Sources, Taken, Told, Trouble, Update, View } from "./types.js" */

// The server is on this machine. Only the first reading of a long recording takes long. A viewer
// that hangs must not leave a game looking live.
const READING_MS = 300_000;
const ANSWER_MS = 5000;
const NO_VIEWER = "The viewer does not answer. This page goes on if it comes back.";

// A link in a report has no secret, so the browser keeps the last one that worked. Unlike a
// cookie, this storage is not shared with the other ports of this host.
const SECRET_KEY = "secret";
const secretInAddress = /^\/(?!index\.html)([^/]+)/.exec(location.pathname)?.[1];

class RefusedError extends Error {}
class TooEarlyError extends RefusedError {}

/**
 * @param {unknown} error What `ask` has thrown.
 * @returns {Trouble}
 */
export function troubleOf(error) {
  if (!(error instanceof RefusedError)) return { status: "disconnected", remark: NO_VIEWER };
  return {
    status: error instanceof TooEarlyError ? "waiting" : "unavailable",
    remark: error.message,
  };
}

/**
 * @param {string} route
 * @param {Record<string, string | number | null | undefined>} query
 * @returns {Promise<unknown>} Null if the server has nothing new.
 */
export async function ask(route, query = {}, patience = READING_MS) {
  const signal = AbortSignal.timeout(patience);
  const secret = secretInAddress ?? localStorage.getItem(SECRET_KEY) ?? "none";
  const search = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) {
    if (value !== null && value !== undefined) search.set(key, String(value));
  }
  const reply = await fetch(`/${secret}/api/${route}?${search.toString()}`, { signal });
  if (reply.ok) localStorage.setItem(SECRET_KEY, secret);
  if (reply.status === 204) return null;
  const body = /** @type {unknown} */ (await reply.json());
  if (reply.ok) return body;
  const { code, message, remedy } = /** @type {Refusal} */ (body).error;
  const Kind = code === "no_game" || code === "connecting" ? TooEarlyError : RefusedError;
  throw new Kind(`${message.replace(/\.$/, "")}. ${remedy}`);
}

/**
 * @param {"sources" | "rivals"} route
 * @param {Name} [of]
 * @returns {Promise<Source[]>}
 */
export async function list(route, of) {
  const query = of ? { name: of.name, run: of.run } : {};
  return /** @type {Sources} */ (await ask(route, query)).sources;
}

export class Story {
  /** @type {Told | null} */
  told = null;

  /** @param {Name} name */
  constructor({ name, run }) {
    this.name = name;
    /** While this is null, the story is of whichever run has that name. */
    this.run = run;
  }

  /** Returns whether there was anything new. */
  async refresh() {
    const { name, run, told } = this;
    // In co-op, the latest decision's result grows until the others have had their turn.
    const index = Math.max((told?.decisions.length ?? 0) - 1, 0);
    const query = { name, run, story: told?.update.story, version: told?.update.version, index };
    const patience = told?.update.status === "live" ? ANSWER_MS : READING_MS;
    const update = /** @type {Update | null} */ (await ask("update", query, patience));
    // The spectator may have stepped back meanwhile, and then stays with that run.
    if (!update || (this.run && this.run !== update.run)) return false;
    const kept = told?.decisions.slice(0, update.first) ?? [];
    this.told = { update, decisions: kept.concat(update.decisions) };
    return true;
  }

  /**
   * A new viewer tells a game's run from its journal, whose numbers leave out any tutorials.
   * @param {Taken | undefined} taken A decision of an earlier telling.
   */
  indexOf(taken) {
    const decisions = taken && this.run ? (this.told?.decisions ?? []) : [];
    const index = decisions.findIndex((one) => one.generation >= (taken?.generation ?? 0));
    return index < 0 ? Infinity : index;
  }

  /**
   * @param {Told} told
   * @param {number} index
   * @returns {Promise<Shown>}
   */
  async at(told, index) {
    const { story, run, now } = told.update;
    if (index >= told.decisions.length) return { ...told, index, view: now };
    const view = await ask("view", { name: this.name, run, story, index });
    return { ...told, index, view: /** @type {View} */ (view) };
  }
}
