// One storyline, told in order: its topics as they began, with the alerts that they raised.

import * as api from "../api.js";
import { h } from "../dom.js";
import { count, period } from "../format.js";
import { activity, stretch } from "../parts/charts.js";
import { pager } from "../parts/controls.js";
import {
  articleTitle,
  badges,
  button,
  colourOf,
  headline,
  meta,
  reach,
  section,
  streamOf,
  time,
} from "../parts/pieces.js";
import * as actions from "../parts/storyline-actions.js";
import { state } from "../state.js";

export const load = ({ id, query: { cursor } }) =>
  api.get(`storylines/${id}`, { cursor }).catch((error) => {
    if (error.status === 404)
      error.message = "There is no such storyline, or it is no longer kept.";
    throw error;
  });

export const title = ({ name }) => name || "Untitled storyline";

export function draw(storyline, { id }) {
  const { topics, next, topic_count: total, stored_topics: stored } = storyline;
  const steerable = state.status?.can_edit && !storyline.archived;
  const alerts = Map.groupBy(storyline.alerts, (alert) => alert.topic.topic_id);
  const act = (label, action) => button(label, () => action(storyline));
  const tell = (topic) => chapter(storyline, topic, alerts.get(topic.topic_id) ?? [], steerable);
  return h(
    "article.topic",
    { "--colour": colourOf(topics[0]?.tags[0]) },
    id !== encodeURIComponent(storyline.parent_id) &&
      h("p.notice", null, "The storyline that you asked for was merged into this one."),
    h(
      "header",
      null,
      h("h1", { dir: "auto" }, title(storyline)),
      meta(
        h("span.badge", null, storyline.state === "live" ? "Storyline" : "Closed storyline"),
        count(total, "topic"),
        count(storyline.size, "article"),
        period(storyline.first_at, storyline.last_at),
        streamOf(storyline),
      ),
      steerable &&
        h("div.tools", null, act("Rename…", actions.rename), act("Merge…", actions.merge)),
    ),
    activity(storyline),
    section(
      "The story in order",
      [
        stored < total && `${count(total - stored, "older topic")} no longer kept`,
        pager(next, "above"),
      ],
      h("ol.chapters", null, topics.map(tell)),
      pager(next, "below"),
    ),
  );
}

function chapter(storyline, topic, alerts, steerable) {
  const alert = (each) =>
    h(
      "p.alert",
      null,
      h("b", null, "Alert "),
      time(each.at, topic.stream),
      each.title !== null && [" ", articleTitle(each, topic.lang)],
    );
  return h(
    "li",
    { "data-key": topic.topic_id, class: `${topic.state} ${topic.size > 2 ? "major" : ""}` },
    time(topic.first_at, topic.stream) ?? h("span"),
    h(
      "div",
      null,
      headline(topic),
      meta(topic.state === "live" && badges(topic), reach(topic)),
      alerts.map(alert),
    ),
    steerable && !topic.archived
      ? h(
          "span.row-tools",
          null,
          button("Take out", () => actions.leave(topic)),
        )
      : h("span"),
    stretch(topic, storyline),
  );
}
