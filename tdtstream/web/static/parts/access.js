// Entering and forgetting a token.

import * as api from "../api.js";
import { h } from "../dom.js";
import { state } from "../state.js";
import { forgetCommands } from "./commands.js";
import { ask, field } from "./dialog.js";
import { button, empty } from "./pieces.js";

/** A token is often copied with the header that carries it. */
const HEADER_WORDS = /^\s*(authorization:\s*)?bearer\s+/i;

function useToken(token) {
  if (!token) forgetCommands();
  api.setToken(token);
  location.reload();
}

function signIn() {
  const input = h("input", { name: "token", type: "password", required: true });
  ask({
    title: "Sign in",
    body: field(
      "Token",
      input,
      "The read token or the edit token. This browser keeps it until you sign out.",
    ),
    verb: "Sign in",
    async submit(form) {
      const token = form.get("token").replace(HEADER_WORDS, "").trim();
      if (!/^[!-~]+$/.test(token)) throw new Error("That token is not accepted.");
      const status = await api.get("status", {}, { token }).catch((error) => {
        throw error.status === 401 ? new Error("That token is not accepted.") : error;
      });
      if (state.connection === "live" && !status.can_edit)
        throw new Error("That is not the edit token.");
      useToken(token);
    },
  });
}

export function signInPrompt() {
  const advice = ["This server answers only to its http.read_token or http.edit_token.", h("br")];
  return empty("A token is needed", [
    advice,
    button("Enter a token", signIn, { class: "primary" }),
  ]);
}

export function accessButton() {
  if (state.connection !== "live") return null;
  return [
    !state.status.can_edit && button("Sign in to edit", signIn),
    api.hasToken() && button("Sign out", () => useToken(null)),
  ];
}
