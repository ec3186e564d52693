// Shows the view that the address names, and keeps it current.

import * as api from "./api.js";
import { update } from "./dom.js";
import { drawFrame, notePulse } from "./frame.js";
import { watchKeys } from "./keys.js";
import { signInPrompt } from "./parts/access.js";
import { checkCommands } from "./parts/commands.js";
import { empty } from "./parts/pieces.js";
import * as places from "./places.js";
import { watchSearch } from "./search.js";
import { isHeld, route, state } from "./state.js";
import * as alerts from "./views/alerts.js";
import * as commands from "./views/commands.js";
import * as digest from "./views/digest.js";
import * as dryRun from "./views/dry-run.js";
import * as now from "./views/now.js";
import * as reference from "./views/reference.js";
import * as storyline from "./views/storyline.js";
import * as storylines from "./views/storylines.js";
import * as timeline from "./views/timeline.js";
import * as topic from "./views/topic.js";
import * as topics from "./views/topics.js";
import * as watches from "./views/watches.js";

const VIEWS = new Map(
  Object.entries({
    "": now,
    timeline,
    storylines,
    // Its address in release 0.1.0, which people may have kept.
    hierarchy: storylines,
    topics,
    digest,
    alerts,
    commands,
    watches,
    try: dryRun,
    api: reference,
  }),
);
/** The views of one item, by the name of the list that it is in. */
const ITEM_VIEWS = new Map(Object.entries({ topics: topic, storylines: storyline }));
const RETRY_MS = 2000;
/** How long the list of streams and tags is reused, for each stream in it. */
const FILTERS_MS = 10;
/** Faster than this, a page that kept up would change too quickly to read. */
const BUSY = { articlesPerSecond: 20, refreshMs: 4500 };

const main = document.getElementById("view");
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const shown = {
  request: 0,
  loading: false,
  /** The page that is drawn: its address, its path, and its entry in the history. */
  address: null,
  path: null,
  entry: null,
  version: null,
  at: 0,
  filtersAt: 0,
};

/** A view has `load(route)`, `title(data)` and `draw(data, route)`. */
async function show() {
  const [request, here, address] = [++shown.request, route(), location.hash];
  const view = (here.id && ITEM_VIEWS.get(here.name)) || VIEWS.get(here.name);
  Object.assign(shown, { loading: true, version: state.status?.version, at: Date.now() });
  let [title, content] = ["", null];
  try {
    if (!view) throw new api.ApiError(404, "there is no such page");
    const [data] = await Promise.all([view.load(here), loadFilters()]);
    if (request !== shown.request) return;
    [title, content] = [view.title(data), view.draw(data, here)];
  } catch (error) {
    if (!(error instanceof api.ApiError)) throw error;
    if (request !== shown.request) return;
    shown.version = null;
    // In an outage, the last picture under the banner is worth more than an error.
    if (error.isOutage && address === shown.address) {
      state.stale = true;
      return drawFrame();
    }
    content = error.status === 401 ? signInPrompt() : empty("Nothing to show", error.message);
  } finally {
    if (request === shown.request) shown.loading = false;
  }
  document.title = title ? `${title} · tdtstream` : "tdtstream";
  if (address === shown.address) update(main, content);
  else turnPage(content, here.path);
  Object.assign(shown, { address, path: here.path, entry: places.entry() });
  state.stale = false;
  drawFrame();
}

/** Draw another address. Within one view the controls stay, and so keep the focus. */
function turnPage(content, path) {
  const hadFocus = main.contains(document.activeElement);
  places.remember(shown.entry);
  if (path !== shown.path) main.replaceChildren();
  update(main, content);
  for (const row of main.querySelectorAll(".arrived")) row.classList.remove("arrived");
  // The focus must not stay at the foot of a list that is now shown from its head.
  const isLost = !main.contains(document.activeElement) || document.activeElement.closest(".below");
  if (hadFocus && isLost) main.focus({ preventScroll: true });
  places.restore(places.entry());
}

async function loadFilters() {
  if (Date.now() - shown.filtersAt < FILTERS_MS * state.filters.streams.length) return;
  state.filters = await api.get("filters");
  shown.filtersAt = Date.now();
}

function isDue({ version, articles_per_second: rate }) {
  const reading = state.paused || isHeld();
  const tooSoon = rate > BUSY.articlesPerSecond && Date.now() - shown.at < BUSY.refreshMs;
  return version !== shown.version && !shown.loading && !reading && !tooSoon;
}

async function listen() {
  for (;;) {
    try {
      for await (const status of api.pulse()) {
        const isNewAccess =
          state.connection === "locked" || status.can_edit !== state.status?.can_edit;
        Object.assign(state, { connection: "live", status });
        notePulse(status);
        drawFrame();
        checkCommands();
        if (isNewAccess || isDue(status)) show();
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
      // A server that has started anew may give the same version as the old one did.
      shown.version = null;
      drawFrame();
      if (changed && (connection === "locked" || shown.address === null)) show();
      await sleep(RETRY_MS);
    }
  }
}

addEventListener("hashchange", () => {
  drawFrame();
  show();
});
addEventListener("refresh", show);
document.addEventListener("selectionchange", drawFrame);
api.onTokenChange(() => location.reload());
watchSearch();
watchKeys();
drawFrame();
listen();
