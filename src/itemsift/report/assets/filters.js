// Choosing the rows: which list, and the search box.

import { combobox } from "combobox.js";
import { $, fill, html } from "dom.js";
import { number } from "format.js";
import { state, update, watch } from "state.js";

const search = $("#search");

const offers = combobox(search, {
  offer(query) {
    const term = state.names.terms(query).at(-1);
    const names = state.names.offered(term);
    return names.length === 1 && names[0] === term.trim() ? [] : names;
  },
  choose(name) {
    const earlier = state.names.terms(search.value).slice(0, -1);
    update({ query: [...earlier.map((term) => term.trim()), name].join(", ") });
  },
});

search.addEventListener("input", () => update({ query: search.value }));
search.addEventListener("keydown", ({ key }) => key === "Enter" && offers.close());

watch(["result"], () => {
  const button = (list) => {
    const size = html("span", { class: "muted" }, number(list.entries.length));
    const onclick = () => update({ list });
    return html("button", { value: list.name, onclick }, list.title, " ", size);
  };
  fill($("#lists"), state.result.lists.map(button));
});

watch(["rows"], () => {
  for (const button of $("#lists").children) button.ariaPressed = button.value === state.list.name;
  if (search.value !== state.query) search.value = state.query;
});
