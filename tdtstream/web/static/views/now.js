// The front page: the top stories, what is trending, and first stories as they come.

import * as api from "../api.js";
import { h } from "../dom.js";
import { duration } from "../format.js";
import { area, smooth } from "../parts/charts.js";
import {
  badges,
  choices,
  colourOf,
  headline,
  isTrending,
  meta,
  nothing,
  reach,
  section,
  tagChips,
  time,
  words,
} from "../parts/pieces.js";
import { filters } from "../state.js";

const SPANS = [
  ["", "Auto"],
  ["6", "6 h"],
  ["24", "24 h"],
  ["168", "7 d"],
];

const STORIES = 15;

export async function load({ query }) {
  const list = async (more) => (await api.get("topics", { ...filters(), ...more })).topics;
  const [top, trending, followed, newest] = await Promise.all([
    api.get("timeline", { ...filters(), hours: query.hours, limit: 40 }),
    list({ sort: "trending", state: "live", limit: 5 }),
    list({ followed: true, state: "live", limit: 10 }),
    list({ sort: "newest", followed: "false", limit: 20 }),
  ]);
  return { top, trending, followed, newest };
}

export const title = () => "Now";

export function draw({ top, trending, followed, newest }) {
  if (!newest.length && !followed.length) return nothing("No topics here", "");
  const span = duration(Date.parse(top.until) - Date.parse(top.since));
  const brief = (at) => (topic) =>
    h(
      "li",
      {
        "data-key": topic.topic_id,
        class: at === "trending_at" && isTrending(topic) && "bursting",
      },
      headline(topic),
      meta(time(topic[at], topic.stream), topic.size !== 1 && reach(topic), tagChips(topic)),
    );
  const bursting = trending.filter(isTrending);
  const bursts = bursting.length ? bursting : trending.slice(0, 3);
  const stories = top.lanes.toSorted((a, b) => heat(b) - heat(a)).slice(0, STORIES);
  return h(
    "div.two-columns",
    null,
    section(
      "Top stories",
      top.until && [`of the last ${span}`, choices("Time", "hours", SPANS)],
      stories.length
        ? h("ol.stories", null, stories.map(story))
        : h("p.note", null, "No articles in this time."),
    ),
    h(
      "aside",
      null,
      section(
        "Trending",
        !bursting.length &&
          (bursts.length ? "nothing in the last day; earlier:" : "nothing at the moment"),
        h("ul.briefs", null, bursts.map(brief("trending_at"))),
      ),
      followed.length > 0 &&
        section("Following", null, h("ul.briefs", null, followed.map(brief("last_at")))),
      section("First stories", "newest first", h("ul.briefs", null, newest.map(brief("first_at")))),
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
      meta(badges(topic), reach(topic), time(topic.last_at, topic.stream), tagChips(topic)),
    ),
    topic.last_at && area(smooth(counts)),
  );
}
