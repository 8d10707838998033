// The selected itemset: its verdict in plain words, the evidence, and its rules.

import { $, fill, html } from "dom.js";
import { chips, number, percent, plural, times } from "format.js";
import { splitChart } from "splits.js";
import { lookUp, select, state, watch } from "state.js";

const VERDICTS = {
  "self-sufficient": "These really go together",
  "not-productive": "No clear sign that these go together",
  redundant: "One of these adds nothing",
  "not-independently-productive": "A larger finding explains this",
  "outside-top-k": "Real, but not on the list",
};

watch(["selected"], () => fill($("#detail"), state.selected ? detail(state.selected) : NOTHING));

const NOTHING = html("p", { class: "muted" }, "No itemset is selected.");

function detail(entry) {
  const items = html("h2", {}, chips(entry.items));
  if (entry.items.length < 2) return [items, html("p", { id: "reason" }, entry.reason)];
  return [
    items,
    html("p", { class: `verdict ${entry.verdict}`, role: "status" }, VERDICTS[entry.verdict]),
    headline(entry),
    section("Observed against expected", evidence(entry)),
    entry.supersets.length > 0 && section("Part of larger findings", supersets(entry)),
    entry.apart && section("In the records without those extra items", apart(entry)),
    entry.rules.length > 0 && section("Rules", rules(entry)),
    section("The reason in full", html("p", { id: "reason", class: "muted" }, entry.reason)),
  ];
}

export const section = (title, ...children) => html("section", {}, html("h3", {}, title), children);

function headline({ count, expected, lift }) {
  return html(
    "p",
    { class: "headline" },
    "Together in ",
    html("b", {}, plural(count, "record")),
    ` (${percent(count / state.result.nRecords)} of all). Chance would give about ${number(expected)}`,
    lift > 1 ? [", so this is ", html("b", {}, times(lift)), " as many."] : ".",
  );
}

function evidence({ items, count, splits }) {
  const nSplits = 2 ** (items.length - 1) - 1;
  const shown = splits.length < nSplits ? ` These are the closest ${splits.length}.` : "";
  const ways = `There are ${number(nSplits)} ways to split this set in two. Each is tested.${shown}`;
  return [nSplits > 1 && html("p", { class: "muted" }, ways), splitChart(items, count, splits)];
}

const apart = ({ items, apart }) => splitChart(items, apart.count, [apart.split]);

function supersets({ items, supersets }) {
  const button = (superset) => {
    const onclick = () => {
      select(lookUp(superset) ?? state.selected);
      $("#panel").focus();
    };
    const extra = superset.filter((item) => !items.includes(item));
    return html("button", { class: "addition", onclick }, `+ ${extra.join(" + ")}`);
  };
  return html("div", { class: "toolbar" }, supersets.map(button));
}

function rules({ items, rules }) {
  const line = ([consequent, confidence, byChance]) => {
    const antecedent = items.filter((item) => item !== consequent);
    return html(
      "li",
      {},
      [html("b", {}, percent(confidence)), " of records with ", chips(antecedent)],
      ["also have ", chips([consequent])],
      html("span", { class: "muted" }, `(${percent(byChance)} by chance)`),
    );
  };
  return html("ul", { id: "rules", class: "lines" }, rules.map(line));
}
