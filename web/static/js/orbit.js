// What every page does. Each module listens on the document, so it also serves content that arrives later.
import "./controls.js";
import "./filters.js";
import "./forms.js";
import "./keys.js";
import "./live.js";
import "./new-task.js";
import "./settling.js";
