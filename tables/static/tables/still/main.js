// A table at one moment, for the console.

import { Drawing } from "../drawing/drawing.js";
import { byId, data } from "../page.js";

new Drawing(byId("felt")).show(data.frame);
