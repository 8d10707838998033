// Searching again. The search belongs to the server, so a page can join one that is under way.

import { $, fill, isOff, turnOff } from "dom.js";
import { ask, showProblem } from "live/server.js";
import { buildForm, readForm, writeForm } from "live/settings.js";
import { showResult, state, watch } from "state.js";

const POLL_EVERY = 150; // milliseconds
const [button, problem] = [$("#mine"), $("#settings > .problem")];
let followed = null; // the number of the search, which will be that of its result

watch(["result"], () => {
  const { form, settings, running, prompt } = state.result;
  fill(button, prompt ? "Search" : "Search again");
  if (!$("#fields").children.length) buildForm(form);
  writeForm(settings);
  if (running) whileBusy(() => follow(running));
});

watch(["result", "newest"], showNewer);
addEventListener("focus", () => ask("newest").catch(() => {}));
$("#newer button").addEventListener("click", () => whileBusy(() => show(state.newest)));
$("#cancel").addEventListener("click", () => ask("cancel", { search: followed }).catch(() => {}));

$("#settings").addEventListener("submit", (event) => {
  event.preventDefault();
  whileBusy(async () => {
    const { search, refusal } = await ask("search", { settings: await readForm() });
    if (!refusal) return follow(search);
    showProblem(problem, new Error(refusal));
    await waitFor(search);
    showProblem(problem, null);
  });
});

/** The focus stays on the button, where a second Enter does nothing. */
async function whileBusy(work) {
  if (isOff(button)) return;
  turnOff(button, true);
  showProblem(problem, null);
  await work().catch((error) => showProblem(problem, error));
  if (document.activeElement.matches("#cancel, #newer button")) button.focus();
  $("#progress").hidden = true;
  $(".views").ariaBusy = false;
  turnOff(button, false);
  showNewer();
}

async function follow(search) {
  writeForm(search.settings);
  $(".views").ariaBusy = true;
  await waitFor(search);
  await show(search.id);
}

async function waitFor({ id }) {
  followed = id;
  for (let progress = {}; !progress.done; progress = await ask("progress", { search: id })) {
    showProgress(progress);
    await new Promise((resume) => setTimeout(resume, POLL_EVERY));
  }
}

async function show(id) {
  showResult(await ask("result", { id }));
}

function showProgress({ size, share = 0, stopping }) {
  $("#progress").hidden = false;
  $("#progress progress").value = share;
  const stage = size ? `Trying sets of ${size} items` : "Starting";
  fill($("#progress span"), stopping ? "Stopping" : stage);
}

function showNewer() {
  $("#newer").hidden = isOff(button) || !(state.newest > state.result.id);
}
