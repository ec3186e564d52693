// The big running stories, each with its largest topics placed in its own stretch of time.

import * as api from "../api.js";
import { endOf, startOf } from "../calendar.js";
import { h } from "../dom.js";
import { count, number, period } from "../format.js";
import { stretch } from "../parts/charts.js";
import { choices, dayField, pager, rest } from "../parts/controls.js";
import { colourOf, headline, meta, nothing, section, streamOf, tagChips } from "../parts/pieces.js";
import { filters, storylineLink } from "../state.js";

const STATES = [
  ["", "All"],
  ["live", "Live"],
  ["closed", "Closed"],
];
const ORDERS = [
  ["", "Last active"],
  ["largest", "Largest"],
];

export const load = ({ query: { state, sort, since, until, cursor } }) =>
  api.get("storylines", { ...filters(), state, sort, since, until, cursor, limit: 24 });
export const title = () => "Storylines";

export function draw({ storylines, count: total, next }) {
  return section(
    "Storylines",
    [
      h("span.total", null, number(total)),
      choices("State", "state", STATES),
      choices("Order", "sort", ORDERS),
      dayField("From", "since", startOf),
      dayField("To", "until", endOf),
      pager(next, "above"),
    ],
    storylines.length
      ? h("ul.storylines", null, storylines.map(card))
      : nothing("No storylines here", "When a story grows into several topics, they gather here."),
    pager(next, "below"),
  );
}

function card(storyline) {
  const { parent_id: id, name, topics, topic_count: total, size } = storyline;
  const [lead, link] = [topics[0], storylineLink(id)];
  const start = (topic) => Date.parse(topic.first_at) || 0;
  const branch = (topic) =>
    h(
      "li",
      { "data-key": topic.topic_id, class: topic.state },
      headline(topic),
      h("b", null, number(topic.size)),
      stretch(topic, storyline),
    );
  return h(
    "li",
    { "data-key": id, "--colour": colourOf(lead?.tags[0]) },
    h("h3", { dir: "auto" }, h("a.item", { href: link }, name || "Untitled storyline")),
    meta(
      storyline.state === "closed" && h("span.badge", null, "Closed"),
      count(total, "topic"),
      count(size, "article"),
      period(storyline.first_at, storyline.last_at),
      streamOf(storyline),
      lead && tagChips(lead),
    ),
    h("ul.branches", null, topics.toSorted((a, b) => start(a) - start(b)).map(branch)),
    rest(topics.length, total, link),
  );
}
