// The table of itemsets. It draws one page of rows at a time, however many there are.

import { $, fill, html, stepByKey } from "dom.js";
import { chips, number, times } from "format.js";
import { select, state, update, watch } from "state.js";

const PAGE = 100;
const COLUMNS = [
  { by: "rank", title: "#", cell: (entry) => number(entry.rank), ascending: true },
  { by: "items", title: "Items", cell: (entry) => chips(entry.items), ascending: true },
  { by: "count", title: "Together", hint: "records", cell: (entry) => number(entry.count) },
  { by: "expected", title: "By chance", hint: "records", cell: (entry) => number(entry.expected) },
  { by: "leverage", title: "Extra", hint: "leverage", cell: extraRecords },
  { by: "lift", title: "Strength", hint: "lift", cell: (entry) => times(entry.lift) },
  {
    by: "log10P",
    title: "p-value",
    hint: "small is surer",
    cell: (entry) => entry.p,
    ascending: true,
  },
];

const body = $("#list tbody");
const scroller = $("#list .scroller");
let start = 0;

fill($("#list thead tr"), COLUMNS.map(heading));
$("#previous").addEventListener("click", () => drawPage(start - PAGE));
$("#next").addEventListener("click", () => drawPage(start + PAGE));

watch(["rows", "selected"], (changes) => {
  const position = "selected" in changes ? state.rows.indexOf(state.selected) : -1;
  const page = Math.max(position - (position % PAGE), 0);
  if (changes.rows || (position >= 0 && page !== start)) drawPage(page);
  else markSelected();
  if (position >= 0) reveal(body.children[position - start]);
});

body.addEventListener("keydown", (event) => {
  const position = start + event.target.sectionRowIndex;
  const next = event.key === "Enter" ? position : stepByKey(event, position, state.rows.length);
  if (next === undefined) return;
  select(state.rows[next]);
  body.children[next - start].focus();
});

function heading({ by, title, hint, ascending }) {
  const onclick = () => {
    const descending = state.order.by === by ? !state.order.descending : !ascending;
    update({ order: { by, descending } });
  };
  const button = html("button", { onclick }, html("span", {}, title), " ", html("small", {}, hint));
  return html("th", { class: by, scope: "col" }, button);
}

function extraRecords(entry) {
  return `+${number(entry.leverage * state.result.nRecords)}`;
}

function drawPage(first) {
  const { rows, order } = state;
  const end = Math.min((start = first) + PAGE, rows.length);
  for (const cell of $("#list thead tr").children) {
    const direction = order.descending ? "descending" : "ascending";
    cell.ariaSort = cell.className === order.by ? direction : null;
  }
  fill(body, rows.slice(start, end).map(row));
  markSelected();
  scroller.scrollTop = 0;
  scroller.hidden = !rows.length;
  fill($("#no-rows"), !rows.length && whyNoRows());
  fill($("#pager span"), `${number(start + 1)} to ${number(end)} of ${number(rows.length)}`);
  $("#pager").hidden = rows.length <= PAGE;
  $("#previous").disabled = start === 0;
  $("#next").disabled = end === rows.length;
}

function row(entry) {
  const cells = COLUMNS.map(({ by, cell }) => html("td", { class: by }, cell(entry)));
  return html("tr", { onclick: () => select(entry) }, cells);
}

/** One row is a stop for Tab: the selected one, or else the first. */
function markSelected() {
  const place = state.rows.indexOf(state.selected) - start;
  const stop = body.children[place] ?? body.children[0];
  for (const element of body.children) {
    element.ariaSelected = element === body.children[place];
    element.tabIndex = element === stop ? 0 : -1;
  }
}

/** Scroll the table, and not the page, until the row is in view. */
function reveal(element) {
  const highest = element.offsetTop - $("#list thead").offsetHeight;
  const lowest = element.offsetTop + element.offsetHeight - scroller.clientHeight;
  scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), highest);
}

function whyNoRows() {
  const { result, list } = state;
  if (result[list].length) return "No itemset here matches.";
  if (list === "rejected") return "No itemset was rejected.";
  return result.notes.join(" ") || "Nothing was found before the search stopped.";
}
