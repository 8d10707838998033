// The result of `drivers`: its words, its columns with a forest plot, and the panel for one rule.

import { barChart } from "charts.js";
import { html, svg } from "dom.js";
import { chips, muted, number, percent, plural, section } from "format.js";
import { state } from "state.js";

export const TITLE = "What drives the outcome";
export const NOUN = "driver";

const WIDTH = 150;
const threeFigures = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const amount = (value) => (Number.isNaN(+value) ? "unknown" : threeFigures.format(+value));
const interval = ([value, low, high]) => `${amount(value)} (${amount(low)} to ${amount(high)})`;
const scales = new WeakMap();

/** By list, the place of an odds ratio on a logarithmic axis that holds every interval and 1. */
function scaleOf(list) {
  if (!scales.has(list)) {
    const ends = list.entries.flatMap(({ detail }) => detail.odds_ratio.map(Math.log));
    const [least, most] = ends
      .filter(Number.isFinite)
      .reduce(([low, high], end) => [Math.min(low, end), Math.max(high, end)], [-0.1, 0.1]);
    const share = (value) => Math.max(0, Math.min((Math.log(value) - least) / (most - least), 1));
    scales.set(list, (value) => 5 + (WIDTH - 10) * share(value));
  }
  return scales.get(list);
}

function forest(_, { detail: { odds_ratio: odds } }) {
  const place = scaleOf(state.list);
  const [value, low, high] = odds.map(place);
  const line = (x1, y1, x2, y2, more) => svg("line", { x1, y1, x2, y2, ...more });
  const size = { width: WIDTH, height: 16, stroke: "currentColor", fill: "currentColor" };
  const picture = svg(
    "svg",
    { class: "forest", "aria-hidden": "true", ...size },
    line(place(1), 0, place(1), 16, { opacity: 0.4 }),
    !Number.isNaN(value + low + high) && [
      line(low, 8, high, 8, { "stroke-width": 1.5 }),
      svg("rect", { x: value - 2.5, y: 5.5, width: 5, height: 5 }),
    ],
  );
  return [picture, html("small", {}, interval(odds))];
}

export const COLUMNS = [
  { by: "coverage", title: "Covers", hint: "records", format: number, minor: true },
  { by: "rate", title: "Rate", hint: "of the target", format: percent },
  { by: "odds", title: "Odds ratio", hint: "95% interval; the line is 1", format: forest },
  {
    by: "log10P",
    title: "p-value",
    hint: "low is surer",
    format: (_, entry) => entry.p,
    ascending: true,
    minor: true,
  },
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
  "The odds ratio compares those records with the others: 1 is no difference.",
  "A rule counts only if each of its conditions adds something to the others.",
  ...(lists.length > 1 ? ["A rule is rejected when a better one accounts for it."] : []),
  "A driver goes with the target. That does not show that it causes it.",
];

function verdict({ reason, confirmed }) {
  if (reason) return ["not-independently-productive", "A better rule accounts for this"];
  if (confirmed === false) return ["not-productive", "This did not hold on the held-out records"];
  return ["self-sufficient", "This raises the rate"];
}

export function detail({ coverage, count, rate, baseRate, p, detail }, { target, allowance }) {
  const [tone, words] = verdict(detail);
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
