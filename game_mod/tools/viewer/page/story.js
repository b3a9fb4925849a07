// The page's copy of one story, which it keeps up to date by asking the viewer's server.

/** @import { Refusal, Source, Sources, Taken, Update, View } from "./types.js" */

// The server is on this machine. Only the first reading of a long recording takes seconds.
const TIMEOUT_MS = 60_000;

// A link in a report has no secret, so the browser keeps the last one that worked. Unlike a
// cookie, this storage is not shared with the other ports of this host.
const SECRET_KEY = "secret";
const secretInAddress = /^\/(?!index\.html)([^/]+)/.exec(location.pathname)?.[1];

export class RefusedError extends Error {}

/**
 * @param {string} route
 * @param {Record<string, string>} query
 * @returns {Promise<unknown>} Null if the server has nothing new.
 */
async function ask(route, query = {}) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const secret = secretInAddress ?? localStorage.getItem(SECRET_KEY) ?? "none";
  const search = new URLSearchParams(query).toString();
  const reply = await fetch(`/${secret}/api/${route}?${search}`, { signal });
  if (reply.ok) localStorage.setItem(SECRET_KEY, secret);
  if (reply.status === 204) return null;
  const body = /** @type {unknown} */ (await reply.json());
  if (reply.ok) return body;
  const { message, remedy } = /** @type {Refusal} */ (body).error;
  throw new RefusedError(`${message.replace(/\.$/, "")}. ${remedy}`);
}

export async function listSources() {
  return /** @type {Sources} */ (await ask("sources")).sources;
}

export class Story {
  /** @type {Taken[]} */
  decisions = [];
  /** @type {Update | null} */
  latest = null;

  /** @param {Pick<Source, "kind" | "name">} source */
  constructor({ kind, name }) {
    this.kind = kind;
    this.name = name;
  }

  /** Returns whether there was anything new. */
  async refresh() {
    const version = String(this.latest?.version ?? -1);
    const query = { ...this.#at(this.decisions.length), version };
    const update = /** @type {Update | null} */ (await ask("update", query));
    if (!update) return false;
    this.decisions = this.decisions.slice(0, update.first).concat(update.decisions);
    this.latest = update;
    return true;
  }

  /**
   * The view in which a decision was taken.
   * @param {number} index
   */
  async viewAt(index) {
    return /** @type {View} */ (await ask("view", this.#at(index)));
  }

  /** @param {number} index */
  #at(index) {
    return { name: this.name, story: this.latest?.story ?? "", index: String(index) };
  }
}
