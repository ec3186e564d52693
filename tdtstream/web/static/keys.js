// Keyboard shortcuts.

import { showKeys, TABS, togglePause, toggleTheme } from "./frame.js";
import { go, linkTo } from "./state.js";

const SHORTCUTS = new Map([
  ["/", () => document.getElementById("q").select()],
  ["j", () => step(1)],
  ["k", () => step(-1)],
  ["[", () => turn("prev")],
  ["]", () => turn("next")],
  ["p", togglePause],
  ["t", toggleTheme],
  ["?", showKeys],
  ...TABS.map(([view], index) => [String(index + 1), () => go(linkTo(`/${view}`))]),
]);

export function watchKeys() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (document.querySelector("dialog")) return;
    if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
      if (event.key === "Escape") event.target.blur();
    } else if (SHORTCUTS.has(event.key)) {
      event.preventDefault();
      SHORTCUTS.get(event.key)();
    }
  });
}

const turn = (rel) => document.querySelector(`main a[rel=${rel}]`)?.click();

function step(by) {
  const items = [...document.querySelectorAll("main .item")];
  const next = items[Math.max(items.indexOf(document.activeElement) + by, 0)];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}
