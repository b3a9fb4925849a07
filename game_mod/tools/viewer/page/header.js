// The header: its menus, the title, and how the connection stands.

import { byId, el, fill } from "./dom.js";

/** @import { Showing } from "./showing.js" */
/** @import { Drawn, Place, Source, Trouble } from "./types.js" */

const STATUS_WORDS = {
  connecting: "Connecting",
  waiting: "Waiting",
  unavailable: "Unavailable",
  live: "Live",
  behind: "Looking back",
  stalled: "Not responding",
  disconnected: "Disconnected",
  earlier: "Earlier run",
  recorded: "Recording",
};

/**
 * @param {Showing | null} showing
 * @param {Source[]} sources
 * @param {Trouble | null} trouble
 * @param {Drawn | null} drawn
 */
export function drawHeader(showing, sources, trouble, drawn) {
  const update = showing?.story.told?.update;
  const { status, remark } = trouble ?? update ?? { status: "connecting", remark: "" };
  const isBehind = status === "live" && drawn && drawn.cursor !== null && !drawn.isSummary;
  const word = isBehind ? "behind" : status;
  document.body.dataset.status = word;
  fill("status", word, () => STATUS_WORDS[word]);
  fill("remark", remark, () =>
    remark.split("`").map((part, n) => (n % 2 ? el("code", part) : part)),
  );
  const title = showing?.other ? "" : update?.title;
  fill("title", title, () => title);
  document.title = [update?.title, "game-mod"].filter(Boolean).join(" · ");
  byId("to-summary").ariaPressed = String(!!drawn?.isSummary);

  const name = showing?.story.name;
  const earlier = update?.status === "earlier" ? update.run : null;
  // While a source cannot be shown, the menu must let it be chosen again.
  const listed = trouble
    ? undefined
    : sources.find((one) => one.name === name && one.run === earlier);
  const unlisted = name
    ? name + (trouble ? " (unavailable)" : earlier ? ", earlier run" : "")
    : "Nothing to watch";
  fill("sources", [sources, listed, unlisted], () => [
    !listed && new Option(unlisted, "", false, true),
    sources.map((one) => option(one.label, { ...one, beside: null, at: "" }, one === listed)),
  ]);

  const rivals = showing?.rivals ?? [];
  byId("rivals").hidden = !rivals.length;
  const [alone, other] = [showing?.place(""), showing?.other?.name];
  fill("rivals", [rivals, alone], () => {
    if (!alone) return null;
    return [
      option(other ? "Alone" : "Compare with…", { ...alone, beside: null }, false),
      rivals.map((one) =>
        option(`Beside ${one.label}`, { ...alone, beside: one }, one.name === other),
      ),
    ];
  });
}

/** @type {WeakMap<HTMLOptionElement, Place>} */
const places = new WeakMap();

/**
 * @param {string} label
 * @param {Place} place
 * @param {boolean} isSelected
 */
function option(label, place, isSelected) {
  const element = new Option(label, label, false, isSelected);
  places.set(element, place);
  return element;
}

/** @param {(place: Place) => void} open */
export function watchMenus(open) {
  for (const id of ["sources", "rivals"]) {
    const menu = /** @type {HTMLSelectElement} */ (byId(id));
    menu.addEventListener("change", () => {
      const place = menu.selectedOptions[0] && places.get(menu.selectedOptions[0]);
      if (place) open(place);
    });
  }
}
