// Charts of plain figures, for the panel of any kind of result.

import { html } from "dom.js";
import { number } from "format.js";

/**
 * A bar for each `{label, value, tone}`, on a track as long as the first.
 * The tone is "observed", "expected" or "doubtful".
 */
export function barChart(bars, format = number) {
  const longest = Math.max(...bars.map(({ value }) => value)) || 1;
  const bar = ({ label, value, tone }) =>
    html(
      "li",
      { class: tone, style: `--length: ${value / longest}` },
      html("span", {}, label),
      html("b", {}, format(value)),
      html("i", {}),
    );
  return html("ul", { class: "bars", style: `--track: ${bars[0].value / longest}` }, bars.map(bar));
}
