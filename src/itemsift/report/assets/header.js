// What the result is about, how it was made, and whether the search finished.

import { $, fill, html } from "dom.js";
import { caution } from "format.js";
import { TITLE, help, lede } from "kind.js";
import { state, watch } from "state.js";

const paragraph = (text) => html("p", {}, text);

watch(["result"], () => {
  const { result } = state;
  document.title = [TITLE, result.source, "itemsift"].filter(Boolean).join(" · ");
  fill($("h1"), TITLE, result.source && [" in ", html("bdi", {}, result.source)]);
  fill($("#made"), result.made);
  fill($("#lede"), result.prompt ?? lede(result));
  $(".views").hidden = $("#folds").hidden = "prompt" in result;
  fill($("#cautions"), result.cautions.map(caution));
  fill(
    $("#facts"),
    result.facts.map(([label, text]) => html("p", {}, html("b", {}, label), " ", text)),
  );
  fill($("#help"), help(result).map(paragraph));
  fill($("#account"), result.account.map(paragraph));
});
