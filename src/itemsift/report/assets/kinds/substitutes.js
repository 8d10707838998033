// The result of `substitutes`: its words, its columns, and the panel for one pair.

import { barChart } from "charts.js";
import { html } from "dom.js";
import { P_COLUMN, chips, number, percent, plural, section, times } from "format.js";

export const TITLE = "What is seldom together";
export const NOUN = "pair";

export const COLUMNS = [
  { by: "count", title: "Together", hint: "records", format: number },
  { by: "expected", title: "By chance", hint: "records", format: number },
  { by: "deficit", title: "Missing", hint: "records", format: number, minor: true },
  { by: "lift", title: "Ratio", hint: "lift", format: times, ascending: true, minor: true },
  P_COLUMN,
];

export const figure = (entry) => times(entry.lift);

export const lede = ({ lists: [{ total }], nRecords, nItems }) => [
  html("b", {}, total ? plural(total, NOUN) : "No pairs"),
  ` in ${plural(nRecords, "record")} with ${plural(nItems, "different item")}.`,
  total > 0 && " Each is two items that occur together less often than chance explains.",
];

export const help = () => [
  "A record is one basket, person or row. An item is something it can hold, such as a product.",
  "Rare items seldom meet anyway. So a pair is listed only if it is in clearly fewer records " +
    "than chance would give.",
  "One may be bought in place of the other. They may also be sold in different shops or " +
    "seasons, or to different people.",
];

export function detail({ items, count, expected, lift, detail: { counts } }, { allowance }) {
  const alone = (item, place) => html("li", {}, chips([item]), plural(counts[place], "record"));
  return [
    html("p", { class: "verdict self-sufficient" }, "These are seldom together"),
    html(
      "p",
      { class: "headline" },
      ["Together in ", html("b", {}, plural(count, "record")), "."],
      ` Chance would give about ${number(expected)}`,
      allowance && `, ${allowance}`,
      [", so this is ", html("b", {}, percent(1 - lift)), " fewer."],
    ),
    section(
      "Observed against expected",
      barChart([
        { label: "If they had no link", value: expected, tone: "expected" },
        { label: "Observed", value: count, tone: "observed" },
      ]),
    ),
    section("Each by itself", html("ul", { class: "lines" }, items.map(alone))),
  ];
}
