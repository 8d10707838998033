// The further questions about the selected items. Each asks the server and builds its answer.

import { fill, html } from "dom.js";
import { chips, number, percent, plural } from "format.js";
import { ask, showProblem } from "live/server.js";

export const SECTIONS = { records, recommend, bounds };

const MOST_OTHERS = 30;
const muted = (...text) => html("p", { class: "muted" }, text);
let edges = "0.1, 0.2, 0.3, 0.4, 0.5, 0.6"; // kept from one selection to the next

async function records(items) {
  const list = html("ul", { class: "lines" });
  const more = html("button", { onclick: () => addRecords() }, "Show more");
  async function addRecords() {
    more.hidden = true;
    const { count, records } = await ask("records", { items, start: list.children.length });
    list.append(...records.map(recordLine));
    more.hidden = list.children.length >= count;
    return count;
  }
  return [muted(`${plural(await addRecords(), "record")}, with their other items.`), list, more];
}

function recordLine({ name, others }) {
  const shown = others.slice(0, MOST_OTHERS);
  if (others.length > MOST_OTHERS) shown.push(`${number(others.length - MOST_OTHERS)} more`);
  return html("li", {}, html("b", {}, name), muted(shown.join(" · ")));
}

async function recommend(items) {
  const line = ({ item, confidence, antecedents, consequents }) => {
    const [given, predicted] = [antecedents, consequents].map((side) => side.join(" + "));
    const reason = `${percent(confidence)} of records with ${given} also have ${predicted}.`;
    return html("li", {}, chips([String(item)]), muted(reason));
  };
  const { suggestions, unknown } = await ask("recommend", { items });
  return [
    unknown.length > 0 && muted("The rules cannot use ", chips(unknown)),
    !suggestions.length && muted("No rule among the findings suggests another item."),
    html("ul", { class: "lines" }, suggestions.map(line)),
  ];
}

async function bounds(items) {
  const answer = html("div", {});
  const edgesBox = html("input", { value: edges });
  const ticks = items.map((_, place) =>
    Object.assign(html("input", { type: "checkbox" }), { checked: place === items.length - 1 }),
  );
  async function refresh() {
    edges = edgesBox.value;
    const consequent = items.filter((_, place) => ticks[place].checked);
    try {
      fill(answer, boundsAnswer(await ask("bounds", { items, consequent, edges })));
    } catch (error) {
      showProblem(answer, error);
    }
  }
  await refresh();
  const choices = ticks.map((tick, place) => html("label", {}, tick, chips([items[place]])));
  return [
    muted("What follows from counting only within bands of similarly common items."),
    html(
      "div",
      { onchange: refresh },
      html("label", {}, "Edges of the bands, as shares of the records", edgesBox),
      items.length > 1 && html("fieldset", {}, html("legend", {}, "Items to predict"), choices),
    ),
    answer,
  ];
}

function boundsAnswer({ caution, count, confidence }) {
  const statement = (title, format, { low, high, status, derivation }) => {
    const span = low === high ? format(low) : `${format(low)} to ${format(high)}`;
    return html(
      "li",
      {},
      html("b", {}, `${title}: ${span}`),
      ` (${status})`,
      muted(derivation.join(" ")),
    );
  };
  return [
    caution && html("p", { class: "caution" }, caution),
    html(
      "ul",
      { class: "lines" },
      statement("Records", number, count),
      confidence && statement("Confidence", (share) => `${(100 * share).toFixed(1)}%`, confidence),
    ),
  ];
}
