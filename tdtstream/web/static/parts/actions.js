// Corrections: each asks first, sends a command, and reports what really happened.

import * as api from "../api.js";
import { h, update } from "../dom.js";
import { count } from "../format.js";
import { filters, go, state, topicLink } from "../state.js";
import * as commands from "./commands.js";
import { figure } from "./controls.js";
import { ask, field } from "./dialog.js";
import { button, nameOf } from "./pieces.js";

const ACTOR = "tdtstream.actor";
const ERASURE =
  "Its title and link are erased for good. It is refused in every stream until that ban is lifted.";

export const quote = (text) => h("blockquote", { dir: "auto" }, text);
const list = (text) =>
  text
    .split(/[,、，]/)
    .map((item) => item.trim())
    .filter(Boolean);
export const input = (name, attributes) => h("input", { name, autocomplete: "off", ...attributes });

/**
 * `send(form)` gives a path and its body. `opens(events)` may give the address to go to.
 * `about` holds the topics, storylines and articles that a refusal may name.
 */
export function command({ body, send, done, opens, about = [], ...question }) {
  const name = input("actor", {
    value: localStorage.getItem(ACTOR),
    placeholder: "dashboard",
    maxlength: 100,
  });
  ask({
    ...question,
    body: [...body, field("Your name, for the record", name)],
    async submit(form, dialog) {
      const actor = form.get("actor").trim();
      localStorage.setItem(ACTOR, actor);
      const [path, fields] = send(form);
      const names = new Map(about.map(idAndName));
      const choice = dialog.querySelector("[name=choice]:checked");
      if (choice) names.set(choice.value, choice.nextSibling.textContent);
      const events = await commands.send({
        path,
        fields,
        actor: actor || "dashboard",
        verb: question.verb,
        done,
        names,
        isWatched: () => dialog.open,
      });
      // A reader who has closed the dialog has moved on, and is taken nowhere.
      const address = events && dialog.open && opens?.(events);
      if (address) go(address);
    },
  });
}

const idAndName = (subject) =>
  "article_id" in subject
    ? [subject.article_id, subject.title || "Untitled article"]
    : [subject.topic_id ?? subject.parent_id, subject.name ?? nameOf(subject)];

const opened =
  (type, key = "topic_id") =>
  (events) =>
    topicLink(events.find((event) => event.type === type)[key]);

export const option = (id, name, note, lang) =>
  h(
    "label",
    { "data-key": id },
    h("input", { type: "radio", name: "choice", value: id, required: true }),
    h("bdi", { lang }, name),
    h("small", null, note),
  );

export function chosen(form, what) {
  if (!form.has("choice")) throw new Error(`Choose ${what}.`);
  return form.get("choice");
}

/** Choose a live topic of the same stream: one close to `title`, or any by search. */
function picker(topic, title) {
  const { stream, lang } = topic;
  // These are only suggestions, so a detector that cannot be asked is no error.
  const closest = api.post("dry-run", { title, stream, lang }).then(
    ({ candidates }) => candidates.map((candidate) => ({ ...candidate, lang, state: "live" })),
    () => [],
  );
  const options = h("div.options", { role: "radiogroup", "aria-label": "Topic" });
  const offer = (other) =>
    option(other.topic_id, nameOf(other), count(other.size, "article"), other.lang);
  const search = async () => {
    const q = box.value;
    const { topics, next, total } = await api.topics({ q, stream, state: "live", limit: 30 });
    const suggested = q ? [] : [...(await closest), ...topic.related];
    if (q !== box.value) return;
    const offered = new Map([...suggested, ...topics].map((other) => [other.topic_id, other]));
    offered.delete(topic.topic_id);
    const others = [...offered.values()].filter((other) => other.state === "live");
    update(
      options,
      others.length ? others.map(offer) : h("p.note", null, "No other live topic matches."),
      next && h("p.note", null, `Some of ${figure(total)} live topics. Type to find the others.`),
    );
  };
  const box = input(null, { type: "search", maxlength: 500, autofocus: true, oninput: search });
  search();
  return [field("Find a topic", box), options];
}

export function streamField(preset = filters().stream) {
  const { streams } = state.filters;
  const entry = ({ name }) => h("option", { value: name, selected: name === preset }, name);
  return (
    streams.length > 0 &&
    h(
      "div",
      { hidden: streams.length === 1 },
      field("Stream", h("select", { name: "stream" }, streams.map(entry))),
    )
  );
}

export function follow(example) {
  command({
    title: "Follow a topic",
    verb: "Follow",
    body: [
      h(
        "p",
        null,
        "A followed topic never expires and is never absorbed. It gathers articles from now on.",
      ),
      field("Name", input("name", { required: true, maxlength: 500, value: example?.title })),
      field(
        "An example article",
        h("textarea", { name: "example", rows: 4 }, example && `${example.title}\n${example.text}`),
        "Its first line is the title. To follow a name or some words, add a watch instead.",
      ),
      streamField(example?.stream),
    ],
    send(form) {
      const [title, ...text] = form.get("example").trim().split("\n");
      const pasted = text.length ? { title, text: text.join("\n") } : { text: title };
      const fields = { name: form.get("name"), stream: form.get("stream") ?? undefined };
      return ["topics", { ...fields, examples: title ? [pasted] : [] }];
    },
    done: "Following.",
    opens: opened("topic.followed"),
  });
}

export function rename(topic) {
  command({
    title: "Rename this topic",
    verb: "Rename",
    body: [
      field(
        "Headline",
        input("headline", { value: topic.headline, required: true, maxlength: 500 }),
      ),
    ],
    send: (form) => [`${api.topicPath(topic.topic_id)}/rename`, { headline: form.get("headline") }],
    about: [topic],
    done: "Renamed.",
  });
}

