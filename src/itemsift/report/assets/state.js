// What the page is showing. Views change it with `update`, and redraw through `watch`.

export const state = {
  result: null,
  list: "findings", // or "rejected"
  query: "",
  item: null, // list only the itemsets that hold it
  order: { by: "rank", descending: false },
  rows: [], // the list as filtered and sorted
  selected: null,
};

const watchers = [];
const ROWS_DEPEND_ON = ["result", "list", "query", "item", "order"];

/** Call `redraw` after each update of any of these keys. */
export const watch = (keys, redraw) => watchers.push({ keys, redraw });

export function update(changes) {
  Object.assign(state, changes);
  if (ROWS_DEPEND_ON.some((key) => key in changes)) changes.rows = state.rows = listedRows();
  for (const { keys, redraw } of watchers) {
    if (keys.some((key) => key in changes)) redraw(changes);
  }
}

export function showResult(result) {
  for (const list of ["findings", "rejected"]) {
    result[list].forEach((entry, place) => Object.assign(entry, { list, rank: place + 1 }));
  }
  update({ result, list: "findings", item: null, selected: result.findings[0] ?? null });
}

/** Select an itemset, and lift any filter that hides its row. */
export function select(entry) {
  const hidden = entry.list && !state.rows.includes(entry);
  update({ selected: entry, ...(hidden && { list: entry.list, query: "", item: null }) });
}

export const holds = (entry, items) => items.every((item) => entry.items.includes(item));

/** The listed itemset with exactly these items, if there is one. */
export const lookUp = (items) =>
  [...state.result.findings, ...state.result.rejected].find(
    (entry) => entry.items.length === items.length && holds(entry, items),
  );

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function listedRows() {
  const { result, list, query, item, order } = state;
  const words = folded(query)
    .split(/[\s,]+/)
    .filter(Boolean);
  const textOf = (entry) => (entry.text ??= folded(entry.items.join("\n")));
  const rows = result[list].filter(
    (entry) =>
      (item === null || holds(entry, [item])) &&
      words.every((word) => textOf(entry).includes(word)),
  );
  const keyOf = order.by === "items" ? textOf : (entry) => entry[order.by];
  const sign = order.descending ? -1 : 1;
  return rows.sort((a, b) => sign * ((keyOf(a) > keyOf(b)) - (keyOf(a) < keyOf(b))));
}
