// Asking the server. Addresses are relative, so each carries the token in the page's own.

import { fill } from "dom.js";
import { caution, working } from "format.js";
import { state, update } from "state.js";

/** Every address names the result that the page shows. */
export const address = (name) => `results/${state.result.id}/${name}`;

export async function ask(name, details = {}) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(details),
  };
  const response = await fetch(address(name), request).catch(() => {
    throw new Error("The explorer has been closed. Start it again from the terminal.");
  });
  if (!response.ok) throw new Error("The explorer could not answer. Its terminal says why.");
  const { answer, problem, newest } = await response.json();
  update({ newest: Math.max(newest, state.newest ?? 0) });
  if (problem) throw new Error(problem);
  return answer;
}

export const showProblem = (place, error) => fill(place, error && caution(error.message));

/** Show that work is under way, and then its outcome, unless the place has moved on by then. */
export async function showWhenReady(place, promise, doing = "Counting") {
  const sign = working(doing);
  fill(place, sign);
  const content = await promise.catch((error) => caution(error.message));
  if (sign.parentNode === place) fill(place, content);
}
