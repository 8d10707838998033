// Links to the files of the result that the page shows.

import { $, fill, html } from "dom.js";
import { address } from "live/server.js";
import { state, watch } from "state.js";

const links = html("nav", { id: "downloads", "aria-label": "Downloads" });
$("#folds").append(links);

watch(["result"], () => {
  const link = ([label, file]) => html("a", { href: address(file), download: "" }, label);
  fill(links, html("span", { class: "muted" }, "Download"), state.result.downloads.map(link));
});
