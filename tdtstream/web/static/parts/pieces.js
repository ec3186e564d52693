// Small things that several views draw.

import { h } from "../dom.js";
import { count, DAY, fullTime, percent, shortTime } from "../format.js";
import { filters, linkTo, linkWith, route, state, storylineLink, topicLink } from "../state.js";

const COLOURS = 10;

export const button = (label, onclick, attributes) =>
  h("button", { type: "button", onclick, ...attributes }, label);
export const empty = (title, advice) =>
  h("div.empty", null, h("h2", null, title), h("p", null, advice));
export const words = (list) =>
  list.length > 0 &&
  h(
    "span.words",
    null,
    list.map((word) => h("bdi", null, word)),
  );
export const meta = (...items) =>
  h(
    "p.meta",
    null,
    items
      .flat()
      .filter(Boolean)
      .map((item) => h("span", null, item)),
  );

export function section(title, note, ...content) {
  const heading = h("header", null, h("h2", null, title), note && h("span.note", null, note));
  return h("section", { "data-key": title, "aria-label": title }, heading, content);
}

/** Why a view has nothing in it. */
export function nothing(title, advice) {
  if (!state.filters.streams.length) {
    return empty("No news yet", "Topics appear here as soon as the first articles are read.");
  }
  const { stream, tag } = filters();
  const clear = h("a", { href: linkWith({ stream: null, tag: null }) }, "Clear the filters.");
  return empty(title, [advice, " ", (stream || tag) && clear]);
}

export function colourOf(tag) {
  const index = state.filters.tags.indexOf(tag);
  return index < 0 ? "var(--accent)" : `var(--tag-${index % COLOURS})`;
}

export function tagChip(tag, note) {
  const link =
    route().id || route().name === "try" ? linkTo("/topics", { tag }) : linkWith({ tag });
  return h(
    "a.tag",
    { href: link, "--colour": colourOf(tag) },
    h("bdi", null, tag),
    note && ` ${note}`,
  );
}

function clockOf(stream) {
  const { streams } = state.filters;
  return (
    (streams.length > 1 && streams.find(({ name }) => name === stream)?.clock) ||
    state.status?.clock
  );
}

export function time(at, stream) {
  return at && h("time", { datetime: at, title: fullTime(at) }, shortTime(at, clockOf(stream)));
}

export const nameOf = (topic) => topic.headline || topic.keywords?.join(", ") || "Untitled topic";

/** The language of the headline, which the server has chosen for this reader. */
export const languageOf = ({ headline, headlines = {}, lang, named }) =>
  (!named && Object.keys(headlines).find((each) => headlines[each] === headline)) || lang;

export function headline(topic) {
  const attributes = { href: topicLink(topic.topic_id), lang: languageOf(topic), dir: "auto" };
  return h("a.headline.item", attributes, nameOf(topic));
}

/** An article's title, which is a link only if its URL is http or https. */
export function articleTitle({ title, url }, lang) {
  const target = url && URL.canParse(url) && new URL(url);
  const text = title || "Untitled article";
  if (!["http:", "https:"].includes(target?.protocol)) {
    return h("span.title.item", { lang, dir: "auto", tabindex: -1 }, text);
  }
  const link = { href: target.href, target: "_blank", rel: "noopener noreferrer" };
  return h("a.title.item", { lang, dir: "auto", ...link }, text);
}

export function isTrending({ state: life, trending_at: at, stream }) {
  return life === "live" && at !== null && Date.parse(clockOf(stream)) - Date.parse(at) <= DAY;
}

export function badges(topic) {
  return [
    isTrending(topic) && h("span.badge.hot", null, "Trending"),
    topic.followed && h("span.badge.followed", null, "Following"),
    topic.state !== "live" && h("span.badge", null, "Closed"),
  ];
}

export function reach(topic) {
  return [
    count(topic.size, "article"),
    topic.sources > 1 && count(topic.sources, "source"),
    streamOf(topic),
  ];
}

export const streamOf = ({ stream }) =>
  state.filters.streams.length > 1 && !filters().stream && h("bdi", null, stream);

export const storylineChip = ({ storyline: name, parent_id: id }) =>
  name && h("a.storyline", { href: storylineLink(id), dir: "auto", title: "Storyline" }, name);

/** An alert leads with the article that set it off, since the topic's headline may be older. */
export function alertRow(alert) {
  const { topic, at, title, source, importance } = alert;
  const isRecent = isTrending({ ...topic, trending_at: at });
  const isElsewhere = title && title !== topic.headline;
  const link = { href: topicLink(topic.topic_id), dir: "auto" };
  return h(
    "li",
    { "data-key": `${topic.topic_id} ${at} ${alert.article_id}`, class: isRecent && "bursting" },
    isElsewhere ? h("a.headline.item", link, title) : headline(topic),
    meta(
      time(at, topic.stream),
      alert.url && articleTitle({ title: source ?? "The article", url: alert.url }),
      importance !== null && `importance ${percent(importance)}`,
      storylineChip(topic) || (isElsewhere && h("a.storyline", link, nameOf(topic))),
      streamOf(topic),
    ),
  );
}

export const tagChips = (topic) => topic.tags.slice(0, 2).map((tag) => tagChip(tag));
