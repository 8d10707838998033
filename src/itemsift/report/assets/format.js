// Numbers and items as the page shows them.

import { html } from "dom.js";

const rounded = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const twoFigures = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
const oneDecimal = new Intl.NumberFormat("en", {
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
});

export const number = (value) => (Math.abs(value) < 10 ? twoFigures : rounded).format(value);

export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share) => `${share > 0.99 && share < 1 ? ">99" : number(100 * share)}%`;

export function times(ratio) {
  if (ratio < 1.1) return `${ratio.toFixed(2)}×`;
  return `${(ratio < 100 ? oneDecimal : rounded).format(ratio)}×`;
}

export const chips = (items) =>
  html(
    "span",
    { class: "chips" },
    items.map((item) => [html("bdi", { class: "chip" }, item), " "]),
  );

/** The items at the bits of a mask, and the others. */
export const parts = (items, mask) =>
  [1, 0].map((bit) => items.filter((_, position) => ((mask >> position) & 1) === bit));
