// The front page: the top stories, what is trending, and first stories as they come.

import * as api from "../api.js";
import { h } from "../dom.js";
import { duration } from "../format.js";
import { area, smooth } from "../parts/charts.js";
import { choices, rest } from "../parts/controls.js";
import {
  alertRow,
  badges,
  colourOf,
  headline,
  isTrending,
  meta,
  nothing,
  reach,
  section,
  storylineChip,
  tagChips,
  time,
  words,
} from "../parts/pieces.js";
import { filters, linkTo } from "../state.js";

const SPANS = [
  ["", "Auto"],
  ["6", "6 h"],
  ["24", "24 h"],
  ["168", "7 d"],
];

const LISTS = {
  followed: { followed: true, state: "live" },
  newest: { sort: "newest", followed: "false" },
};
/** On a phone the other lists come below these, and should not be far to reach. */
const storiesShown = () => (matchMedia("(width < 760px)").matches ? 6 : 15);

export async function load({ query }) {
  const list = (name, limit) => api.topics({ ...filters(), ...LISTS[name], limit });
  const [top, alerts, followed, newest] = await Promise.all([
    api.timeline({ ...filters(), hours: query.hours, limit: 40 }),
    api.get("alerts", { ...filters(), limit: 5 }),
    list("followed", 10),
    list("newest", 20),
  ]);
  return { top, alerts, followed, newest };
}

export const title = () => "Now";

export function draw({ top, alerts, ...lists }) {
  const [followed, newest] = [lists.followed.topics, lists.newest.topics];
  if (!newest.length && !followed.length) return nothing("No topics here", "");
  const span = duration(Date.parse(top.until) - Date.parse(top.since));
  const brief = (at) => (topic) =>
    h(
      "li",
      { "data-key": topic.topic_id },
      headline(topic),
      meta(time(topic[at], topic.stream), topic.size !== 1 && reach(topic), tagChips(topic)),
    );
  const briefs = (name, topics, at) => [
    h("ul.briefs", null, topics.map(brief(at))),
    rest(topics.length, lists[name].total, linkTo("/topics", LISTS[name])),
  ];
  const bursting = alerts.alerts.filter(({ topic, at }) =>
    isTrending({ ...topic, trending_at: at }),
  );
  const bursts = bursting.length ? bursting : alerts.alerts.slice(0, 3);
  const stories = top.lanes.toSorted((a, b) => heat(b) - heat(a)).slice(0, storiesShown());
  return h(
    "div.two-columns",
    null,
    section(
      "Top stories",
      top.until && [`of the last ${span}`, choices("Time", "hours", SPANS)],
      stories.length
        ? h("ol.stories", null, stories.map(story))
        : h("p.note", null, "No articles in this time."),
      rest(stories.length, top.total, linkTo("/topics", { ...top.period, sort: "largest" })),
    ),
    h(
      "aside",
      null,
      section(
        "Trending",
        !bursting.length &&
          (bursts.length ? "nothing in the last day; earlier:" : "nothing at the moment"),
        h("ul.briefs", null, bursts.map(alertRow)),
        rest(bursts.length, alerts.count, linkTo("/alerts")),
      ),
      followed.length > 0 && section("Following", null, briefs("followed", followed, "last_at")),
      section("First stories", "newest first", briefs("newest", newest, "first_at")),
    ),
  );
}

/** Articles, of which each counts half as much for every quarter of the time that has passed. */
function heat({ counts }) {
  return counts.reduce((sum, articles, at) => sum + articles * 2 ** ((4 * at) / counts.length), 0);
}

function story({ topic, counts }) {
  return h(
    "li",
    { "data-key": topic.topic_id, "--colour": colourOf(topic.tags[0]) },
    h(
      "div",
      null,
      headline(topic),
      words(topic.keywords),
      meta(
        badges(topic),
        storylineChip(topic),
        reach(topic),
        time(topic.last_at, topic.stream),
        tagChips(topic),
      ),
    ),
    topic.last_at && area(smooth(counts)),
  );
}
