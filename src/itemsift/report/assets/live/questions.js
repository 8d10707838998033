// Asking about any items. The picker and the selection are one: each follows the other.

import { $, fill } from "dom.js";
import { SECTIONS } from "live/sections.js";
import { Picker } from "live/picker.js";
import { ask, showProblem } from "live/server.js";
import { lookUp, select, state, update, watch } from "state.js";

$("#panel").prepend($("#questions").content);
$("#panel").append($("#further"));

const problem = $("#panel .problem");
const picker = new Picker($("#pick"), {
  label: "Ask about any items",
  placeholder: "add an item",
  kind: "items",
  onChange: explain,
});

watch(["selected"], () => {
  picker.names = state.selected?.items ?? [];
  showProblem(problem, null);
  $("#further").hidden = !state.selected;
  Object.keys(SECTIONS).forEach(refresh);
});

for (const name of Object.keys(SECTIONS))
  $(`#${name}`).addEventListener("toggle", () => refresh(name));

async function explain(items) {
  if (!items.length) return update({ selected: null });
  try {
    const entry = lookUp(items) ?? (await ask("explain", { items }));
    if (picker.names === items) select(entry);
  } catch (error) {
    picker.names = state.selected?.items ?? [];
    showProblem(problem, error);
  }
}

/** Fill an open section. An answer that comes after the selection has moved on is dropped. */
async function refresh(name) {
  const [{ selected }, place] = [state, $(`#${name} > div`)];
  if (!selected || !$(`#${name}`).open) return fill(place);
  place.ariaBusy = true;
  try {
    const content = await SECTIONS[name](selected.items);
    if (state.selected === selected) fill(place, content);
  } catch (error) {
    showProblem(place, error);
  }
  place.ariaBusy = false;
}
