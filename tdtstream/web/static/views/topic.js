// One topic: its articles and why each joined, its sources, tags, relatives and history.

import * as api from "../api.js";
import { h } from "../dom.js";
import { count, number, percent, period } from "../format.js";
import * as actions from "../parts/actions.js";
import { axis, bars, columns } from "../parts/charts.js";
import {
  articleTitle,
  badges,
  button,
  choices,
  colourOf,
  headline,
  meta,
  nameOf,
  pager,
  reach,
  section,
  tagChip,
  time,
  words,
} from "../parts/pieces.js";
import { refresh, state, topicLink } from "../state.js";

const ORDERS = [
  ["", "Newest"],
  ["oldest", "Oldest"],
];
const MILESTONES = {
  followed: "Followed",
  confirmed: "Confirmed by independent reports",
  trending: "Trending",
  absorbed: "Absorbed another topic",
  split_from: "Split from",
  split_off: "Split off",
  relabelled: "Label changed",
  closed: "Closed",
};
const SOURCES_SHOWN = 12;

/** The articles ticked for a split. */
const ticked = { topic: null, ids: new Set() };

export async function load({ id, query: { order, cursor } }) {
  const [topic, page] = await Promise.all([
    api.get(`topics/${id}`),
    api.get(`topics/${id}/articles`, { order, cursor, limit: 100 }),
  ]);
  return { topic, page };
}

export const title = ({ topic }) => nameOf(topic);

export function draw({ topic, page }, { id }) {
  if (ticked.topic !== topic.topic_id)
    Object.assign(ticked, { topic: topic.topic_id, ids: new Set() });
  const steerable = state.status?.can_edit && topic.state === "live";
  const rows = page.articles.map((article) => articleRow(topic, article, steerable));
  const none = topic.followed ? "No article has matched yet." : "This topic holds no articles.";
  const splitting = steerable && ticked.ids.size > 0;
  return h(
    "article.topic",
    { "--colour": colourOf(topic.tags[0]) },
    id !== encodeURIComponent(topic.topic_id) &&
      h("p.notice", null, "The topic that you asked for was merged into this one."),
    heading(topic, steerable),
    h(
      "div.two-columns",
      null,
      h(
        "div",
        null,
        activity(topic),
        section(
          "Articles",
          choices("Order", "order", ORDERS),
          rows.length ? h("ol.articles", null, rows) : h("p.note", null, none),
          pager(page.next),
        ),
        splitting && selection(topic),
        topic.mentions.length > 0 &&
          section(
            "Also covered in",
            null,
            h(
              "ul.briefs",
              null,
              topic.mentions.map((each) => mention(topic, each)),
            ),
          ),
      ),
      h("aside", null, sidebar(topic)),
    ),
  );
}

function selection(topic) {
  const split = () => actions.split(topic, [...ticked.ids]);
  const clear = () => {
    ticked.ids.clear();
    refresh();
  };
  const label = `Split off ${count(ticked.ids.size, "article")}…`;
  return h(
    "div.selection.tools",
    { "data-key": "selection" },
    button(label, split, { class: "primary" }),
    button("Clear", clear),
  );
}

function heading(topic, steerable) {
  const act = (label, action) => button(label, () => action(topic));
  return h(
    "header",
    null,
    h("h1", { lang: topic.lang, dir: "auto" }, nameOf(topic)),
    words(topic.keywords),
    meta(
      badges(topic),
      topic.confirmed && h("span.badge.confirmed", null, "Confirmed"),
      reach(topic),
      period(topic.first_at, topic.last_at),
    ),
    steerable &&
      h(
        "div.tools",
        null,
        act("Rename…", actions.rename),
        act("Merge…", actions.merge),
        act("Close…", actions.close),
      ),
  );
}

function activity(topic) {
  const [since, until] = [Date.parse(topic.first_at), Date.parse(topic.last_at)];
  if (topic.size < 3 || !topic.first_at || until - since < 60_000) return null;
  return h(
    "figure.activity",
    { "aria-label": "Articles over time" },
    columns(topic.activity, since, until),
    axis(since, until),
  );
}

