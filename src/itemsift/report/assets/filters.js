// Choosing the rows: findings or rejected, the search box, and the item picked on the map.

import { $, fill, html } from "dom.js";
import { number } from "format.js";
import { state, update, watch } from "state.js";

const LISTS = { findings: "Findings", rejected: "Rejected" };
const search = $("#search");

for (const list of Object.keys(LISTS)) {
  const onclick = () => {
    update({ list });
    update({ selected: state.rows[0] ?? state.selected });
  };
  $("#lists").append(html("button", { value: list, onclick }));
}

search.addEventListener("input", () => update({ query: search.value }));

watch(["rows"], () => {
  for (const button of $("#lists").children) {
    const size = number(state.result[button.value].length);
    fill(button, LISTS[button.value], " ", html("span", { class: "muted" }, size));
    button.ariaPressed = button.value === state.list;
  }
  if (search.value !== state.query) search.value = state.query;
  fill($("#item-filter"), state.item !== null && itemFilter());
});

function itemFilter() {
  const onclick = () => {
    update({ item: null });
    search.focus();
  };
  return html(
    "button",
    { class: "removable", title: "Show all again", onclick },
    `With ${state.item}`,
  );
}
