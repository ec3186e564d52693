// Every alert, with the article that set it off.

import * as api from "../api.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { pager } from "../parts/controls.js";
import { alertRow, nothing, section } from "../parts/pieces.js";
import { filters } from "../state.js";

export const load = ({ query: { cursor } }) => api.get("alerts", { ...filters(), cursor });
export const title = () => "Alerts";

export const draw = ({ alerts, count, next }) =>
  section(
    "Alerts",
    [h("span.total", null, number(count)), pager(next, "above")],
    alerts.length
      ? h("ul.briefs", null, alerts.map(alertRow))
      : nothing("No alerts", "One is raised when a story breaks much faster than is usual."),
    pager(next, "below"),
  );
