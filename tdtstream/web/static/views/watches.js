// The watches, and one watch's articles by storyline and topic.

import * as api from "../api.js";
import { h } from "../dom.js";
import { count, number } from "../format.js";
import { command } from "../parts/actions.js";
import { pager, rest } from "../parts/controls.js";
import { field } from "../parts/dialog.js";
import {
  articleTitle,
  badges,
  button,
  colourOf,
  empty,
  headline,
  meta,
  section,
  time,
} from "../parts/pieces.js";
import { filters, go, linkTo, linkWith, state } from "../state.js";

const SYNTAX = 'Words, "phrases", AND, OR, NOT, brackets, prefix*, title:, source:, lang: and tag:.';

const watchLink = (watch, query) => linkTo("/watches", { watch, ...query });

export async function load({ query: { watch: name, find, cursor, topic_id, parent_id } }) {
  if (!name) return api.get("watches", { q: find, cursor });
  const asked = { watch: name, stream: filters().stream, cursor, parent_id };
  const [watch, page] = await Promise.all([
    api.get(`watches/${encodeURIComponent(name)}`),
    topic_id || parent_id
      ? api.get("matches", { ...asked, topic_id })
      : api.get("matches/groups", asked),
  ]);
  return { watch, ...page };
}

export const title = ({ watch }) => watch?.name ?? "Watches";
export const draw = (data, { query }) => (data.watch ? drawWatch(data) : drawList(data, query));

function drawList({ watches, next, total }, { find }) {
  const onsubmit = (event) => {
    event.preventDefault();
    go(linkWith({ find: new FormData(event.target).get("find") }));
  };
  const label = "Find a watch";
  const box = { type: "search", name: "find", value: find ?? "", maxlength: 500 };
  const none = total
    ? empty("No watch has those words", "They are looked for in names and in queries.")
    : empty("No watches yet", "A watch is a standing query. It gathers each article that matches.");
  return section(
    "Watches",
    [
      h("span.total", null, number(total)),
      total > 0 &&
        h("form", { onsubmit }, h("input", { ...box, placeholder: label, "aria-label": label })),
      state.status?.can_edit && button("Add a watch…", () => edit()),
      pager(next, "above"),
    ],
    watches.length ? h("ol.listing", null, watches.map(row)) : none,
    pager(next, "below"),
  );
}

function row({ name, query, articles, last_at: at }) {
  const weight = Math.min(Math.log10(articles || 1) / 2, 1);
  return h(
    "li",
    { "data-key": name, "--colour": colourOf(), "--weight": weight },
    h("b.size", { title: "Articles" }, number(articles)),
    h(
      "div",
      null,
      h("a.headline.item", { href: watchLink(name), dir: "auto" }, name),
      h("code.query.brief", { dir: "auto" }, query),
    ),
    time(at),
  );
}

function drawWatch({ watch, groups, articles, next }) {
  const feed = `api/matches/feed.atom${api.queryString({ watch: watch.name, stream: filters().stream })}`;
  const head = h(
    "header.watch",
    null,
    h("h1", { dir: "auto" }, watch.name),
    h("code.query", { dir: "auto" }, watch.query),
    h(
      "div.tools",
      null,
      h("span.note", null, count(watch.articles, "article")),
      h("a", { href: feed, type: "application/atom+xml" }, "Atom feed"),
      state.status?.can_edit && [
        button("Change…", () => edit(watch)),
        button("Remove…", () => remove(watch)),
      ],
    ),
  );
  const list = groups
    ? h("ol.matches", null, groups.map((each) => group(each, watch)))
    : h("ol.matched", null, articles.map(article));
  const none = empty("No match yet", "A watch matches the articles that come after it is added.");
  const note = groups
    ? "by storyline and topic, latest first"
    : h("a", { href: watchLink(watch.name) }, "All of this watch's articles");
  return [
    head,
    section(
      "Articles",
      [note, pager(next, "above")],
      (groups ?? articles).length ? list : none,
      pager(next, "below"),
    ),
  ];
}

function group({ parent_id, storyline, count: matches, topic_count: total, topics }, watch) {
  return h(
    "li",
    { "data-key": parent_id, "--colour": colourOf(topics[0].topic.tags[0]) },
    storyline &&
      h(
        "h3",
        null,
        h("a", { href: linkTo("/topics", { parent_id }), dir: "auto" }, storyline),
        h("span.note", null, ` storyline · ${count(matches, "article")} in ${count(total, "topic")}`),
      ),
    topics.map((each) => topic(each, watch)),
    rest(topics.length, total, watchLink(watch.name, { parent_id })),
  );
}

function topic({ topic: held, count: matches, articles }, watch) {
  // The headline of a lone article would only repeat its title.
  const isAlone = held.size === 1 && held.headline === articles[0].title;
  const share = `${number(matches)} of ${count(held.size, "article")}`;
  return h(
    "div.topic-matches",
    { "data-key": held.topic_id },
    !isAlone && h("h4", null, headline(held), meta(share, badges(held))),
    h("ol.matched", { class: !isAlone && "nested" }, articles.map(article)),
    rest(articles.length, matches, watchLink(watch.name, { topic_id: held.topic_id })),
  );
}

function article(match) {
  return h(
    "li",
    { "data-key": `${match.stream} ${match.article_id}` },
    articleTitle(match, match.lang),
    meta(
      match.source && h("bdi", null, match.source),
      state.filters.streams.length > 1 && !filters().stream && h("bdi", null, match.stream),
      time(match.published_at, match.stream),
      match.duplicate_of && h("span.badge", null, "Reprint"),
    ),
  );
}

/** For a dry run. */
export function matchedWatches(names) {
  const link = (name) => h("a", { href: watchLink(name), dir: "auto" }, name);
  const found = names.length ? meta(names.map(link)) : h("p.note", null, "No watch matches.");
  return section("Watches", names.length > 0 && "that would match", found);
}

function edit(watch) {
  const name = { name: "name", required: true, maxlength: 200, autocomplete: "off", dir: "auto" };
  const query = { name: "query", required: true, rows: 4, spellcheck: "false", dir: "auto" };
  command({
    title: watch ? "Change this watch" : "Add a watch",
    verb: watch ? "Change" : "Add",
    body: [
      h("p", null, "It matches the articles that come from now on, in every stream."),
      field("Name", h("input", { ...name, value: watch?.name, readonly: Boolean(watch) })),
      field("Query", h("textarea", query, watch?.query), SYNTAX),
    ],
    send: (form) => [
      "watches",
      { name: form.get("name"), query: form.get("query"), replace: Boolean(watch) },
    ],
    done: watch ? "Changed." : "Watching.",
  });
}

function remove({ name }) {
  command({
    title: "Remove this watch?",
    verb: "Remove",
    danger: true,
    body: [
      h("blockquote", { dir: "auto" }, name),
      h("p", null, "It will match no more articles. Its articles stay in their topics."),
    ],
    send: () => ["watches/remove", { name }],
    done: "Removed.",
    opens: () => go(linkTo("/watches")),
  });
}
