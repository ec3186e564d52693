// All topics, live and closed: searched, sorted and paged.

import * as api from "../api.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import {
  badges,
  choices,
  colourOf,
  headline,
  meta,
  nothing,
  pager,
  reach,
  section,
  tagChips,
  time,
  words,
} from "../parts/pieces.js";
import { filters, linkWith } from "../state.js";

const STATES = [
  ["", "All"],
  ["live", "Live"],
  ["closed", "Closed"],
];
const ORDERS = [
  ["", "Last active"],
  ["newest", "Newest"],
  ["largest", "Largest"],
  ["trending", "Trending"],
];

export function load({ query: { q, state, sort, cursor, parent_id } }) {
  return api.get("topics", { ...filters(), q, state, sort, cursor, parent_id });
}

export const title = () => "Topics";

export function draw({ topics, next }, { query }) {
  const everything =
    query.parent_id && h("a", { href: linkWith({ parent_id: null }) }, "of one parent ✕");
  const advice = query.q ? "All the words must be in one title or label. Try fewer." : "";
  return section(
    "Topics",
    [
      query.q && h("bdi", null, `matching “${query.q}”`),
      everything,
      choices("State", "state", STATES),
      choices("Order", "sort", ORDERS),
    ],
    topics.length ? h("ol.listing", null, topics.map(row)) : nothing("No topic matches", advice),
    pager(next),
  );
}

function row(topic) {
  return h(
    "li",
    {
      "data-key": topic.topic_id,
      "--colour": colourOf(topic.tags[0]),
      "--weight": Math.min(Math.log10(topic.size || 1) / 2, 1),
    },
    h("b.size", { title: "Articles" }, number(topic.size)),
    h(
      "div",
      null,
      headline(topic),
      meta(badges(topic), reach(topic).slice(1), tagChips(topic), words(topic.keywords)),
    ),
    time(topic.last_at, topic.stream),
  );
}
