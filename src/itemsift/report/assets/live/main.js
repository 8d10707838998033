// Starts the explorer: the report, and the controls that need the server.

import "live/settings.js";
import "live/questions.js";
import "main.js";
