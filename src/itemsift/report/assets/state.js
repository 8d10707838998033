// What the page is showing. Views change it with `update`, and redraw through `watch`.

import { Names, folded } from "names.js";

export const FIRST_ORDER = { by: "rank", descending: false };

export const state = {
  result: null,
  names: null, // of the items in the result
  list: null, // one of the result's lists
  query: "",
  order: FIRST_ORDER,
  rows: [], // the list as filtered and sorted
  selected: null, // an entry, which need not be listed
  unfolded: new Set(), // the entries whose `followers` are shown
  chosen: null, // the item that was chosen on the map
  raised: false, // whether the panel covers part of a narrow screen
};

const watchers = [];
const ROWS_DEPEND_ON = ["result", "list", "query", "order", "unfolded"];

/** Call `redraw` after each update of any of these keys. */
export const watch = (keys, redraw) => watchers.push({ keys, redraw });

export function update(changes) {
  if ("query" in changes || "list" in changes) changes = { chosen: null, ...changes };
  const leader = changes.selected?.leader;
  if (leader && !state.unfolded.has(leader)) {
    changes = { ...changes, unfolded: new Set([...state.unfolded, leader]) };
  }
  Object.assign(state, changes);
  if (ROWS_DEPEND_ON.some((key) => key in changes)) changes.rows = state.rows = listedRows();
  if (changes.rows && !("selected" in changes) && !("order" in changes)) {
    const stays = state.rows.includes(state.selected);
    changes.selected = state.selected = stays ? state.selected : (state.rows[0] ?? null);
  }
  for (const { keys, redraw } of watchers) {
    if (keys.some((key) => key in changes)) redraw(changes);
  }
}

export function showResult(result) {
  for (const list of result.lists) {
    list.entries.forEach((entry, place) => Object.assign(entry, { list, rank: place + 1 }));
    for (const entry of list.entries.filter((entry) => "under" in entry)) {
      ((entry.leader = list.entries[entry.under]).followers ??= []).push(entry);
    }
  }
  const listed = new Set(result.lists.flatMap(({ entries }) => entries.flatMap((e) => e.items)));
  const [list] = result.lists;
  const names = new Names([...listed], result.otherNames);
  const view = { list, query: "", order: FIRST_ORDER, raised: false, unfolded: new Set() };
  update({ result, names, ...view, selected: list.entries[0] ?? null });
}

/** The changes that select an entry, and lift any filter that hides its row. */
export function selecting(entry) {
  const hidden = entry.list && !state.rows.includes(entry);
  return { selected: entry, ...(hidden && { list: entry.list, query: "" }) };
}

export const holds = (entry, items) => items.every((item) => entry.items.includes(item));

/** The listed entry with exactly these items, or else a new one. */
export const entryFor = (items) =>
  state.result.lists
    .flatMap(({ entries }) => entries)
    .find((entry) => entry.items.length === items.length && holds(entry, items)) ?? { items };

/** Entries on the same columns fold under the best one, until the list is searched or sorted. */
export const isFolded = () =>
  !state.query.trim() && state.chosen === null && state.order.by === "rank" && !state.order.descending;

function listedRows() {
  const { names, list, query, order, unfolded } = state;
  if (isFolded()) {
    const leaders = list.entries.filter((entry) => !entry.leader);
    return leaders.flatMap((entry) => [entry, ...(unfolded.has(entry) ? entry.followers : [])]);
  }
  const wanted = state.chosen === null ? names.wanted(query) : [new Set([state.chosen])];
  const rows = list.entries.filter(({ items }) =>
    wanted.every((choices) => items.some((item) => choices.has(item))),
  );
  const textOf = (entry) => (entry.text ??= entry.items.map(folded).join("\n"));
  const keyOf = order.by === "items" ? textOf : (entry) => entry[order.by];
  const sign = order.descending ? -1 : 1;
  return rows.sort((a, b) => sign * ((keyOf(a) > keyOf(b)) - (keyOf(a) < keyOf(b))));
}
