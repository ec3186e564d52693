// The search box. Each search is one entry of the history, however many keys it took to type.

import { go, linkTo, linkWith, route } from "./state.js";

const TYPING_MS = 200;
/** Results that have stood for this long have been read, and Back should find them. */
const READING_MS = 2000;

const input = document.getElementById("q");
let timer;
/** The search that is still being typed, if any. */
let draft = null;

function isCorrection(q) {
  if (!draft) return false;
  const isRecent = Date.now() - draft.at < READING_MS;
  return q.startsWith(draft.q) || (q !== "" && isRecent && draft.q.startsWith(q));
}

function search() {
  clearTimeout(timer);
  const { name, id, query } = route();
  const [q, isList] = [input.value.trim(), name === "topics" && !id];
  if (isList && q === (query.q ?? "")) return;
  const link = isList ? linkWith({ q }) : linkTo("/topics", { q });
  if (isCorrection(q)) location.replace(link);
  else go(link);
  draft = { q, at: Date.now(), address: location.hash };
}

function followAddress() {
  if (draft?.address === location.hash) return;
  clearTimeout(timer);
  draft = null;
  input.value = route().query.q ?? "";
}

export function watchSearch() {
  input.oninput = (event) => {
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(search, TYPING_MS);
  };
  input.addEventListener("compositionend", search);
  input.onblur = () => (draft = null);
  input.form.onsubmit = (event) => {
    event.preventDefault();
    search();
    document.getElementById("view").focus({ preventScroll: true });
  };
  addEventListener("hashchange", followAddress);
  followAddress();
}
