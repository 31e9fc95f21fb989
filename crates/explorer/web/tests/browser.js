// All the tests run in one process, so that they share one browser.

import "./views.js";
import "./safety.js";
