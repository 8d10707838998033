// Asking the server. Addresses are relative, so each carries the token in the page's own.

import { fill, html } from "dom.js";

export async function ask(name, details = {}) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(details),
  };
  const response = await fetch(name, request).catch(() => {
    throw new Error("The explorer has been closed. Start it again with `itemsift explore`.");
  });
  if (!response.ok) throw new Error("The explorer could not answer. Its terminal says why.");
  const { answer, problem } = await response.json();
  if (problem) throw new Error(problem);
  return answer;
}

export const showProblem = (place, error) =>
  fill(place, error && html("p", { class: "caution" }, error.message));
