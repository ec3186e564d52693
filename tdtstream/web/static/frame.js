// What surrounds every view: tabs, search, filters, and the strip of lag and throughput.

import { h, update } from "./dom.js";
import { count, fullTime, number } from "./format.js";
import { accessButton } from "./parts/access.js";
import { follow, takeDownByName } from "./parts/actions.js";
import { area } from "./parts/charts.js";
import { drawCommands } from "./parts/commands.js";
import { ask } from "./parts/dialog.js";
import { button } from "./parts/pieces.js";
import { filters, go, isHeld, linkTo, linkWith, refresh, route, state } from "./state.js";

export const TABS = [
  ["", "Now"],
  ["timeline", "Timeline"],
  ["storylines", "Storylines"],
  ["topics", "Topics"],
  ["try", "Dry run"],
  ["watches", "Watches"],
  ["digest", "Digest"],
];
const KEYS = [
  ["/", "Search"],
  ["j  k", "Next and previous item"],
  ["Enter", "Open it"],
  ["[  ]", "Earlier and later; ] is also the next page"],
  ["1 … 7", "The views"],
  ["p", "Pause or resume updates"],
  ["t", "Light or dark"],
  ["?", "This list"],
];
const THEME = "tdtstream.theme";
/** Kafka is asked every two seconds, and a busy one may take a few more to answer. */
const STALLED_SECONDS = 8;

const part = (id) => document.getElementById(id);
const rates = Array(60).fill(0);
let heardAt = null;

document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";

export function toggleTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  localStorage.setItem(THEME, dataset.theme);
}

export function togglePause() {
  state.paused = !state.paused;
  drawFrame();
  if (!state.paused) refresh();
}

export function showKeys() {
  const rows = KEYS.map(([keys, meaning]) => [
    h("dt", null, h("kbd", null, keys)),
    h("dd", null, meaning),
  ]);
  ask({ title: "Keyboard", body: h("dl.keys", null, rows) });
}

export function notePulse(status) {
  rates.shift();
  rates.push(status.articles_per_second);
  heardAt = new Date();
}

export function drawFrame() {
  const { name } = route();
  document.body.dataset.connection = state.connection;
  const tab = ([view, label]) =>
    h("a", { href: linkTo(`/${view}`), "aria-current": view === name && "page" }, label);
  update(part("tabs"), TABS.map(tab));
  update(part("tools"), state.connection !== "locked" && tools());
  update(part("banner"), warning());
  update(part("strip"), strip());
  drawCommands();
}

function tools() {
  const streams = state.filters.streams.map((stream) => stream.name);
  return [
    chooser("stream", streams.length > 1 ? streams : []),
    chooser("tag", state.filters.tags),
    state.status?.can_edit && [
      button("Follow…", () => follow()),
      button("Take down…", takeDownByName),
    ],
  ];
}

function chooser(filter, names) {
  const chosen = filters()[filter];
  const choices = chosen && !names.includes(chosen) ? [chosen, ...names] : names;
  if (!choices.length) return null;
  const onchange = (event) => go(linkWith({ [filter]: event.target.value }));
  return h(
    "select",
    {
      "data-key": filter,
      "aria-label": `Filter by ${filter}`,
      class: chosen && "chosen",
      onchange,
    },
    h("option", { value: "" }, `All ${filter}s`),
    choices.map((name) => h("option", { value: name, selected: name === chosen }, name)),
  );
}

function warning() {
  if (state.connection === "lost") {
    const since = heardAt ? ` What you see is from ${heardAt.toLocaleTimeString()}.` : "";
    return h("p", null, h("strong", null, "Disconnected. "), `Trying again.${since}`);
  }
  const reasons = state.connection === "live" ? obstacles() : [];
  return reasons.length > 0 && h("p", null, h("strong", null, "Stalled: "), reasons.join("; "));
}

/** Why the page may be out of date though the server answers. */
function obstacles() {
  const { unready_reasons: reasons, silent_seconds: silence } = state.status;
  if (reasons.length) return reasons;
  if (silence >= STALLED_SECONDS) return ["Kafka is not answering"];
  return state.stale ? ["the page could not be refreshed"] : [];
}

/** The style and the words of the strip's light. It says "Live" only if news would show. */
function light() {
  const names = { connecting: "Connecting", lost: "Disconnected", locked: "Locked" };
  if (state.connection !== "live") return [state.connection, names[state.connection]];
  if (state.paused) return ["paused", "Paused"];
  if (obstacles().length) return ["lost", "Stalled"];
  if (!isHeld()) return ["live", "Live"];
  return ["paused", document.querySelector("dialog") ? "Held" : "Held while text is selected"];
}

function strip() {
  const live = state.connection === "live";
  const [style, words] = light();
  return [
    h("span.light", { class: style }, words),
    live && readings(state.status),
    h(
      "div.strip-tools",
      null,
      live && button(state.paused ? "Resume" : "Pause", togglePause),
      accessButton(),
      button("Theme", toggleTheme),
      button("Keys", showKeys, { class: "wide-only" }),
      h("a", { href: linkTo("/commands") }, "Corrections"),
      h("a.wide-only", { href: "#/api" }, "API"),
    ),
  ];
}

function readings(status) {
  const { articles_per_second: rate, lag } = status;
  const chosen = state.filters.streams.find(({ name }) => name === filters().stream);
  const { live_topics: topics, articles, clock } = chosen ?? status;
  const stages = Object.entries(lag).filter(([, waiting]) => waiting !== null);
  const waiting = stages.reduce((sum, [, records]) => sum + records, 0);
  const detail = stages
    .map(([stage, records]) => `${number(records)} before the ${stage}`)
    .join(", ");
  const figure = (value) => h("b", null, number(value));
  return [
    h(
      "span.rate",
      null,
      area(rates),
      figure(Number(rate.toFixed(rate < 10 ? 1 : 0))),
      " articles/s",
    ),
    h("span", { title: `Records waiting: ${detail}` }, "lag ", figure(waiting)),
    h("span.wide-only", null, `${count(topics, "live topic")} · ${count(articles, "article")}`),
    clock && h("span.wide-only", null, `news up to ${fullTime(clock)}`),
  ];
}
