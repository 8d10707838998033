// The result of `compare`: its words, its columns, and the panel for one pair.

import { groupChart } from "charts.js";
import { html } from "dom.js";
import { P_COLUMN, muted, plural, section, times } from "format.js";

export const TITLE = "What differs between groups";
export const NOUN = "difference";

const strength = (lift) => (lift === null ? "none expected" : times(lift));

export const COLUMNS = [
  {
    by: "group",
    title: "Where",
    hint: "group",
    format: (group, { direction }) => [`${direction} in `, html("bdi", {}, group)],
    ascending: true,
  },
  { by: "lift", title: "There", hint: "lift", format: strength },
  { by: "restLift", title: "Elsewhere", hint: "lift", format: strength, minor: true },
  P_COLUMN,
];

export const figure = (entry) => strength(entry.lift);

export const lede = ({ lists: [{ total }], nRecords, by, groups }) => [
  html("b", {}, total ? plural(total, NOUN) : "No differences"),
  ` in ${plural(nRecords, "record")}, compared by ${by} (${plural(groups.length, "group")}).`,
  total > 0 && " Each is two items that go together more in one group than in others, or less.",
];

export const help = () => [
  "A record is one basket, person or row. An item is something it can hold, such as a product " +
    "or an answer.",
  "Strength, or lift, is how many times as often two items occur together as chance would give " +
    "in that group. At 1× they have no link.",
  "An item that is merely more common in one group is no difference.",
];

export function detail({ group, direction, lift, restLift, detail }, { groups, allowance }) {
  const figures = groups.map(([name, size], place) => {
    const [count, expected, lift] = detail[place];
    return { name, size, count, expected, lift };
  });
  return [
    html("p", { class: "verdict self-sufficient" }, `The link is ${direction} in `, group),
    html(
      "p",
      { class: "headline" },
      ["There they are together ", html("b", {}, strength(lift)), " as often as chance gives"],
      [", and elsewhere ", html("b", {}, strength(restLift)), "."],
    ),
    section("Strength in each group", muted("The upright line is 1×: no link."), groupChart(figures, group)),
    allowance && muted(`Chance is worked out within each group, ${allowance}.`),
  ];
}
