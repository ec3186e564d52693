// Questions and brief notices.

import { h } from "../dom.js";
import { button } from "./pieces.js";

const TOAST_MS = 8000;
let toastTimer;

export function toast(message, offer) {
  const box = document.getElementById("toast");
  box.replaceChildren(h("p", null, message, offer));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), TOAST_MS);
}

export function field(label, control, hint) {
  return h("label.field", null, h("span", null, label), control, hint && h("small", null, hint));
}

/** Open a form. It closes once `submit(formData, dialog)` succeeds, or else shows the error. */
export function ask({ title, body, verb, danger, submit }) {
  const error = h("p.error", { role: "alert" });
  const confirm = verb && h(danger ? "button.danger" : "button.primary", null, verb);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (confirm.disabled) return;
    // What has been sent cannot be cancelled.
    [confirm.disabled, cancel.textContent, error.textContent] = [true, "Close", ""];
    try {
      await submit(new FormData(event.target), dialog);
      dialog.close();
    } catch (failure) {
      [confirm.disabled, cancel.textContent] = [false, "Cancel"];
      error.textContent = failure.message;
    }
  };
  // A stray Enter must not confirm what cannot be undone.
  const autofocus = danger && ![body].flat().some((part) => part?.querySelector?.("[autofocus]"));
  const cancel = button(verb ? "Cancel" : "Close", () => dialog.close(), { autofocus });
  const form = h(
    "form",
    { onsubmit },
    h("h2", null, title),
    body,
    error,
    h("footer", null, cancel, confirm),
  );
  const dialog = h("dialog", { "aria-label": title }, form);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}
