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

export const P_COLUMN = {
  by: "log10P",
  title: "p-value",
  hint: "low is surer",
  format: (_, entry) => entry.p,
  ascending: true,
  minor: true,
};

export const chips = (items) =>
  html(
    "span",
    { class: "chips" },
    items.map((item) => [html("bdi", { class: "chip" }, item), " "]),
  );

export const muted = (...children) => html("p", { class: "muted" }, children);

export const caution = (text) => html("p", { class: "caution" }, text);

export const working = (text) => html("p", { class: "working", role: "status" }, text);

export const section = (title, ...children) => html("section", {}, html("h3", {}, title), children);

/** A sentence in which no line ends inside a number such as 1.2e-348. */
export const prose = (text) =>
  text
    .split(/(\d(?:\.\d+)?e-\d+)/)
    .map((part, place) => (place % 2 ? html("span", { class: "number" }, part) : part));

/** `known` are the columns whose blanks leave a record out of the rule's count. */
export function ruleLine({ antecedents, item, confidence, byChance, known }) {
  const unsaid = known.filter((name) => !antecedents.some((one) => one.startsWith(`${name}=`)));
  return html(
    "li",
    {},
    [html("b", {}, percent(confidence)), " of records with ", chips(antecedents)],
    unsaid.length > 0 && `and a known ${unsaid.join(" and ")} `,
    ["also have ", chips([item])],
    html("span", { class: "muted number" }, `(${percent(byChance)} by chance)`),
  );
}
