// What surrounds every view: tabs, search, filters, and the strip of lag and throughput.

import { h, update } from "./dom.js";
import { count, fullTime, number } from "./format.js";
import { accessButton } from "./parts/access.js";
import { follow, takeDownByName } from "./parts/actions.js";
import { area } from "./parts/charts.js";
import { ask } from "./parts/dialog.js";
import { button } from "./parts/pieces.js";
import { filters, go, linkTo, linkWith, refresh, route, state } from "./state.js";

export const TABS = [
  ["", "Now"],
  ["timeline", "Timeline"],
  ["hierarchy", "Hierarchy"],
  ["topics", "Topics"],
  ["try", "Dry run"],
];
const KEYS = [
  ["/", "Search"],
  ["j  k", "Next and previous item"],
  ["Enter", "Open it"],
  ["1 … 5", "The views"],
  ["p", "Pause or resume updates"],
  ["t", "Light or dark"],
  ["?", "This list"],
];
const THEME = "tdtstream.theme";
const TYPING_MS = 200;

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

export function watchSearch() {
  const input = part("q");
  let timer;
  const search = () => {
    clearTimeout(timer);
    const { name, id } = route();
    const q = input.value.trim();
    // Typing refines one entry of the history.
    if (name === "topics" && !id) location.replace(linkWith({ q }));
    else go(linkTo("/topics", { q }));
  };
  input.oninput = (event) => {
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(search, TYPING_MS);
  };
  input.addEventListener("compositionend", search);
  part("search").onsubmit = (event) => {
    event.preventDefault();
    search();
    part("view").focus({ preventScroll: true });
  };
}

export function drawFrame() {
  const { name, query } = route();
  document.body.dataset.connection = state.connection;
  if (document.activeElement !== part("q")) part("q").value = query.q ?? "";
  const tab = ([view, label]) =>
    h("a", { href: linkTo(`/${view}`), "aria-current": view === name && "page" }, label);
  update(part("tabs"), TABS.map(tab));
  update(part("tools"), state.connection !== "locked" && tools());
  update(part("banner"), warning());
  update(part("strip"), strip());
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
  const reasons = state.connection === "live" ? state.status.unready_reasons : [];
  return reasons.length > 0 && h("p", null, h("strong", null, "Not ready: "), reasons.join("; "));
}

function strip() {
  const names = { connecting: "Connecting", live: "Live", lost: "Disconnected", locked: "Locked" };
  const live = state.connection === "live";
  const paused = live && state.paused;
  return [
    h(
      "span.light",
      { class: paused ? "paused" : state.connection },
      paused ? "Paused" : names[state.connection],
    ),
    live && readings(state.status),
    h(
      "div.strip-tools",
      null,
      live && button(paused ? "Resume" : "Pause", togglePause),
      accessButton(),
      button("Theme", toggleTheme),
      button("Keys", showKeys, { class: "wide-only" }),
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
