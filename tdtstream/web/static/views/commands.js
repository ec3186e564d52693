// What people have done, and the way to undo it.

import * as api from "../api.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { undoButton } from "../parts/actions.js";
import { pager } from "../parts/controls.js";
import { meta, nothing, section, time } from "../parts/pieces.js";
import { filters, topicLink } from "../state.js";

const KINDS = {
  follow: "Followed a topic",
  move: "Moved an article",
  retag: "Retagged an article",
  merge: "Merged two topics",
  split: "Split a topic",
  rename: "Renamed a topic",
  close: "Closed a topic",
  take_down: "Took an article down",
  regroup: "Changed a topic's storyline",
  rename_storyline: "Renamed a storyline",
  merge_storylines: "Merged two storylines",
  undo: "Undid a command",
};

export const load = ({ query: { cursor } }) =>
  api.get("commands", { stream: filters().stream, cursor });
export const title = () => "Corrections";

export const draw = ({ commands, count, next }) =>
  section(
    "Corrections",
    [h("span.total", null, number(count)), pager(next, "above")],
    commands.length
      ? h("ul.briefs", null, commands.map(row))
      : nothing("No corrections", "What people merge, rename or take down is listed here."),
    pager(next, "below"),
  );

function row(command) {
  const { command_id: id, kind, headline, article_id: article } = command;
  return h(
    "li",
    { "data-key": id },
    h("b", null, KINDS[kind]),
    headline && [": ", h("a.item", { href: topicLink(command.topic_id), dir: "auto" }, headline)],
    meta(
      time(command.at, command.stream),
      command.actor && h("span", null, "by ", h("bdi", null, command.actor)),
      article && h("code", null, article),
      undoButton(command, KINDS[kind]),
    ),
  );
}
