// Topics rising and fading, one ridge each, in the order of their peaks or of their sizes.

import * as api from "../api.js";
import { endOf } from "../calendar.js";
import { h } from "../dom.js";
import { count, coverage, number } from "../format.js";
import { area, axis, grid, smooth } from "../parts/charts.js";
import { choices, dayField, rest } from "../parts/controls.js";
import { colourOf, headline, nothing, section, tagChip } from "../parts/pieces.js";
import { filters, linkTo, linkWith } from "../state.js";

const SPANS = [
  ["", "Auto"],
  ["1", "1 h"],
  ["6", "6 h"],
  ["24", "24 h"],
  ["168", "7 d"],
  ["720", "30 d"],
  ["8760", "1 y"],
];
const ORDERS = [
  ["", "By peak"],
  ["size", "By size"],
];

export const load = ({ query: { hours, until } }) =>
  api.timeline({ ...filters(), hours, until, limit: 28 });
export const title = () => "Timeline";

export function draw(timeline, { query }) {
  const [since, until] = [Date.parse(timeline.since), Date.parse(timeline.until)];
  if (!timeline.until) return nothing("No timeline", "These articles have no dates.");
  const shifted = (halves) => {
    const end = new Date(until + (halves * (until - since)) / 2);
    return linkWith({ until: end.toISOString(), hours: (until - since) / 3_600_000 });
  };
  const move = (text, rel, href) => h("a", { href, rel, "data-key": rel }, text);
  const moves = h(
    "nav.choices",
    { "aria-label": "Move in time" },
    move("← Earlier", "prev", shifted(-1)),
    query.until && [
      move("Later →", "next", shifted(1)),
      move("Latest", "last", linkWith({ until: null })),
    ],
  );
  const { lanes, total, period } = timeline;
  return section(
    "Timeline",
    [
      coverage(since, until),
      moves,
      dayField("Up to", "until", endOf, timeline.until),
      choices("Time", "hours", SPANS),
      choices("Order", "order", ORDERS),
    ],
    lanes.length
      ? ridges(lanes, since, until, query.order)
      : nothing("No articles in this time", "Try a longer one."),
    rest(lanes.length, total, linkTo("/topics", { ...period, sort: "largest" })),
  );
}

function ridges(lanes, since, until, order) {
  const curves = lanes.map(({ topic, counts }) => {
    const rate = smooth(counts);
    const peak = Math.max(...rate);
    return {
      topic,
      rate,
      peak,
      peakAt: rate.indexOf(peak),
      articles: counts.reduce((a, b) => a + b),
    };
  });
  const highest = Math.max(...curves.map(({ peak }) => peak));
  const ridge = ({ topic, rate, peak, articles }) =>
    h(
      "li",
      {
        "data-key": topic.topic_id,
        "--colour": colourOf(topic.tags[0]),
        title: `${topic.headline}\n${count(articles, "article")} in this time`,
      },
      headline(topic),
      h("b", null, number(articles)),
      // Heights follow the square root of the peak, so that one giant does not flatten the rest.
      h("div.plot", null, grid(since, until), area(rate, Math.sqrt(peak * highest))),
    );
  const tags = [...new Set(curves.flatMap(({ topic }) => topic.tags.slice(0, 1)))].sort();
  // The server gives the busiest first.
  if (order !== "size") curves.sort((a, b) => b.peakAt - a.peakAt);
  return [
    h("div.ridges-head", null, h("span"), axis(since, until)),
    h("ol.ridges", null, curves.map(ridge)),
    h(
      "p.meta.legend",
      null,
      tags.map((tag) => tagChip(tag)),
    ),
  ];
}
