// Co-op: who the other players are, how each stands, and whom the game waits for.

import { el, marked, words } from "./dom.js";
import { icon } from "./icons.js";
import { explanation, health, nameOf } from "./things.js";
import { withTip } from "./tips.js";

/** @import { Ally, Party, Run } from "./types.js" */

const LIST = new Intl.ListFormat("en-GB");

/**
 * Several allies can play one character, so each has the end of its id too, as in the log.
 * @param {Ally} one
 */
export function allyName({ character, id }) {
  return withShortIds(`${words(character ?? "ally")} (${id})`);
}

/** @param {string} label */
export function withShortIds(label) {
  return label.replace(/ \(player:\d*?(\d{1,4})\)/g, " #$1");
}

/**
 * @param {Party} party
 * @param {string} id
 * @param {number | null} hp
 * @param {boolean | null} isConnected
 */
function standingOf({ poll, votes, waiting_for }, id, hp, isConnected) {
  if (isConnected === false) return "Not connected";
  if (hp === 0) return "Has fallen";
  if (waiting_for.includes(id)) return poll === "ready" ? "Not ready" : "Is choosing";
  if (!votes.some((vote) => vote.player === id)) return "";
  return poll === "end_turn" ? "Ended the turn" : poll === "ready" ? "Ready" : "Has voted";
}

/**
 * What stands above a player on the battlefield.
 * @param {Parameters<typeof standingOf>} player
 */
export function badge(...player) {
  const [party, id] = player;
  const standing = standingOf(...player);
  const kind = party.waiting_for.includes(id) ? "star" : null;
  return standing ? marked(el("li.intent.standing", standing), { kind }) : null;
}

/**
 * This is one line however the players stand, so that the page keeps its height.
 * @param {Party} party
 * @param {Run | null} run
 */
export function partyRow(party, run) {
  const me = run ? `${words(run.character)} (this player)` : "this player";
  const awaited = party.waiting_for.map((id) => {
    const other = party.allies.find((one) => one.id === id);
    return other ? allyName(other) : me;
  });
  const facts = [
    !party.connected && "The connection to the others is lost.",
    party.diverged && "The players' games no longer agree.",
    run?.hp === 0 && `${me} has fallen.`,
    awaited.length > 0 && `Waiting for ${LIST.format(awaited)}`,
  ];
  return el(
    ".party",
    el(
      "ul.allies",
      party.allies.map((one) => ally(one, party)),
    ),
    el("p.awaited", facts.filter(Boolean).join(" ")),
  );
}

/**
 * @param {Ally} one
 * @param {Party} party
 */
function ally(one, party) {
  const name = allyName(one);
  const standing = standingOf(party, one.id, one.hp, one.connected);
  const body = el(
    "li.ally",
    el(".who", el("h3", name), el("small", standing || "In the party")),
    health({ hp: one.hp, max_hp: one.max_hp }),
  );
  const things = [...(one.relics ?? []), ...(one.potions ?? [])].map(nameOf);
  const owns = [one.gold !== null && `${one.gold} gold`, ...things].filter(Boolean).join(", ");
  marked(body, { dim: one.connected === false || one.hp === 0 });
  return withTip(body, one.id, () => explanation(name, [one.id], owns));
}

/**
 * The players of a lobby.
 * @param {Party} party
 * @param {string | null} character The local player's.
 */
export function seats(party, character) {
  const players = [
    { id: party.me, name: words(character), whose: "This player", connected: true },
    ...party.allies.map((one) => ({ ...one, name: allyName(one), whose: "Ally" })),
  ];
  return el(
    "ul.rooms.seats",
    players.map(({ id, name, whose, connected }) =>
      el(
        "li.room",
        icon("person"),
        el("h3", name),
        el("small", whose),
        el("small", standingOf(party, id, null, connected)),
      ),
    ),
  );
}
