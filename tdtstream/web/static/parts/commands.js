// Commands on their way. One that has left cannot be called back, so it is shown until answered.
// They are kept in the browser's storage, where a reloaded page and other tabs see them too.

import * as api from "../api.js";
import { h, update } from "../dom.js";
import { refresh } from "../state.js";
import { toast } from "./dialog.js";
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
  let text = reason.replace(/^(\w+)(\.\d+)?: (?=must )/, "$1 ").replace(/^actor /, "your name ");
  for (const [id, name] of names) {
    for (const noun of ["topic", "article"]) {
      text = text.replace(`${noun} '${id}'`, () => `${noun} “${name}”`);
      text = `${text} `.replace(`${noun} ${id} `, () => `“${name}” `).trimEnd();
    }
  }
  return `${text[0].toUpperCase()}${text.slice(1)}${text.endsWith(".") ? "" : "."}`;
}

/**
 * Send a command once. Gives its events, or null while it is pending.
 * A refusal is thrown while `isWatched()`, and otherwise listed.
 */
export async function send({ path, fields, actor, verb, done, names, isWatched }) {
  const request = JSON.stringify([path, fields]);
  if (stored().some((other) => other.request === request && !other.refusal)) {
    throw new Error("This has been sent already, and is still pending.");
  }
  // randomUUID exists only on localhost and over TLS.
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const command = { id, request, verb, done, names: [...names], at: Date.now() };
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

function settle(command, { status, events }) {
  if (status === "pending") return null;
  forget(command);
  toast(command.done);
  refresh();
  return events;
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
