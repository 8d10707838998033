// What was read, how it was searched, and whether the search finished.

import { $, fill, html } from "dom.js";
import { plural } from "format.js";
import { state, watch } from "state.js";

watch(["result"], () => {
  const { nFindings, nRecords, nItems, read, method, notes, cautions } = state.result;
  fill(
    $("#lede"),
    html("b", {}, nFindings ? plural(nFindings, "finding") : "No findings"),
    ` in ${plural(nRecords, "record")} with ${plural(nItems, "different item")}.`,
    nFindings > 0 && " Each is a set of items that occur together more often than chance explains.",
  );
  fill(
    $("#cautions"),
    cautions.map((text) => html("p", { class: "caution" }, text)),
  );
  fill(
    $("#account"),
    [read, method, ...notes].filter(Boolean).map((text) => html("p", {}, text)),
  );
});
