// The articles of one topic that are ticked for a split. They may lie on several of its pages.

import * as api from "../api.js";

let topicId = null;
const rows = new Map();

export const has = (article) => rows.has(article.article_id);
export const clear = () => rows.clear();

export function set(article, isTicked) {
  if (isTicked) rows.set(article.article_id, article);
  else rows.delete(article.article_id);
}

/** The ticked articles, and the reprints that go with them. */
export const articles = () => [...rows.values()].flatMap((row) => [row, ...row.reprints]);

/** Untick whatever has left the topic, by anyone's doing. `listed` is the page that is shown. */
export async function reconcile(topic, listed) {
  if (topicId !== topic.topic_id) clear();
  topicId = topic.topic_id;
  const find = async (id) =>
    listed.find((article) => article.article_id === id) ??
    (await api.get("articles", { article_id: id, stream: topic.stream })).articles[0];
  const check = async (id) => {
    const article = await find(id);
    if (article?.topic_id !== topic.topic_id) rows.delete(id);
    else if (rows.has(id)) rows.set(id, article);
  };
  await Promise.all([...rows.keys()].map(check));
}
