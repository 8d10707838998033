// Asking about any items. The picker and the selection are one: each follows the other.

import { $, fill } from "dom.js";
import { Picker } from "live/picker.js";
import { SECTIONS } from "live/sections.js";
import { ask, showWhenReady } from "live/server.js";
import { entryFor, selecting, state, update, watch } from "state.js";

const picker = new Picker({
  name: "pick",
  label: "Ask about any items",
  hint: "add an item",
  onChange: (items) => update(items.length ? selecting(entryFor(items)) : { selected: null }),
});
let explaining = false;

$("#detail").before(picker.element);
$("#panel").append($("#questions").content);

watch(["result"], () => {
  const { questions } = state.result;
  if (!questions.includes("explain")) picker.element.remove();
  for (const name of Object.keys(SECTIONS)) $(`#${name}`).hidden = !questions.includes(name);
});

watch(["selected"], () => {
  picker.names = state.selected?.items ?? [];
  $("#further").hidden = !state.selected;
  Object.keys(SECTIONS).forEach(refresh);
  explain();
});

for (const name of Object.keys(SECTIONS)) {
  $(`#${name}`).addEventListener("toggle", () => refresh(name));
}

/** One question at a time: those that were passed over meanwhile are never asked. */
async function explain() {
  const entry = state.selected;
  if (explaining || !entry || entry.detail) return;
  explaining = true;
  try {
    Object.assign(entry, await ask("explain", { items: entry.items }));
  } catch (error) {
    entry.problem = error.message;
  }
  explaining = false;
  if (state.selected === entry) update({ explained: entry });
  else explain();
}

function refresh(name) {
  const [{ selected }, place] = [state, $(`#${name} > div`)];
  if (selected && $(`#${name}`).open) showWhenReady(place, SECTIONS[name](selected.items));
  else fill(place);
}
