// Links to the page of each question.

import { $, html } from "dom.js";
import { state, watch } from "state.js";

// Only the result that comes with the page names them.
watch(["result"], () => {
  const link = ([label, href]) =>
    html("a", { href, "aria-current": href === location.pathname && "page" }, label);
  const { tabs } = state.result;
  if (tabs) $("header").before(html("nav", { id: "tabs", "aria-label": "Questions" }, tabs.map(link)));
});
