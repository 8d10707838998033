// Starts the report. Each view registers itself when it is imported.

import { $ } from "dom.js";
import { showResult } from "state.js";
import "header.js";
import "filters.js";
import "table.js";
import "panel.js";
import "network.js";

showResult(JSON.parse($("#result").textContent));
