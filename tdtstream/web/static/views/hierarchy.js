// Related topics under their parents, each placed in the family's own stretch of time.

import * as api from "../api.js";
import { h } from "../dom.js";
import { count, number, period } from "../format.js";
import { colourOf, headline, meta, nameOf, nothing, section, tagChips } from "../parts/pieces.js";
import { filters, linkTo } from "../state.js";

const SHOWN = 8;

export const load = () => api.get("parents", { ...filters(), limit: 40 });
export const title = () => "Hierarchy";

export function draw({ parents }) {
  if (!parents.length) {
    return nothing(
      "No related topics yet",
      "When one story leads to another, they gather here under a parent.",
    );
  }
  return section(
    "Hierarchy",
    "related topics, latest first",
    h("ul.families", null, parents.map(family)),
  );
}

function family({ parent_id: id, topics, topic_count: total, size }) {
  const [lead] = topics;
  const start = (topic) => Date.parse(topic.first_at) || 0;
  const shown = topics.slice(0, SHOWN).sort((a, b) => start(a) - start(b));
  const times = shown.flatMap((topic) => [topic.first_at, topic.last_at]).filter(Boolean);
  const [first, last] = [times.sort()[0], times.at(-1)];
  const place = (at) =>
    (Date.parse(at) - Date.parse(first)) / (Date.parse(last) - Date.parse(first) || 1);
  const branch = (topic) =>
    h(
      "li",
      { "data-key": topic.topic_id, class: topic.state },
      headline(topic),
      h("b", null, number(topic.size)),
      topic.first_at &&
        h("span.stretch", { "--from": place(topic.first_at), "--to": place(topic.last_at) }),
    );
  const all = linkTo("/topics", { parent_id: id, stream: null, tag: null });
  return h(
    "li",
    { "data-key": id, "--colour": colourOf(lead.tags[0]) },
    h(
      "h3",
      { lang: lead.lang, dir: "auto" },
      h("a", { href: all }, sharedWords(topics).join(" · ") || nameOf(lead)),
    ),
    meta(count(total, "topic"), count(size, "article"), period(first, last), tagChips(lead)),
    h("ul.branches", null, shown.map(branch)),
    total > SHOWN && h("a.note", { href: all }, `and ${number(total - SHOWN)} more`),
  );
}

/** The keywords that most of the topics have, the largest topic's first. */
function sharedWords(topics) {
  const byWord = Map.groupBy(
    topics.flatMap((topic) => topic.keywords),
    (word) => word.toLowerCase(),
  );
  const ranked = [...byWord.values()].sort((a, b) => b.length - a.length);
  return ranked.slice(0, 3).map(([word]) => word);
}