function articleRow(topic, article, steerable) {
  const ids = [article, ...article.reprints].map((each) => each.article_id);
  const onchange = ({ target }) => {
    for (const id of ids) ticked.ids[target.checked ? "add" : "delete"](id);
    refresh();
  };
  const box = {
    type: "checkbox",
    "aria-label": `Select ${article.title}`,
    checked: ticked.ids.has(ids[0]),
    onchange,
  };
  const act = (label, action, target = article) => button(label, () => action(topic, target));
  const canEdit = state.status?.can_edit;
  const reprint = (each) =>
    h(
      "li",
      { "data-key": each.article_id },
      articleTitle(each, topic.lang),
      meta(
        byline(topic, each),
        canEdit && h("span.row-tools", null, act("Take down", actions.takeDown, each)),
      ),
    );
  const tags = article.tags.map(({ tag, share }) =>
    tagChip(tag, article.tags.length > 1 && percent(share)),
  );
  return h(
    "li",
    { "data-key": article.article_id },
    steerable && topic.size > 1 && h("input", box),
    h(
      "div",
      null,
      articleTitle(article, topic.lang),
      meta(byline(topic, article), tags),
      h("p.why", null, why(article)),
      article.reprint_count > 0 &&
        h(
          "details",
          null,
          h("summary", null, count(article.reprint_count, "reprint")),
          h("ul", null, article.reprints.map(reprint)),
        ),
    ),
    canEdit &&
      h(
        "span.row-tools",
        null,
        steerable && [act("Move", actions.move), act("Retag", actions.retag)],
        act("Take down", actions.takeDown),
      ),
  );
}

const byline = (topic, { source, published_at: at }) => [
  source && h("bdi.source", null, source),
  time(at, topic.stream),
];

function why({ joined, score, shared_words: shared, actor }) {
  if (joined === "first_story") return h("b", null, "First story");
  if (joined === "tracked")
    return [`Joined with score ${score?.toFixed(2)}`, shared.length > 0 && [" on ", words(shared)]];
  if (actor) return ["Moved here by ", h("bdi", null, actor)];
  return joined
    ? `Moved here by ${joined === "split" ? "a split" : joined}`
    : "Joined before the earliest event that is kept";
}

function mention(topic, article) {
  const home = h("a", { href: topicLink(article.topic_id) }, "its own topic");
  return h(
    "li",
    null,
    articleTitle(article, topic.lang),
    meta(byline(topic, article), `${percent(article.share)} about this`, home),
  );
}

function sidebar(topic) {
  const tags = topic.tag_shares
    .slice(0, 8)
    .map(({ tag, share }) => ({ label: tag, share, colour: colourOf(tag) }));
  const most = topic.top_sources[0]?.articles;
  const sources = topic.top_sources.slice(0, SOURCES_SHOWN).map(({ source, articles }) => ({
    label: source,
    share: articles / most,
    figure: number(articles),
  }));
  const relative = (other) =>
    h(
      "li",
      { "data-key": other.topic_id },
      headline(other),
      meta(badges(other), reach(other), time(other.last_at, other.stream)),
    );
  return [
    tags.length > 0 && section("Tag shares", null, bars(tags)),
    sources.length > 0 &&
      section(
        "Sources",
        topic.sources > SOURCES_SHOWN && `${SOURCES_SHOWN} of ${number(topic.sources)}`,
        bars(sources),
      ),
    topic.related.length > 0 &&
      section(
        "Related topics",
        null,
        h("ul.briefs", null, topic.related.slice(0, 10).map(relative)),
      ),
    section(
      "History",
      null,
      history(topic),
      h("p.note", null, "Id ", h("code", null, topic.topic_id)),
    ),
  ];
}

function history(topic) {
  const entry = (at, ...what) =>
    h("li", null, time(at, topic.stream) ?? h("span"), h("span", null, what));
  const milestone = ({ at, kind, cause, actor, other_id: other }) =>
    entry(
      at,
      MILESTONES[kind],
      kind.startsWith("split") && [" ", h("a", { href: topicLink(other) }, "another topic")],
      actor ? [" by ", h("bdi", null, actor)] : cause && ` (${cause})`,
    );
  return h(
    "ol.history",
    null,
    !topic.followed && topic.first_at && entry(topic.first_at, "Earliest article"),
    topic.milestones.map(milestone),
  );
}
