// Changing the search and running it again, with progress and a way to cancel.

import { $, fill, html } from "dom.js";
import { Picker } from "live/picker.js";
import { ask, showProblem } from "live/server.js";
import { showResult, state, watch } from "state.js";

const POLL_EVERY = 200; // milliseconds
const form = $("#settings");
const picker = (name, label, placeholder, kind) =>
  new Picker($(`#${name}`), { label, placeholder, kind });
const pickers = {
  given: picker("given", "Compare within the same", "size or column", "given"),
  including: picker("including", "Must hold one of", "any item", "constraints"),
  excluding: picker("excluding", "Leave out", "nothing", "constraints"),
};

$("header").append($("#downloads"));

watch(["result"], () => {
  const { settings } = state.result;
  if (!["leverage", "lift"].includes(settings.measure) && form.measure.length === 2) {
    form.measure.append(html("option", {}, settings.measure));
  }
  for (const name of ["k", "measure", "max_size"]) form[name].value = settings[name] ?? "";
  for (const [name, picker] of Object.entries(pickers)) picker.names = settings[name];
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  showProblem($("#settings .problem"), null);
  setSearching(true);
  const polling = setInterval(() => ask("progress").then(showProgress, () => {}), POLL_EVERY);
  try {
    showResult(await ask("search", { settings: await chosenSettings() }));
  } catch (error) {
    showProblem($("#settings .problem"), error);
  }
  clearInterval(polling);
  setSearching(false);
});

$("#cancel").addEventListener("click", () => ask("cancel").catch(() => {}));

async function chosenSettings() {
  const settings = { measure: form.measure.value };
  for (const name of ["k", "max_size"]) {
    const { value, validity } = form[name];
    if (validity.badInput) throw new Error(`${form[name].labels[0].innerText} needs a number.`);
    settings[name] = value === "" ? null : Number(value);
  }
  for (const [name, picker] of Object.entries(pickers)) {
    await picker.addTyped();
    settings[name] = picker.names;
  }
  return settings;
}

/** The focus follows from one button to the other, so the keyboard never loses its place. */
function setSearching(searching) {
  const hadFocus = form.contains(document.activeElement);
  $("#mine").disabled = searching;
  $("#progress").hidden = !searching;
  $(".views").ariaBusy = searching;
  showProgress({});
  if (hadFocus) $(searching ? "#cancel" : "#mine").focus();
}

function showProgress({ size, finished, share = finished ? 1 : 0 }) {
  $("#progress progress").value = share;
  const stage = finished ? "Preparing the page" : "Starting";
  fill($("#progress span"), size ? `Trying sets of ${size} items` : stage);
}
