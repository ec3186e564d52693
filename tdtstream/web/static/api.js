// Talking to the server. The token travels in a header, never in an address.

const TOKEN = "tdtstream.token";
const SILENCE_MS = 10_000;

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether no real answer came: the network, a proxy or the server itself failed. */
  get isOutage() {
    return this.status === 0 || this.status >= 500;
  }
}

export const hasToken = () => localStorage.getItem(TOKEN) !== null;

export function setToken(token) {
  if (token) localStorage.setItem(TOKEN, token);
  else localStorage.removeItem(TOKEN);
}

/** Call `listener` when another tab signs in or out. */
export function onTokenChange(listener) {
  addEventListener("storage", ({ key }) => [TOKEN, null].includes(key) && listener());
}

export function queryString(values) {
  const given = Object.entries(values).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

function unreachable() {
  throw new ApiError(0, "The server cannot be reached.");
}

async function request(path, { token = localStorage.getItem(TOKEN), ...options } = {}) {
  const headers = { "content-type": "application/json" };
  if (token) headers.authorization = `Bearer ${token}`;
  const response = await fetch(`api/${path}`, { headers, ...options }).catch(unreachable);
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, detail ?? `The server answered ${response.status}.`);
}

export async function get(path, query = {}, options = {}) {
  return (await request(path + queryString(query), options)).json().catch(unreachable);
}

export async function post(path, body) {
  const response = await request(path, { method: "POST", body: JSON.stringify(body) });
  return response.json().catch(unreachable);
}

/** A page of topics, with the `total` of all pages as `{ count, exact }`. */
export async function topics({ limit, cursor, ...filter }) {
  const page = await get("topics", { ...filter, limit, cursor });
  const isAll = !cursor && !page.next;
  const total = isAll ? { count: page.topics.length } : await get("topic-count", filter);
  return { ...page, total };
}

/** The timeline, with the `total` of the topics that have an article in its time. */
export async function timeline({ hours, until, limit, ...filter }) {
  const found = await get("timeline", { ...filter, hours, until, limit });
  const period = { since: found.since, until: found.until };
  const isAll = found.lanes.length < limit;
  const total = isAll
    ? { count: found.lanes.length }
    : await get("topic-count", { ...filter, ...period });
  return { ...found, period, total };
}

export const topicPath = (id) => `topics/${encodeURIComponent(id)}`;

/** Yield the server's status each second, until it falls silent. EventSource sends no headers. */
export async function* pulse() {
  const watchdog = new AbortController();
  const arm = () => setTimeout(() => watchdog.abort(), SILENCE_MS);
  let timer = arm();
  try {
    const response = await request("pulse", { signal: watchdog.signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unread = "";
    for (let chunk; !(chunk = await reader.read()).done;) {
      clearTimeout(timer);
      timer = arm();
      const messages = (unread + chunk.value).split("\n\n");
      unread = messages.pop();
      if (messages.length) yield JSON.parse(messages.at(-1).slice("data: ".length));
    }
  } finally {
    clearTimeout(timer);
    watchdog.abort();
  }
}
