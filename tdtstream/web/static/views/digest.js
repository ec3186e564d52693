// A day's top stories, as the digest tells them.

import * as api from "../api.js";
import { h } from "../dom.js";
import { count, DAY, formats, fullTime, number, period } from "../format.js";
import { articleTitle, meta, nothing, section, storylineChip } from "../parts/pieces.js";
import { filters, go, linkWith, state, topicLink } from "../state.js";

export const load = ({ query: { day, limit } }) => api.get("digest", { ...filters(), day, limit });
export const title = () => "Digest";

export function draw(digest, { query }) {
  if (!digest.until) return nothing("No digest", "These articles have no dates.");
  // A digest's day is the server's, wherever the reader is.
  const timeZone = state.status?.date_zone;
  const day = query.day ?? new Date(digest.until).toLocaleDateString("sv", { timeZone });
  const shifted = (days) => new Date(Date.parse(day) + days * DAY).toISOString().slice(0, 10);
  const move = (text, rel, to) =>
    h("a", { href: linkWith({ day: to }), rel, "data-key": rel }, text);
  const onchange = ({ target }) => target.validity.valid && go(linkWith({ day: target.value }));
  const field = { type: "date", min: "1901-01-01", max: "2499-01-01", value: day, onchange };
  const { stories, story_count: total } = digest;
  const more = stories.length < 100 && h("a", { href: linkWith({ limit: 100 }) }, "See more");
  return section(
    "Digest",
    [
      query.day
        ? formats.year.format(new Date(`${day}T12:00`))
        : period(digest.since, digest.until),
      h(
        "nav.choices",
        { "aria-label": "Move in time" },
        move("← Earlier", "prev", shifted(-1)),
        query.day && [move("Later →", "next", shifted(1)), move("Latest", "last", null)],
      ),
      h("label.day", { "data-key": "Day" }, "Day", h("input", field)),
    ],
    stories.length
      ? h("ol.stories.digest", null, stories.map(story))
      : nothing("No articles on this day", ""),
    stories.length < total && h("p.rest", null, `${stories.length} of ${number(total)} `, more),
  );
}

function story({ headline, topic_id: id, lead, developments, storyline, ...facts }) {
  const link = (article) =>
    h(
      "li",
      { "data-key": article.article_id },
      articleTitle(article, article.lang),
      facts.sources > 1 && article.source && [" ", h("bdi.note", null, article.source)],
    );
  return h(
    "li",
    { "data-key": id },
    h(
      "div",
      null,
      h("a.headline.item", { href: topicLink(id), lang: lead.lang, dir: "auto" }, headline),
      meta(
        storyline && storylineChip({ ...storyline, storyline: storyline.name }),
        facts.is_new && h("span.badge.confirmed", null, "New"),
        count(facts.articles, facts.is_new ? "article" : "new article"),
        facts.sources > 1 && count(facts.sources, "source"),
        !facts.is_new && facts.first_at && `since ${fullTime(facts.first_at)}`,
      ),
      h("ul.developments", null, developments.map(link)),
    ),
  );
}