export function merge(topic) {
  const effect = `Its ${count(topic.size, "article")} will move to the topic that you choose, and its address will lead there.`;
  command({
    title: "Merge this topic into another?",
    verb: "Merge",
    danger: true,
    body: [
      quote(nameOf(topic)),
      h("p", null, effect),
      ...picker(topic, [topic.headline, ...topic.keywords].join(" ")),
    ],
    send: (form) => [`${api.topicPath(topic.topic_id)}/merge`, { into: chosen(form, "a topic") }],
    about: [topic],
    done: "Merged.",
    opens: opened("topic.merged", "into"),
  });
}

export function close(topic) {
  command({
    title: "Close this topic?",
    verb: "Close the topic",
    danger: true,
    body: [quote(nameOf(topic)), h("p", null, "It stays searchable, but takes no more articles.")],
    send: () => [`${api.topicPath(topic.topic_id)}/close`, {}],
    about: [topic],
    done: "Closed.",
  });
}

export function split(topic, articles) {
  const articleIds = articles.map((article) => article.article_id);
  command({
    title: `Split off ${count(articleIds.length, "article")}?`,
    verb: "Split",
    body: [h("p", null, "They form a new topic, and the two are not merged again.")],
    send: () => [`${api.topicPath(topic.topic_id)}/split`, { article_ids: articleIds }],
    about: [topic, ...articles],
    done: "Split off into a new topic.",
    opens: opened("topic.split"),
  });
}

export function move(topic, article) {
  command({
    title: "Move this article",
    verb: "Move",
    body: [quote(article.title), ...picker(topic, article.title)],
    send: (form) => [
      "articles/move",
      { article_id: article.article_id, topic_id: chosen(form, "a topic") },
    ],
    about: [topic, article],
    done: "Moved.",
  });
}

export function retag(topic, article) {
  const held = article.tags.map(({ tag }) => tag);
  const box = (tag) =>
    h(
      "label",
      null,
      h("input", { type: "checkbox", name: "tag", value: tag, checked: held.includes(tag) }),
      h("bdi", null, tag),
    );
  const tags = [...new Set([...held, ...state.filters.tags])];
  command({
    title: "Retag this article",
    verb: "Retag",
    body: [
      quote(article.title),
      tags.length > 0 &&
        h("div.options.across", { role: "group", "aria-label": "Tags" }, tags.map(box)),
      field("Other tags", input("others"), "With commas between."),
    ],
    send(form) {
      const chosenTags = [...form.getAll("tag"), ...list(form.get("others"))];
      return [
        "articles/retag",
        { article_id: article.article_id, stream: topic.stream, tags: chosenTags },
      ];
    },
    about: [article],
    done: "Retagged.",
  });
}

export function takeDown(topic, article) {
  const reprints =
    article.reprint_count > 0 && h("p", null, "Its reprints stay. You will be offered them next.");
  command({
    title: "Take this article down?",
    verb: "Take down",
    danger: true,
    body: [quote(article.title), h("p", null, ERASURE), reprints],
    send: () => [
      "articles/take-down",
      { article_id: article.article_id, stream: topic.stream, everywhere: true },
    ],
  });
}

/** For a command or an entry of history: the way to undo it, or else who has. */
export function undoButton({ command_id: id, kind, can_undo: canUndo, undone_by: undoer }, what) {
  if (undoer !== null)
    return h("span.note", null, "undone", undoer && [" by ", h("bdi", null, undoer)]);
  const isBan = ["take_down", "removed"].includes(kind);
  const verb = isBan ? "Lift the ban" : "Undo";
  const effect = isBan
    ? "The article stays erased, but is taken if it is sent again."
    : "What has happened since stays, as far as it can.";
  const undo = () =>
    command({
      title: isBan ? "Lift this ban?" : "Undo this?",
      verb,
      body: [quote(what), h("p", null, effect)],
      send: () => [commands.undoPath(id), {}],
      done: isBan ? "The ban is lifted." : "Undone.",
    });
  return canUndo && state.status?.can_edit && button(`${verb}…`, undo, { class: "small" });
}

export function takeDownByName() {
  const preview = h("div", { "aria-live": "polite" });
  // An id means an article in one stream only, and a URL means the same in all.
  const stream = () => (kind.value === "url" ? undefined : filters().stream);
  const target = () => ({ [kind.value]: box.value.trim(), stream: stream() });
  let timer;
  const lookUp = async () => {
    const asked = JSON.stringify(target());
    const { articles } = box.value.trim() ? await api.get("articles", target()) : { articles: [] };
    if (asked !== JSON.stringify(target())) return;
    const none = h(
      "p.note",
      null,
      "No stored article matches. It can still be refused in advance.",
    );
    update(preview, articles.length ? articles.map(({ title }) => quote(title)) : none);
  };
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(lookUp, 300);
  };
  const kind = h(
    "select",
    { oninput },
    h("option", { value: "url" }, "URL"),
    h("option", { value: "article_id" }, "Id"),
  );
  const box = input("article", { required: true, autofocus: true, maxlength: 4096, oninput });
  command({
    title: "Take an article down?",
    verb: "Take down",
    danger: true,
    body: [
      h("div.pair", null, field("Named by", kind), field("Article", box)),
      preview,
      h("p", null, ERASURE),
    ],
    send: () => ["articles/take-down", { ...target(), everywhere: true }],
  });
}
