// Steps that the browser's Back button undoes, and Escape.

import { $ } from "dom.js";
import { entryFor, selecting, state, update } from "state.js";

export const NARROW = matchMedia("(width < 1000px)");

/** An update that Back undoes. It brings the panel into view. */
export function go(changes) {
  history.replaceState(snapshot(), "");
  update({ raised: true, ...changes });
  history.pushState(snapshot(), "");
}

/** Show another entry in the panel, from a link in the panel. */
export function jumpTo(items) {
  go(selecting(entryFor(items)));
  $("#panel").focus({ preventScroll: true });
}

function snapshot() {
  const { result, list, query, order, chosen, raised, selected } = state;
  const view = { query, order, chosen, raised };
  return { id: result.id, list: result.lists.indexOf(list), items: selected?.items, view };
}

addEventListener("popstate", ({ state: earlier }) => {
  if (!earlier || earlier.id !== state.result.id) return;
  const selected = earlier.items ? entryFor(earlier.items) : null;
  update({ ...earlier.view, list: state.result.lists[earlier.list], selected });
});

addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.target.closest("form")) return;
  event.preventDefault();
  if (NARROW.matches && state.raised && state.chosen === null) update({ raised: false });
  else if (state.query) update({ query: "", raised: false });
  else update({ selected: null, raised: false });
});
