// A topic's history in words: what came in, from where, and by whom.

import { h } from "../dom.js";
import { count } from "../format.js";
import { storylineLink, topicLink } from "../state.js";
import { undoButton } from "./actions.js";
import { articleTitle, time } from "./pieces.js";

const articles = (entry) => (entry.articles ? count(entry.articles, "article") : "articles");
const other = ({ other_id: id, other_name: name }) =>
  h("a", { href: topicLink(id), dir: "auto" }, name ?? "another topic");
const quoted = ({ title }, lead) => title && [lead, h("q", { dir: "auto" }, title)];
const sample = (entry) => quoted(entry, entry.articles === 1 ? ": " : ", such as ");

const WORDINGS = {
  followed: () => "Followed",
  confirmed: () => "Confirmed by independent reports",
  trending: (entry) => ["Alert", entry.title !== null && [": ", articleTitle(entry)]],
  absorbed: (entry) => [`Absorbed a topic of ${articles(entry)}`, quoted(entry, ": ")],
  split_from: (entry) => [`Split, with ${articles(entry)}, from `, other(entry)],
  split_off: (entry) => [`Split off ${articles(entry)} as `, other(entry)],
  moved_in: (entry) => [`Gained ${articles(entry)} from `, other(entry), sample(entry)],
  moved_out: (entry) => [`Lost ${articles(entry)} to `, other(entry), sample(entry)],
  removed: ({ cause }) => `An article was ${cause === "takedown" ? "taken down" : "deleted"}`,
  regrouped: ({ other_id: id, other_name: name }) =>
    name
      ? ["Joined the storyline ", h("a", { href: storylineLink(id), dir: "auto" }, name)]
      : "Changed or left its storyline",
  relabelled: () => "Renamed",
  closed: ({ cause }) => (cause === "command" ? "Closed" : `Closed (${cause})`),
  reopened: () => "Reopened",
};

export function history(topic, milestones) {
  const row = (at, ...what) =>
    h("li", null, time(at, topic.stream) ?? h("span"), h("span", null, what));
  const milestone = (entry) => {
    const wording = () => WORDINGS[entry.kind](entry);
    const undo = undoButton(entry, h("span", null, wording()).textContent);
    const actor = entry.actor && [", by ", h("bdi", null, entry.actor)];
    return row(entry.at, wording(), actor, undo && [" ", undo]);
  };
  return h(
    "ol.history",
    null,
    !topic.followed && topic.first_at && row(topic.first_at, "Earliest article"),
    milestones.map(milestone),
  );
}
