// Commands on their way. One that has left cannot be called back, so it is shown until answered.
// They are kept in the browser's storage, where a reloaded page and other tabs see them too.

import * as api from "../api.js";
import { h, update } from "../dom.js";
import { count } from "../format.js";
import { refresh, state, storylineLink, topicLink } from "../state.js";
import { ask, toast } from "./dialog.js";
import { button } from "./pieces.js";

const PREFIX = "tdtstream.command.";

/** The ids about which this tab has a request under way. */
const asking = new Set();

const keys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
const stored = () => keys().map((key) => JSON.parse(localStorage.getItem(key)));

function keep(command) {
  localStorage.setItem(PREFIX + command.id, JSON.stringify(command));
  drawCommands();
}

function forget({ id }) {
  localStorage.removeItem(PREFIX + id);
  drawCommands();
}

export const forgetCommands = () => keys().forEach((key) => localStorage.removeItem(key));

/** The server's reason as a sentence, with the names that the reader knows in place of ids. */
function inWords(reason, names) {
  let text = reason
    .replace(/^command \S+ is unknown, /, "it is unknown, ")
    .replace(/^command \S+ has replaced it/, "a later command has replaced it")
    .replace(/^(\w+)(\.\d+)?: (?=must )/, "$1 ")
    .replace(/^actor /, "your name ");
  for (const [id, name] of names) {
    for (const noun of ["topic", "storyline", "article"]) {
      text = text.replace(`${noun} '${id}'`, () => `${noun} “${name}”`);
      text = `${text} `.replace(`${noun} ${id} `, () => `“${name}” `).trimEnd();
    }
  }
  text = text.replace(/\b(topic|storyline) [0-9a-f]{24}\b/g, "the other $1");
  return `${text[0].toUpperCase()}${text.slice(1)}${text.endsWith(".") ? "" : "."}`;
}

/**
 * Send a command once. Gives its events, or null while it is pending.
 * `done` says that it succeeded. A takedown has none, and says what it removed.
 * A refusal is thrown while `isWatched()`, and otherwise listed.
 */
export async function send({ path, fields, actor, verb, done, names, isWatched }) {
  const request = JSON.stringify([path, fields]);
  if (stored().some((other) => other.request === request && !other.refusal)) {
    throw new Error("This has been sent already, and is still pending.");
  }
  // randomUUID exists only on localhost and over TLS.
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const command = { id, request, actor, verb, done, names: [...names], at: Date.now() };
  asking.add(id);
  keep(command);
  try {
    return settle(command, await api.post(path, { ...fields, actor, command_id: id }));
  } catch (error) {
    // Kafka may have taken it though the answer was lost, so it stays pending.
    if (error.isOutage) keep({ ...command, doubt: inWords(error.message, []) });
    else if (!isWatched()) refuse(command, error);
    else {
      forget(command);
      throw new Error(inWords(error.message, names));
    }
    return null;
  } finally {
    asking.delete(id);
  }
}

export const undoPath = (id) => `commands/${encodeURIComponent(id)}/undo`;

/** Send a command that follows from another, under the same name and with no question. */
function followUp({ actor }, path, fields, verb, done) {
  const request = { path, fields, actor, verb, done, names: [], isWatched: () => false };
  return send(request).catch((error) => toast(error.message));
}

function settle(command, outcome) {
  if (outcome.status === "pending") return null;
  forget(command);
  const undo = () => followUp(command, undoPath(command.id), {}, "Undo", "Undone.");
  // What a takedown has erased, no undo brings back.
  const canUndo = outcome.can_undo && !outcome.removed.length;
  if (command.done) toast(command.done, canUndo && button("Undo", undo));
  else reportTakedown(command, outcome.removed);
  refresh();
  return outcome.events;
}

function reportTakedown(command, removed) {
  const streams = [...new Set(removed.map(({ stream }) => stream))];
  const where = state.filters.streams.length > 1 ? ` in ${streams.join(", ")}` : "";
  const summary = removed.length
    ? `Took down ${count(removed.length, "article")}${where}.`
    : "No article matched, so none was removed. Any that comes will be refused.";
  const remains = removed.some(({ reprints, quoted_by: names }) => reprints.length + names.length);
  if (!remains) return toast(summary);
  const reprints = removed.flatMap(({ stream, reprints }) =>
    reprints.map((each) => ({ ...each, stream })),
  );
  const names = removed.flatMap((each) => each.quoted_by);
  const takeDown = async () => {
    for (const { article_id, stream } of reprints) {
      const fields = { article_id, stream, everywhere: true };
      await followUp(command, "articles/take-down", fields, "Take down", "Reprint taken down.");
    }
  };
  const reprint = ({ article_id: id, source, url }) =>
    h("li", null, h("bdi", null, [source, url].filter(Boolean).join(": ") || id));
  const name = ({ kind, id, name }) => {
    const href = kind === "topic" ? topicLink(id) : storylineLink(id);
    const onclick = ({ target }) => target.closest("dialog").close();
    return h("li", null, h("a", { href, onclick, dir: "auto" }, name));
  };
  ask({
    title: "Some of its text is still here",
    verb: reprints.length > 0 && `Take down ${count(reprints.length, "reprint")}`,
    danger: true,
    body: [
      h("p", null, summary),
      reprints.length > 0 && [
        h("p", null, "These have the same text:"),
        h("ul.remains", null, reprints.map(reprint)),
      ],
      names.length > 0 && [
        h("p", null, "These names, which people gave, still quote its title:"),
        h("ul.remains", null, names.map(name)),
      ],
    ],
    submit: takeDown,
  });
}

const refuse = (command, error) =>
  keep({ ...command, refusal: inWords(error.message, command.names) });

/** Ask what has become of each pending command. */
export function checkCommands() {
  const check = async (command) => {
    asking.add(command.id);
    try {
      settle(command, await api.get(`commands/${command.id}`));
    } catch (error) {
      if (error.status === 409) refuse(command, error);
    } finally {
      asking.delete(command.id);
    }
  };
  stored()
    .filter(({ id, refusal }) => !refusal && !asking.has(id))
    .forEach(check);
}

export function drawCommands() {
  const row = (command) => {
    const { id, verb, refusal, doubt, at } = command;
    const sent = `Sent at ${new Date(at).toLocaleTimeString()}.`;
    const fate = doubt
      ? `${doubt} It may still be carried out.`
      : "It takes effect once the detector reaches it.";
    return h(
      "p",
      { "data-key": id, class: refusal && "refused" },
      h("strong", null, `${verb}: ${refusal ? "refused" : "pending"}. `),
      h("span", null, refusal ?? `${sent} ${fate}`),
      button("Dismiss", () => forget(command)),
    );
  };
  const commands = stored().sort((a, b) => a.at - b.at);
  update(document.getElementById("commands"), commands.map(row));
}
