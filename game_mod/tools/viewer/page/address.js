// The page's address, which always leads back to what is on show.

/** @import { Place } from "./types.js" */

// Browsers ignore or refuse more than 100 changes in ten seconds, and a held key makes 300.
const WINDOW_MS = 10_000;
const MOST_AT_ONCE = 50;
const LATER_MS = 250;

/** @type {number[]} */
let writtenAt = [];
let wanted = location.href;
let timer = 0;

/** @returns {Place | null} Null if the address names neither a game nor a recording. */
export function readAddress() {
  const query = new URLSearchParams(location.search);
  const kind = query.get("run") ? "run" : "game";
  const [name, beside] = [query.get(kind), query.get("beside")];
  if (!name) return null;
  return {
    kind,
    name,
    run: query.get("id") || null,
    beside: beside ? { name: beside, run: query.get("beside_id") || null } : null,
    at: location.hash.slice(1),
  };
}

/** @param {Place} place */
export function writeAddress({ kind, name, run, beside, at }) {
  const address = new URL(location.href);
  const parts = { game: null, run: null, [kind]: name, id: run };
  const all = { ...parts, beside: beside?.name, beside_id: beside?.run };
  for (const [key, value] of Object.entries(all)) {
    if (value) address.searchParams.set(key, value);
    else address.searchParams.delete(key);
  }
  address.hash = at;
  wanted = address.href;
  writtenAt = writtenAt.filter((time) => performance.now() - time < WINDOW_MS);
  if (writtenAt.length < MOST_AT_ONCE) write();
  else timer ||= window.setTimeout(write, LATER_MS);
}

function write() {
  clearTimeout(timer);
  timer = 0;
  if (wanted === location.href) return;
  writtenAt.push(performance.now());
  history.replaceState(null, "", wanted);
}
