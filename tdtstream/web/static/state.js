// What the views share: the address, and the latest word from the server.

import { queryString } from "./api.js";

export const state = {
  /** "connecting", "live", "lost", or "locked" when a token is needed. */
  connection: "connecting",
  status: null,
  filters: { streams: [], tags: [] },
  paused: false,
  /** Whether the last attempt to refresh the page failed. */
  stale: false,
};

/** The address, such as "#/topics/ID?order=oldest", in parts. */
export function route() {
  const { pathname, searchParams } = new URL(`http://route/${location.hash.replace(/^#\/*/, "")}`);
  const [, name, id] = pathname.split("/");
  return { path: pathname, name, id, query: Object.fromEntries(searchParams) };
}

/** The filters, which follow the reader from view to view. */
export function filters() {
  const { stream, tag } = route().query;
  return { stream, tag };
}

export const linkTo = (path, query = {}) => `#${path}${queryString({ ...filters(), ...query })}`;
export const topicLink = (id) => linkTo(`/topics/${encodeURIComponent(id)}`);
export const storylineLink = (id) => linkTo(`/storylines/${encodeURIComponent(id)}`);

/** This page with some parameters changed, from its first item. */
export function linkWith(query) {
  const here = route();
  return linkTo(here.path, { ...here.query, cursor: null, ...query });
}

/** Whether the reader is at work on the page, which must then hold still. */
export const isHeld = () =>
  !getSelection().isCollapsed || document.querySelector("dialog") !== null;

export const go = (link) => location.assign(link);
export const refresh = () => dispatchEvent(new Event("refresh"));
