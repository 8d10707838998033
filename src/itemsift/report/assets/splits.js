// Bars of the observed count, and of the count expected for each way to split an itemset.

import { html } from "dom.js";
import { number, parts } from "format.js";

export function splitChart(items, observed, splits) {
  const longest = Math.max(observed, ...splits.map(([, expected]) => expected)) || 1;
  const bar = (kind, label, value) =>
    html(
      "li",
      { class: kind, style: `--length: ${value / longest}` },
      html("span", {}, label),
      html("b", {}, number(value)),
      html("i", {}),
    );
  const expectedBar = ([mask, expected, beaten]) => {
    const doubt = expected < observed ? " (the gap could be chance)" : " (no fewer than observed)";
    const label = [splitLabel(items, mask), !beaten && html("em", {}, doubt)];
    return bar(beaten ? "expected" : "expected unbeaten", label, expected);
  };
  return html(
    "ul",
    { class: "bars", style: `--observed: ${observed / longest}` },
    bar("observed", "Observed", observed),
    splits.map(expectedBar),
  );
}

function splitLabel(items, mask) {
  const [few, many] = parts(items, mask)
    .sort((a, b) => a.length - b.length)
    .map((part) => html("bdi", {}, part.join(" + ")));
  return ["If ", few, " had no link to ", many];
}
