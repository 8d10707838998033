// The table of entries. It draws one page of rows at a time, however many there are.

import { $, fill, html, isOff, stepByKey, turnOff } from "dom.js";
import { chips, number } from "format.js";
import * as kind from "kind.js";
import { NARROW, go } from "navigation.js";
import { isFolded, state, update, watch } from "state.js";

const PAGE = 100;
const COLUMNS = [
  { by: "rank", title: "#", format: number, ascending: true },
  { by: "items", title: "Items", format: (items, entry) => [chips(items), fold(entry)], ascending: true },
  ...kind.COLUMNS,
];

const body = $("#list tbody");
const scroller = $("#list .scroller");
let start = 0;
let columns = []; // without the optional ones that the result lacks

for (const [id, step] of Object.entries({ previous: -PAGE, next: PAGE })) {
  $(`#${id}`).addEventListener("click", ({ target }) => isOff(target) || drawPage(start + step));
}

// The height follows the result and not the filter, so that nothing below the table moves.
watch(["result"], () => $("#list").style.setProperty("--rows", state.list.entries.length));

watch(["result"], () => {
  const [first] = state.list.entries;
  columns = COLUMNS.filter(({ by, optional }) => !optional || (first && by in first));
  fill($("#list thead tr"), columns.map(heading));
});

watch(["rows", "selected"], (changes) => {
  const position = "selected" in changes ? state.rows.indexOf(state.selected) : -1;
  const page = Math.max(position - (position % PAGE), 0);
  if (changes.rows || (position >= 0 && page !== start)) drawPage(page);
  else markSelected();
  if (position >= 0) reveal(body.children[position - start]);
});

body.addEventListener("keydown", (event) => {
  if (event.target.matches(".fold")) return;
  const position = start + event.target.sectionRowIndex;
  if (event.key === "Enter") return open(state.rows[position]);
  const next = stepByKey(event, position, state.rows.length);
  if (next === undefined) return;
  update({ selected: state.rows[next] });
  body.children[next - start].focus();
});

function open(selected) {
  if (NARROW.matches && !state.raised) go({ selected });
  else update({ selected });
}

function classOf({ by, minor }) {
  return minor ? `${by} minor` : by;
}

function heading(column) {
  const { by, title, hint, ascending } = column;
  const onclick = () => {
    const descending = state.order.by === by ? !state.order.descending : !ascending;
    update({ order: { by, descending } });
  };
  const button = html("button", { onclick }, html("span", {}, title), " ", html("small", {}, hint));
  return html("th", { class: classOf(column), scope: "col" }, button);
}

function drawPage(first) {
  const { rows, order } = state;
  const end = Math.min((start = first) + PAGE, rows.length);
  for (const cell of $("#list thead tr").children) {
    const direction = order.descending ? "descending" : "ascending";
    cell.ariaSort = cell.classList.contains(order.by) ? direction : null;
  }
  fill(body, rows.slice(start, end).map(row));
  markSelected();
  scroller.scrollTop = 0;
  scroller.hidden = !rows.length;
  fill($("#no-rows"), !rows.length && whyNoRows());
  fill($("#pager span"), `${number(start + 1)} to ${number(end)} of ${number(rows.length)}`);
  $("#pager").hidden = rows.length <= PAGE;
  turnOff($("#previous"), start === 0);
  turnOff($("#next"), end === rows.length);
}

function row(entry) {
  const cell = (column) =>
    html("td", { class: classOf(column) }, column.format(entry[column.by], entry));
  const place = entry.leader && isFolded() ? { class: "follower" } : {};
  return html("tr", { ...place, onclick: () => open(entry) }, columns.map(cell));
}

/** The button that shows or hides the entries on the same columns. */
function fold(entry) {
  if (!entry.followers || !isFolded()) return [];
  const isOpen = state.unfolded.has(entry);
  const onclick = (event) => {
    event.stopPropagation();
    const unfolded = new Set(state.unfolded);
    unfolded[isOpen ? "delete" : "add"](entry);
    update({ unfolded, selected: entry });
    $("#list [aria-selected=true] .fold").focus();
  };
  const text = `${isOpen ? "Hide" : "Show"} ${number(entry.followers.length)} more on these columns`;
  return html("button", { class: "fold", "aria-expanded": String(isOpen), onclick }, text);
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
  const { list, query } = state;
  return list.entries.length ? `Nothing on this list holds “${query.trim()}”.` : list.whyEmpty;
}
