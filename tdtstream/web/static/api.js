// Talking to the server. The token travels in a header, never in an address.

const TOKEN = "tdtstream.token";
const SILENCE_MS = 10_000;

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => localStorage.getItem(TOKEN) !== null;

export function setToken(token) {
  if (token) localStorage.setItem(TOKEN, token);
  else localStorage.removeItem(TOKEN);
}

export function queryString(values) {
  const given = Object.entries(values).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

async function request(path, { token = localStorage.getItem(TOKEN), ...options } = {}) {
  const headers = { "content-type": "application/json" };
  if (token) headers.authorization = `Bearer ${token}`;
  const response = await fetch(`api/${path}`, { headers, ...options }).catch(() => {
    throw new ApiError(0, "The server cannot be reached.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, detail ?? `The server answered ${response.status}.`);
}

export async function get(path, query = {}, options = {}) {
  return (await request(path + queryString(query), options)).json();
}

export async function post(path, body) {
  return (await request(path, { method: "POST", body: JSON.stringify(body) })).json();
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
