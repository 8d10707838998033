// The result of `mine`: its words, its columns, and the panel for one itemset.
// A page knows its kind of result only as "kind.js", so every kind exports these names.

import { barChart } from "charts.js";
import { html } from "dom.js";
import { P_COLUMN, muted, number, percent, plural, prose, ruleLine, section, times } from "format.js";
import { jumpTo } from "navigation.js";

export const TITLE = "What goes together";
export const NOUN = "finding";

/** After the rank and the items. A narrow table drops the minor ones. */
export const COLUMNS = [
  { by: "count", title: "Together", hint: "records", format: number },
  { by: "expected", title: "By chance", hint: "records", format: number, minor: true },
  { by: "extra", title: "Extra", hint: "records", format: (n) => `+${number(n)}`, minor: true },
  { by: "extraRevenue", title: "Extra", hint: "revenue", format: number, optional: true },
  { by: "lift", title: "Strength", hint: "lift", format: times },
  P_COLUMN,
];

/** The one figure that a short list has room for. */
export const figure = (entry) => times(entry.lift);

export const lede = ({ lists: [{ total }], nRecords, nItems }) => [
  html("b", {}, total ? plural(total, NOUN) : "No findings"),
  ` in ${plural(nRecords, "record")} with ${plural(nItems, "different item")}.`,
  total > 0 && " Each is a set of items that occur together more often than chance explains.",
];

export const help = ({ lists }) => [
  "A record is one basket, person or row. An item is something it can hold, such as a product " +
    "or an answer.",
  "Popular items often meet by luck. So a set of items is a finding only if it is in more " +
    "records than chance would give, however the set is split in two.",
  lists.length > 1
    ? "A set is rejected when it looks strong only because it is part of a larger finding."
    : "A set is listed here even if it looks strong only because it is part of a larger finding.",
  "Going together does not show that one thing causes another.",
];

const VERDICTS = {
  "self-sufficient": "These really go together",
  "not-productive": "No clear sign that these go together",
  redundant: "One of these adds nothing",
  "not-independently-productive": "A larger finding explains this",
  "outside-top-k": "These go together, but are not on the list",
  unfiltered: "These go together, as part of a larger finding",
  "by-definition": "One of these implies another by definition",
};

export function detail(entry, result) {
  const { items, count, detail } = entry;
  const reason = html("p", { id: "reason", class: "muted" }, prose(detail.reason));
  if (items.length < 2) return reason;
  const verdict = html("p", { class: `verdict ${detail.verdict}` }, VERDICTS[detail.verdict]);
  if (detail.verdict === "by-definition") {
    return [verdict, html("p", { class: "headline" }, together(count, result)), reason];
  }
  const { supersets, apart, rules } = detail;
  return [
    verdict,
    headline(entry, result),
    "revenue" in entry && money(entry),
    section("Observed against expected", evidence(entry)),
    supersets.length > 0 && section("Part of larger findings", larger(entry)),
    apart && section("In the records without those extra items", splitChart(entry, apart)),
    rules.length > 0 && section("Rules", ruleLines(entry)),
    section("The reason in full", reason),
  ];
}

const together = (count, { nRecords }) => [
  ["Together in ", html("b", {}, plural(count, "record"))],
  ` (${percent(count / nRecords)} of all).`,
];

function headline({ count, expected, lift, detail: { cause, nKnown, known } }, result) {
  return [
    html(
      "p",
      { class: "headline" },
      together(count, result),
      ` Chance would give about ${number(expected)}`,
      result.allowance && `, ${result.allowance}`,
      lift > 1 ? [", so this is ", html("b", {}, times(lift)), " as many."] : ".",
      cause && ` It looks like more without allowing for ${cause}.`,
    ),
    known.length > 0 &&
      muted(`Only the ${plural(nKnown, "record")} with a known ${known.join(" and ")} count here.`),
  ];
}

const money = ({ revenue, extraRevenue }) =>
  muted(
    `In those records these items took ${number(revenue)}, ` +
      `which is ${number(extraRevenue)} more than chance would give.`,
  );

function evidence(entry) {
  const { items, count, expected, detail } = entry;
  const [nSplits, nShown] = [2 ** (items.length - 1) - 1, detail.splits.length];
  const [, leastSure] = detail.splits[0];
  const sentences = [
    `There are ${number(nSplits)} ways to split this set in two, and each is tested.`,
    nShown < nSplits && ` These are the ${nShown} that are least sure.`,
    number(leastSure) !== number(expected) &&
      ` The strength is measured against the one that expects most, ${number(expected)}.` +
        ` The p-value is from the one that is least sure, which expects ${number(leastSure)}.`,
  ];
  return [nSplits > 1 && muted(sentences), splitChart(entry, { count, splits: detail.splits })];
}

/** A split is a bit mask of one part, the count that it expects, and whether that was beaten. */
function splitChart({ items }, { count, splits }) {
  const bar = ([mask, value, beaten]) => {
    const [few, many] = [1, 0]
      .map((bit) => items.filter((_, position) => ((mask >> position) & 1) === bit))
      .sort((a, b) => a.length - b.length)
      .map((part) => html("bdi", {}, part.join(" + ")));
    const doubt = value < count ? " (the gap could be chance)" : " (no fewer than observed)";
    const label = ["If ", few, " had no link to ", many, !beaten && html("em", {}, doubt)];
    return { label, value, tone: beaten ? "expected" : "doubtful" };
  };
  return barChart([{ label: "Observed", value: count, tone: "observed" }, ...splits.map(bar)]);
}

function larger({ items, detail }) {
  const button = (superset) => {
    const extra = superset.filter((item) => !items.includes(item));
    const onclick = () => jumpTo(superset);
    return html("button", { class: "addition", onclick }, `+ ${extra.join(" + ")}`);
  };
  return html("div", { class: "toolbar" }, detail.supersets.map(button));
}

function ruleLines({ items, detail: { rules, known } }) {
  const line = ([item, confidence, byChance]) => {
    const antecedents = items.filter((other) => other !== item);
    return ruleLine({ antecedents, item, confidence, byChance, known });
  };
  return html("ul", { id: "rules", class: "lines" }, rules.map(line));
}
