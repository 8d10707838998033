// The result of `drivers`: its words, its columns with a forest plot, and the panel for one rule.

import { barChart, forestPlot } from "charts.js";
import { html } from "dom.js";
import { P_COLUMN, chips, muted, number, percent, plural, section } from "format.js";

export const TITLE = "What drives the outcome";
export const NOUN = "driver";

const threeFigures = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const amount = (value) => (Number.isNaN(+value) ? "unknown" : threeFigures.format(+value));
const interval = ([value, low, high]) => `${amount(value)} (${amount(low)} to ${amount(high)})`;
const plots = new WeakMap(); // by list

function forest(_, { list, detail: { odds_ratio: odds } }) {
  if (!plots.has(list)) plots.set(list, forestPlot(list.entries.map((e) => e.detail.odds_ratio)));
  return [plots.get(list)(odds), html("small", {}, interval(odds))];
}

export const COLUMNS = [
  { by: "coverage", title: "Covers", hint: "records", format: number, minor: true },
  { by: "rate", title: "Rate", hint: "of the target", format: percent },
  { by: "odds", title: "Odds ratio", hint: "95% interval", format: forest },
  P_COLUMN,
];

export const figure = (entry) => percent(entry.rate);

export const lede = ({ lists: [{ total }], nRecords, target }) => [
  html("b", {}, total ? plural(total, NOUN) : "No drivers"),
  [" of ", chips([target]), `in ${plural(nRecords, "record")}.`],
  total > 0 && " Each raises the rate by more than chance explains.",
];

export const help = ({ lists }) => [
  "A rule is a few conditions. It covers the records that meet them all, and its rate is the " +
    "share of those that have the target.",
  "The odds ratio compares those records with the others. The upright line is 1: no difference.",
  "A rule counts only if each of its conditions adds something to the others.",
  ...(lists.length > 1 ? ["A rule is rejected when a better one accounts for it."] : []),
  "A driver goes with the target. That does not show that it causes it.",
];

const VERDICTS = {
  finding: ["self-sufficient", "This raises the rate"],
  unconfirmed: ["not-productive", "This did not hold on the held-out records"],
  "not-significant": ["not-productive", "No clear sign that every condition raises the rate"],
  thresholds: ["not-independently-productive", "A better rule accounts for this"],
  explained: ["not-independently-productive", "A better rule accounts for this"],
  "outside-top-k": ["outside-top-k", "This raises the rate, but is not on the list"],
  "not-searched": ["outside-top-k", "This raises the rate, but was not searched"],
};

export function detail({ coverage, count, rate, baseRate, p, detail }, { target, allowance }) {
  const [tone, words] =
    VERDICTS[detail.verdict ?? (detail.confirmed === false ? "unconfirmed" : "finding")];
  const effect = (name, key) => html("li", {}, `${name} `, html("b", {}, interval(detail[key])));
  const bars = [
    { label: "With these conditions", value: rate, tone: "observed" },
    { label: "Base rate", value: +baseRate, tone: "expected" },
  ];
  return [
    html("p", { class: `verdict ${tone}` }, words),
    html(
      "p",
      { class: "headline" },
      [html("b", {}, number(count)), ` of its ${plural(coverage, "record")} have `],
      chips([target]),
    ),
    detail.reason && html("p", { id: "reason", class: "muted" }, detail.reason),
    rate > 0 && section("Rate against base rate", barChart(bars, percent)),
    section(
      "Effects, with 95% intervals",
      html(
        "ul",
        { class: "lines" },
        effect("Odds ratio", "odds_ratio"),
        effect("Risk ratio", "risk_ratio"),
        effect("Risk difference", "risk_difference"),
      ),
      muted(`p = ${p}${allowance && `, ${allowance}`}.`),
    ),
  ];
}
