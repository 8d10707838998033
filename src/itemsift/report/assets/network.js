// The map of items. Python has placed the boxes; this draws them and follows the selection.

import { $, fill, stepByKey, svg } from "dom.js";
import { number } from "format.js";
import { NOUN } from "kind.js";
import { go } from "navigation.js";
import { holds, selecting, state, update, watch } from "state.js";

const LINE_HEIGHT = 14;
const N_COLOURS = 6;
const picture = $("#map svg");
let boxes = []; // each with its element and the items it stands for
let lines = [];

$("#to-map").addEventListener("click", () => {
  $("#map").scrollIntoView();
  $(".node[tabindex='0']").focus({ preventScroll: true });
});

watch(["result"], () => {
  const { network, lists } = state.result;
  $("#map").hidden = $("#to-map").hidden = !network?.nodes.length;
  if (!network) return;
  const { n_itemsets: n, nodes, links, width, height } = network;
  const scope = n < lists[0].total ? `the top ${number(n)} ${NOUN}s` : `a ${NOUN}`;
  fill(
    $("#map p"),
    `A line joins items that are together in ${scope}; thicker is higher on the list. `,
    `Select an item to list its ${NOUN}s.`,
  );
  boxes = nodes.map(box);
  lines = links.map(({ ends, thickness }) =>
    line(
      ends.map((end) => nodes[end]),
      thickness,
    ),
  );
  picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
  picture.style.setProperty("--width", `${width}px`);
  fill(
    picture,
    [...lines, ...boxes].map(({ element }) => element),
  );
});

watch(["rows", "selected"], () => {
  const { selected, rows, query, chosen } = state;
  const filtered = query.trim() !== "";
  for (const { element, items } of [...lines, ...boxes]) {
    element.classList.toggle("selected", selected !== null && holds(selected, items));
    element.classList.toggle("faded", filtered && !rows.some((entry) => holds(entry, items)));
  }
  for (const { element, items } of boxes) element.ariaPressed = items[0] === chosen;
  const selectedLines = picture.querySelectorAll("line.selected");
  boxes[0]?.element.before(...selectedLines); // above the other lines
  if (chosen === null && !picture.matches(":hover, :focus-within")) centreSelection();
});

/** On a narrow screen the map scrolls sideways, and the selection may be out of sight. */
function centreSelection() {
  const [scroller, node] = [picture.parentElement, $("#map .node.selected")];
  if (!node) return;
  const [view, place] = [scroller, node].map((element) => element.getBoundingClientRect());
  scroller.scrollLeft += (place.left + place.right - view.left - view.right) / 2;
}

function box({ name, label, x, y, width, height, group }, position) {
  const firstLine = y - ((label.length - 1) * LINE_HEIGHT) / 2;
  const element = svg(
    "g",
    {
      class: `node colour-${group % N_COLOURS}`,
      role: "button",
      tabindex: position ? -1 : 0,
      "aria-label": name,
      onclick: () => pickItem(name),
      onkeydown: (event) => onKey(event, name, position),
      onpointerenter: () => traceLines(name),
      onpointerleave: () => traceLines(null),
    },
    svg("title", {}, name),
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 7 }),
    label.map((text, row) => svg("text", { x, y: firstLine + row * LINE_HEIGHT }, text)),
  );
  return { element, items: [name] };
}

function line([from, to], thickness) {
  const items = [from.name, to.name];
  const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
  const onclick = () => go(selecting(bestWith(items)));
  const title = svg("title", {}, items.join(" + "));
  return { items, element: svg("line", { ...ends, "stroke-width": thickness, onclick }, title) };
}

const bestWith = (items) => state.result.lists[0].entries.find((entry) => holds(entry, items));

function pickItem(item) {
  if (state.chosen === item) update({ query: "", raised: false });
  else go({ chosen: item, query: item, list: state.result.lists[0], selected: bestWith([item]) });
}

function traceLines(item) {
  for (const { element, items } of lines) element.classList.toggle("traced", items.includes(item));
}

function onKey(event, name, position) {
  if (event.key === "Enter" || event.key === " ") {
    event.preventDefault();
    pickItem(name);
  }
  const next = boxes[stepByKey(event, position, boxes.length)];
  if (!next) return;
  for (const { element } of boxes) element.tabIndex = element === next.element ? 0 : -1;
  next.element.focus();
}
