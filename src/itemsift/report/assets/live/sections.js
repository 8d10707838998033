// The further questions about the selected items. Each asks the server and builds its answer.

import { fill, html, isOff, turnOff } from "dom.js";
import { caution, chips, muted, number, plural, ruleLine } from "format.js";
import { address, ask, showProblem, showWhenReady } from "live/server.js";

export const SECTIONS = { records, recommend, bounds };

const MOST_OTHERS = 30;
let edges = ""; // kept from one selection to the next

async function records(items) {
  const [list, problem] = [html("ul", { class: "lines" }), html("div", {})];
  const onclick = () => isOff(more) || addRecords().catch((error) => showProblem(problem, error));
  const more = html("button", { onclick });
  async function addRecords() {
    turnOff(more, true);
    const { count, records } = await ask("records", { items, start: list.children.length });
    list.append(...records.map(recordLine));
    const left = count - list.children.length;
    fill(more, left ? `Show more (${number(left)} left)` : "That is all");
    turnOff(more, !left);
    return count;
  }
  const count = await addRecords();
  const query = new URLSearchParams(items.map((item) => ["item", item]));
  const file = html("a", { href: address(`records.csv?${query}`), download: "" }, "Download all");
  const summary = muted(`${plural(count, "record")}, with their other items. `, count > 0 && file);
  return [summary, list, !isOff(more) && more, problem];
}

function recordLine({ name, others }) {
  const shown = others.slice(0, MOST_OTHERS);
  if (others.length > MOST_OTHERS) shown.push(`${number(others.length - MOST_OTHERS)} more`);
  return html("li", {}, html("b", {}, name), muted(shown.join(" · ")));
}

async function recommend(items) {
  const line = (rule) => html("li", {}, html("b", {}, rule.item), html("ul", {}, ruleLine(rule)));
  const { suggestions, unknown } = await ask("recommend", { items });
  return [
    unknown.length > 0 && muted("The rules cannot use ", chips(unknown)),
    !suggestions.length && muted("No rule among the findings suggests another item."),
    html("ul", { class: "lines" }, suggestions.map(line)),
  ];
}

async function bounds(items) {
  const answer = html("div", {});
  const edgesBox = html("input", { value: edges, placeholder: "chosen to suit these items" });
  const ticks = items.map((_, place) =>
    Object.assign(html("input", { type: "checkbox" }), { checked: place === items.length - 1 }),
  );
  function refresh() {
    edges = edgesBox.value;
    const consequent = items.filter((_, place) => ticks[place].checked);
    const asked = ask("bounds", { items, consequent, edges });
    showWhenReady(answer, asked.then(boundsAnswer), "Counting within the bands");
  }
  refresh();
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

function boundsAnswer({ edges, partial, count, confidence }) {
  const statement = (title, format, { low, high, status, derivation }) => {
    const span = low === high ? format(low) : `${format(low)} to ${format(high)}`;
    return html(
      "li",
      {},
      html("b", {}, `${title}: ${span}`),
      status === "verified" ? " (counted)" : " (inferred)",
      muted(derivation.join(" ")),
    );
  };
  const saysNothing = confidence?.low === 0 && confidence.high === 1;
  return [
    partial && caution(partial),
    html(
      "ul",
      { class: "lines" },
      statement("Records", number, count),
      confidence && statement("Confidence", (share) => `${(100 * share).toFixed(1)}%`, confidence),
    ),
    muted(
      `Edges used: ${edges.join(", ")}.`,
      saysNothing && " They settle nothing about this rule. Try fewer edges, or a lower first one.",
    ),
  ];
}
