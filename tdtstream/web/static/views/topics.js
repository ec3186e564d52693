// All topics, live and closed: searched, sorted and paged.

import * as api from "../api.js";
import { endOf, startOf } from "../calendar.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { choices, dayField, figure, pager } from "../parts/controls.js";
import {
  badges,
  colourOf,
  empty,
  headline,
  meta,
  nothing,
  reach,
  section,
  storylineChip,
  tagChips,
  time,
  words,
} from "../parts/pieces.js";
import { filters, linkTo, linkWith } from "../state.js";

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

export async function load({ query }) {
  const { q, state, sort, cursor, parent_id, followed, since, until } = query;
  const narrowing = { ...filters(), state, parent_id, followed, since, until };
  const page = await api.topics({ ...narrowing, q, sort, cursor });
  const isNarrowed = sort === "trending" || Object.values(narrowing).some(Boolean);
  const hidden = !page.total.count && isNarrowed ? await api.get("topic-count", { q }) : null;
  return { ...page, hidden };
}

export const title = () => "Topics";

export function draw({ topics, next, total, hidden }, { query }) {
  const chip = (parameter, text) =>
    query[parameter] && h("a", { href: linkWith({ [parameter]: null }) }, `${text} ✕`);
  return section(
    "Topics",
    [
      h("span.total", null, figure(total), query.q && h("bdi", null, ` matching “${query.q}”`)),
      chip("parent_id", "related to each other"),
      chip("followed", query.followed === "false" ? "not followed" : "followed"),
      choices("State", "state", STATES),
      choices("Order", "sort", ORDERS),
      dayField("From", "since", startOf),
      dayField("To", "until", endOf),
      pager(next, "above"),
    ],
    topics.length ? h("ol.listing", null, topics.map(row)) : whyNone(query.q, hidden),
    pager(next, "below"),
  );
}

/** `hidden` counts the topics that would be listed but for the filters. */
function whyNone(q, hidden) {
  if (hidden?.count) {
    const all = linkTo("/topics", { q, stream: null, tag: null });
    return empty(q ? "The filters hide every match" : "The filters hide every topic", [
      `Without them, there ${hidden.count === 1 ? "is" : "are"} ${figure(hidden)}. `,
      h("a", { href: all }, "Clear the filters."),
    ]);
  }
  return nothing(
    "No topic matches",
    q && "All the words must be in one title or label. Try fewer.",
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
      meta(
        badges(topic),
        storylineChip(topic),
        reach(topic).slice(1),
        tagChips(topic),
        words(topic.keywords),
      ),
    ),
    time(topic.last_at, topic.stream),
  );
}
