// The dry run: paste an article, and see where it would go and why.

import * as api from "../api.js";
import { h } from "../dom.js";
import { count, percent } from "../format.js";
import { follow, streamField } from "../parts/actions.js";
import { bars } from "../parts/charts.js";
import { field } from "../parts/dialog.js";
import { button, colourOf, empty, headline, meta, section, words } from "../parts/pieces.js";
import { refresh, state } from "../state.js";
import { matchedWatches } from "./watches.js";

const VERDICTS = {
  meaning: "It tells the story of a topic in another language, and would join it.",
  reprint: "It is a reprint of an article in a topic, and would join it whatever the scores.",
  rule: "It names a known topic, and would join it whatever the scores.",
};

/** The latest trial, kept so that Back from a candidate returns to it. */
let trial = { article: { title: "", text: "" } };

/** It is run again at each refresh, since a kept answer could hold a headline taken down since. */
export async function load() {
  if (!trial.tried) return trial;
  const { article } = trial;
  return api.post("dry-run", article).then(
    (result) => ({ article, result }),
    (error) => ({ article, error }),
  );
}

export const title = () => "Dry run";

function onsubmit(event) {
  event.preventDefault();
  trial = { article: Object.fromEntries(new FormData(event.target)), tried: true };
  // The redrawn button is enabled again.
  event.target.querySelector(".primary").disabled = true;
  refresh();
}

export function draw({ article, result, error }) {
  const form = h(
    "form.trial",
    { onsubmit },
    field(
      "Title",
      h("input", { name: "title", value: article.title, autocomplete: "off", dir: "auto" }),
    ),
    field("Text", h("textarea", { name: "text", rows: 14, dir: "auto" }, article.text)),
    streamField(article.stream),
    h(
      "div.tools",
      null,
      h("button.primary", null, "Try it"),
      result && state.status?.can_edit && button("Follow as a topic…", () => follow(article)),
    ),
    h("p.error", { role: "alert" }, error?.message),
  );
  const prompt = empty(
    "Where would it go?",
    "See the topics that an article could join, the words behind them, and its tags.",
  );
  return h(
    "div.two-columns.even",
    null,
    section("Dry run", "nothing is stored or changed", form),
    h("div", null, result ? findings(result) : prompt),
  );
}

function findings({ candidates, tags, keywords, words: usable, lang, watches }) {
  const joins = candidates.find(({ chosen }) => chosen);
  const verdict = !usable
    ? "It has no usable words, and would be skipped."
    : joins
      ? (VERDICTS[joins.decided_by] ?? "It would join a topic.")
      : "It would be a first story.";
  const shares = tags?.map(({ tag, share, confidence }) => ({
    // Rounding must not turn a high chance into a certainty.
    label: `${tag} (${percent(Math.min(confidence, 0.99))} sure)`,
    share,
    colour: colourOf(tag),
  }));
  const noTags = tags ? "No tag fits." : "No tagger is set for this language.";
  return [
    section(
      "Candidates",
      `language: ${lang}`,
      h("p.verdict", null, verdict),
      h("ol.candidates", null, candidates.map(candidate)),
    ),
    section(
      "Tags",
      shares?.length > 0 && "and their shares",
      shares?.length ? bars(shares) : h("p.note", null, noTags),
      words(keywords),
    ),
    matchedWatches(watches),
  ];
}

function candidate(topic) {
  const figure = (name, value) =>
    h("div.figure", null, h("b", null, value), h("small", null, name));
  const evidence = Object.entries(topic.evidence).map(
    ([name, value]) => `${name.replaceAll("_", " ")} ${Number(value.toFixed(2))}`,
  );
  return h(
    "li",
    { class: topic.chosen && "chosen" },
    h(
      "div",
      null,
      headline(topic),
      meta(
        topic.chosen && h("span.badge.confirmed", null, "Joins"),
        count(topic.size, "article"),
        words(topic.shared_words),
      ),
      meta(evidence),
    ),
    figure("z-score", topic.z ? topic.z.toFixed(1) : "–"),
    figure("score", topic.score.toFixed(2)),
  );
}
