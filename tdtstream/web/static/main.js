// Shows the view that the address names, and keeps it current.

import * as api from "./api.js";
import { update } from "./dom.js";
import { drawFrame, notePulse, watchSearch } from "./frame.js";
import { watchKeys } from "./keys.js";
import { signInPrompt } from "./parts/access.js";
import { empty } from "./parts/pieces.js";
import { route, state } from "./state.js";
import * as dryRun from "./views/dry-run.js";
import * as hierarchy from "./views/hierarchy.js";
import * as now from "./views/now.js";
import * as reference from "./views/reference.js";
import * as timeline from "./views/timeline.js";
import * as topic from "./views/topic.js";
import * as topics from "./views/topics.js";

const VIEWS = new Map(
  Object.entries({ "": now, timeline, hierarchy, topics, try: dryRun, api: reference }),
);
const RETRY_MS = 2000;
/** How long the list of streams and tags is reused, for each stream in it. */
const FILTERS_MS = 10;
/** Faster than this, a page that kept up would change too quickly to read. */
const BUSY = { articlesPerSecond: 20, refreshMs: 4500 };

const main = document.getElementById("view");
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const shown = { request: 0, loading: false, address: null, events: null, at: 0, filtersAt: 0 };

/** A view has `load(route)`, `title(data)` and `draw(data, route)`. */
async function show() {
  const [request, here, address] = [++shown.request, route(), location.hash];
  const view = here.name === "topics" && here.id ? topic : VIEWS.get(here.name);
  Object.assign(shown, { loading: true, events: state.status?.events, at: Date.now() });
  let [title, content] = ["", null];
  try {
    if (!view) throw new api.ApiError(404, "there is no such page");
    const [data] = await Promise.all([view.load(here), loadFilters()]);
    if (request !== shown.request) return;
    [title, content] = [view.title(data), view.draw(data, here)];
  } catch (error) {
    if (!(error instanceof api.ApiError)) throw error;
    if (request !== shown.request) return;
    shown.events = null;
    // Without a connection, the last picture under the banner is worth more than an error.
    if (error.status === 0 && address === shown.address) return;
    content = error.status === 401 ? signInPrompt() : empty("Nothing to show", error.message);
  } finally {
    if (request === shown.request) shown.loading = false;
  }
  if (address !== shown.address) {
    const hadFocus = main.contains(document.activeElement);
    main.replaceChildren();
    scrollTo(0, 0);
    if (hadFocus) main.focus({ preventScroll: true });
  }
  shown.address = address;
  document.title = title ? `${title} · tdtstream` : "tdtstream";
  update(main, content);
  drawFrame();
}

async function loadFilters() {
  if (Date.now() - shown.filtersAt < FILTERS_MS * state.filters.streams.length) return;
  state.filters = await api.get("filters");
  shown.filtersAt = Date.now();
}

function isDue({ events, articles_per_second: rate }) {
  const reading = state.paused || !getSelection().isCollapsed || document.querySelector("dialog");
  const tooSoon = rate > BUSY.articlesPerSecond && Date.now() - shown.at < BUSY.refreshMs;
  return events !== shown.events && !shown.loading && !reading && !tooSoon;
}

async function listen() {
  for (;;) {
    try {
      for await (const status of api.pulse()) {
        const changed = state.connection !== "live" || status.can_edit !== state.status.can_edit;
        Object.assign(state, { connection: "live", status });
        notePulse(status);
        drawFrame();
        if (changed || isDue(status)) show();
        // Browsers allow a server only six connections, so a hidden tab gives its own up.
        if (document.hidden) break;
      }
      if (!document.hidden) throw new api.ApiError(0, "the server stopped");
      await new Promise((wake) =>
        document.addEventListener("visibilitychange", wake, { once: true }),
      );
    } catch (error) {
      const connection = error.status === 401 ? "locked" : "lost";
      const changed = connection !== state.connection;
      state.connection = connection;
      drawFrame();
      if (changed) show();
      await sleep(RETRY_MS);
    }
  }
}

addEventListener("hashchange", () => {
  drawFrame();
  show();
});
addEventListener("refresh", show);
watchSearch();
watchKeys();
drawFrame();
listen();
