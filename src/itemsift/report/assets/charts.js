// Charts of plain figures, for any kind of result.

import { html, svg } from "dom.js";
import { number, times } from "format.js";

/**
 * A bar for each `{label, value, tone}`, on a track as long as the first, or with a line at `mark`.
 * The tone is "observed", "expected" or "doubtful".
 */
export function barChart(bars, format = number, mark = null) {
  const longest = Math.max(mark ?? 0, ...bars.map(({ value }) => value)) || 1;
  const bar = ({ label, value, tone }) =>
    html(
      "li",
      { class: tone, style: `--length: ${value / longest}` },
      html("span", {}, label),
      html("b", {}, format(value)),
      html("i", {}),
    );
  const style = mark ? `--track: 1; --mark: ${mark / longest}` : `--track: ${bars[0].value / longest}`;
  return html("ul", { class: mark ? "bars marked" : "bars", style }, bars.map(bar));
}

/** Groups side by side: the lift of each `{name, size, count, expected, lift}`, against 1. */
export function groupChart(groups, chosen) {
  const bar = ({ name, size, count, expected, lift }) => {
    const counts = `${number(count)} of ${number(size)} records, ${number(expected)} by chance`;
    const label = [html("bdi", {}, name), `: ${counts}`];
    return { label, value: lift, tone: name === chosen ? "observed" : "expected" };
  };
  return barChart(groups.map(bar), (lift) => (lift === null ? "none expected" : times(lift)), 1);
}

/** For ratios as `[value, low, high]`, a function that draws one as a row of their forest plot. */
export function forestPlot(ratios) {
  const [least, most] = ratios
    .flat()
    .map(Math.log)
    .filter(Number.isFinite)
    .reduce(([low, high], end) => [Math.min(low, end), Math.max(high, end)], [-0.1, 0.1]);
  const share = (ratio) => Math.max(0, Math.min((Math.log(ratio) - least) / (most - least), 1));
  const place = (ratio) => `${3 + 94 * share(ratio)}%`;
  return ([value, low, high]) =>
    svg(
      "svg",
      { class: "forest", "aria-hidden": "true" },
      svg("line", { x1: place(1), x2: place(1), y1: 0, y2: "100%" }),
      svg("text", { x: place(1), y: 7, dx: 3 }, "1"),
      ![value, low, high].some(isNaN) && [
        svg("line", { class: "interval", x1: place(low), x2: place(high), y1: "50%", y2: "50%" }),
        svg("circle", { cx: place(value), cy: "50%", r: 3.5 }),
      ],
    );
}
