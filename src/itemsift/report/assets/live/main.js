// Starts the explorer: the report, and the controls that need the server.

import "live/searching.js";
import "live/questions.js";
import "live/downloads.js";
import "live/tabs.js";
import "main.js";
