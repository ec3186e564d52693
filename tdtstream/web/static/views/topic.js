// One topic: its articles and why each joined, its sources, tags, relatives and history.

import * as api from "../api.js";
import { h } from "../dom.js";
import { count, number, percent, period } from "../format.js";
import * as actions from "../parts/actions.js";
import { activity, bars } from "../parts/charts.js";
import { choices, pager, rest } from "../parts/controls.js";
import { history } from "../parts/history.js";
import {
  articleTitle,
  badges,
  button,
  colourOf,
  headline,
  languageOf,
  meta,
  nameOf,
  reach,
  section,
  storylineChip,
  tagChip,
  time,
  words,
} from "../parts/pieces.js";
import * as storylineActions from "../parts/storyline-actions.js";
import * as ticks from "../parts/ticks.js";
import { linkTo, refresh, state, storylineLink, topicLink } from "../state.js";

const ORDERS = [
  ["", "Newest"],
  ["oldest", "Oldest"],
];
/** How much of each list is shown at first. */
const SHOWN = { related: 5, tags: 8, sources: 12, history: 20, mentions: 10, reprints: 100 };

/** The lists that the reader has asked to see whole, and of which address. */
let opened = { id: null, lists: new Set() };

export async function load({ id, query: { order, cursor } }) {
  if (opened.id !== id) opened = { id, lists: new Set() };
  const whole = opened.lists.size > 0;
  const [topic, page] = await Promise.all([
    api.get(`topics/${id}`, { whole }),
    api.get(`topics/${id}/articles`, { order, cursor, limit: 100, whole }),
  ]).catch((error) => {
    if (error.status === 404) error.message = "There is no such topic, or it is no longer kept.";
    throw error;
  });
  await ticks.reconcile(topic, page.articles);
  return { topic, page };
}

/** The head of one of the lists in `SHOWN` as `draw` makes it, and the way to the rest. */
function cut(list, items, total, draw) {
  const shown = opened.lists.has(list) ? items : items.slice(0, SHOWN[list]);
  const open = () => {
    opened.lists.add(list);
    refresh();
  };
  return [draw(shown), rest(shown.length, total, open)];
}

export const title = ({ topic }) => nameOf(topic);

export function draw({ topic, page }, { id }) {
  const steerable = state.status?.can_edit && topic.state === "live";
  const rows = page.articles.map((article) => articleRow(topic, article, steerable));
  const none = topic.followed ? "No article has matched yet." : "This topic holds no articles.";
  const splitting = steerable && ticks.articles().length > 0;
  return h(
    "article.topic",
    { "--colour": colourOf(topic.tags[0]) },
    id !== encodeURIComponent(topic.topic_id) &&
      h("p.notice", null, "The topic that you asked for was merged into this one."),
    heading(topic, steerable),
    h(
      "div.two-columns",
      null,
      related(topic),
      h(
        "div.story",
        { "data-key": "story" },
        activity(topic),
        section(
          "Articles",
          [choices("Order", "order", ORDERS), pager(page.next, "above")],
          rows.length ? h("ol.articles", null, rows) : h("p.note", null, none),
          pager(page.next, "below"),
        ),
        splitting && selection(topic),
        topic.mentions.length > 0 &&
          section(
            "Also covered in",
            null,
            cut("mentions", topic.mentions, topic.mention_count, (shown) =>
              h(
                "ul.briefs",
                null,
                shown.map((each) => mention(topic, each)),
              ),
            ),
          ),
      ),
      h("aside", null, sidebar(topic)),
    ),
  );
}

function selection(topic) {
  const articles = ticks.articles();
  const split = () => actions.split(topic, articles);
  const clear = () => {
    ticks.clear();
    refresh();
  };
  const label = `Split off ${count(articles.length, "article")}…`;
  return h(
    "div.selection.tools",
    { "data-key": "selection" },
    articles.length < topic.size
      ? button(label, split, { class: "primary" })
      : h("span.button", null, "A split must leave some articles"),
    button("Clear", clear),
  );
}

/** Without a key, a redraw that drops one button would hand the focus of the next to another. */
const tool = (label, onclick) => button(label, onclick, { "data-key": label });

function heading(topic, steerable) {
  const act = (label, action) => tool(label, () => action(topic));
  return h(
    "header",
    null,
    h("h1", { lang: languageOf(topic), dir: "auto" }, nameOf(topic)),
    words(topic.keywords),
    meta(
      badges(topic),
      storylineChip(topic),
      topic.confirmed && h("span.badge.confirmed", null, "Confirmed"),
      reach(topic),
      period(topic.first_at, topic.last_at),
    ),
    state.status?.can_edit &&
      !topic.archived &&
      h(
        "div.tools",
        null,
        steerable && act("Rename…", actions.rename),
        // A followed or known topic is never absorbed.
        steerable && !topic.followed && !topic.known_topic && act("Merge…", actions.merge),
        act("Join a storyline…", storylineActions.join),
        topic.storyline !== null && act("Leave it…", storylineActions.leave),
        steerable && act("Close…", actions.close),
      ),
  );
}

function articleRow(topic, article, steerable) {
  const onchange = ({ target }) => {
    ticks.set(article, target.checked);
    refresh();
  };
  const box = {
    type: "checkbox",
    "aria-label": `Select ${article.title}`,
    checked: ticks.has(article),
    onchange,
  };
  const act = (label, action, target = article) => tool(label, () => action(topic, target));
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
          cut("reprints", article.reprints, article.reprint_count, (shown) =>
            h("ul", null, shown.map(reprint)),
          ),
        ),
    ),
    canEdit &&
      h(
        "span.row-tools",
        null,
        steerable && act("Move", actions.move),
        act("Retag", actions.retag),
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
  if (joined === "merge") return "Began a topic that merged with this one";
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

/** These come before the articles, which on a phone or by keyboard are a long way to pass. */
function related(topic) {
  const relative = (other) =>
    h(
      "li",
      { "data-key": other.topic_id },
      headline(other),
      meta(badges(other), reach(other), time(other.last_at, other.stream)),
    );
  const shown = topic.related.slice(0, SHOWN.related);
  const all = { parent_id: topic.parent_id, sort: "largest", stream: null, tag: null };
  return (
    shown.length > 0 &&
    section(
      "Related topics",
      null,
      h("ul.briefs", null, shown.map(relative)),
      rest(
        shown.length,
        topic.related_count,
        topic.storyline === null ? linkTo("/topics", all) : storylineLink(topic.parent_id),
      ),
    )
  );
}

function sidebar(topic) {
  const tags = topic.tag_shares.map(({ tag, share }) => ({
    label: tag,
    share,
    colour: colourOf(tag),
  }));
  const most = topic.top_sources[0]?.articles;
  const sources = topic.top_sources.map(({ source, articles }) => ({
    label: source,
    share: articles / most,
    figure: number(articles),
  }));
  return [
    tags.length > 0 && section("Tag shares", null, cut("tags", tags, topic.tag_count, bars)),
    sources.length > 0 &&
      section("Sources", null, cut("sources", sources, topic.top_source_count, bars)),
    section(
      "History",
      null,
      cut("history", topic.milestones.toReversed(), topic.milestone_count, (latest) =>
        history(topic, latest.toReversed()),
      ),
      h("p.note", null, "Id ", h("code", null, topic.topic_id)),
    ),
  ];
}
