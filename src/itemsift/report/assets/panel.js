// The panel: the selected entry, below the rows of any item that was chosen on the map.
// It stands beside a wide page, and rises over the foot of a narrow one.

import { $, fill, html } from "dom.js";
import { caution, chips, muted, plural, working } from "format.js";
import { NOUN, detail, figure } from "kind.js";
import { state, update, watch } from "state.js";

const MOST_LISTED = 100;
const panel = $("#panel");
let listed = []; // the entries with the chosen item
let opener = null; // what had the focus when the panel rose

$("#lower").addEventListener("click", () => update({ raised: false }));

watch(["raised"], () => {
  const hadFocus = panel.contains(document.activeElement);
  if (state.raised && !hadFocus) opener = document.activeElement;
  document.body.classList.toggle("raised", state.raised);
  if (!state.raised && hadFocus) opener?.focus({ preventScroll: true });
});

watch(["chosen"], () => {
  const { chosen, rows } = state;
  const line = (entry) => {
    const others = chips(entry.items.filter((item) => item !== chosen));
    const onclick = () => update({ selected: entry });
    return html("li", {}, html("button", { onclick }, others, html("b", {}, figure(entry))));
  };
  fill(
    $("#chosen"),
    chosen !== null && [
      html("h3", {}, `${plural(rows.length, NOUN)} with `, html("bdi", {}, chosen)),
      html("ul", {}, (listed = rows.slice(0, MOST_LISTED)).map(line)),
      rows.length > MOST_LISTED && muted("The table has the rest."),
    ],
  );
});

watch(["selected", "chosen"], () => {
  panel.scrollTop = 0;
  panel.querySelectorAll("#chosen button").forEach((button, place) => {
    button.ariaCurrent = listed[place] === state.selected;
  });
});

watch(["selected", "explained"], () => fill($("#detail"), contents(state.selected)));

function contents(entry) {
  if (!entry) return muted("Nothing is selected.");
  const heading = html("h2", {}, chips(entry.items));
  if (entry.detail) return [heading, detail(entry, state.result)];
  if (entry.problem) return [heading, caution(entry.problem)];
  return [heading, working("Counting")];
}
