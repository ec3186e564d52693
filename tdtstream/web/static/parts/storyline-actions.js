// Corrections to storylines.

import * as api from "../api.js";
import { h, update } from "../dom.js";
import { count } from "../format.js";
import { storylineLink } from "../state.js";
import { chosen, command, input, option, quote } from "./actions.js";
import { field } from "./dialog.js";
import { nameOf } from "./pieces.js";

const OFFERED = 15;

const pathOf = (storyline) => `storylines/${encodeURIComponent(storyline.parent_id)}`;

/** Choose another storyline of the subject's stream, or `withTopics` a topic that is in none. */
function picker({ stream, parent_id: own }, withTopics) {
  const options = h("div.options", { role: "radiogroup", "aria-label": "Storyline" });
  const search = async () => {
    const query = { q: box.value, stream, limit: OFFERED };
    const [found, loose] = await Promise.all([
      api.get("storylines", query),
      withTopics ? api.get("topics", query) : { topics: [] },
    ]);
    if (query.q !== box.value) return;
    const isOffered = (other) => other.parent_id !== own && !other.archived;
    const offers = [
      ...found.storylines
        .filter(isOffered)
        .map((each) => option(each.parent_id, each.name, count(each.topic_count, "topic"))),
      ...loose.topics
        .filter((topic) => isOffered(topic) && topic.storyline === null)
        .map((topic) => option(topic.topic_id, nameOf(topic), "begins a storyline")),
    ];
    update(
      options,
      offers.length ? offers : h("p.note", null, "Nothing else matches."),
      (found.next || loose.next) &&
        h("p.note", null, `Some of ${count(found.count, "storyline")}. Type to find the others.`),
    );
  };
  const box = input(null, { type: "search", maxlength: 500, autofocus: true, oninput: search });
  search();
  return [field(withTopics ? "Find a storyline or a topic" : "Find a storyline", box), options];
}

export function rename(storyline) {
  const name = input("name", { value: storyline.name, required: true, maxlength: 500 });
  command({
    title: "Rename this storyline",
    verb: "Rename",
    body: [field("Name", name)],
    send: (form) => [`${pathOf(storyline)}/rename`, { name: form.get("name") }],
    about: [storyline],
    done: "Renamed.",
  });
}

export function merge(storyline) {
  const effect = "Its topics will move to the storyline that you choose. This cannot be undone.";
  command({
    title: "Merge this storyline into another?",
    verb: "Merge",
    danger: true,
    body: [quote(storyline.name), h("p", null, effect), ...picker(storyline, false)],
    send: (form) => [`${pathOf(storyline)}/merge`, { into: chosen(form, "a storyline") }],
    about: [storyline],
    done: "Merged.",
    opens: (events) => storylineLink(events.find(({ into }) => into).into),
  });
}

export function join(topic) {
  command({
    title: "Put this topic in a storyline",
    verb: "Join",
    body: [quote(nameOf(topic)), ...picker(topic, true)],
    send: (form) => [
      `${api.topicPath(topic.topic_id)}/join`,
      { parent_id: chosen(form, "a storyline") },
    ],
    about: [topic],
    done: "Joined.",
  });
}

export function leave(topic) {
  command({
    title: "Take this topic out of its storyline?",
    verb: "Take out",
    body: [quote(nameOf(topic)), h("p", null, "It stays out until a person puts it in one.")],
    send: () => [`${api.topicPath(topic.topic_id)}/leave`, {}],
    about: [topic],
    done: "Taken out.",
  });
}
