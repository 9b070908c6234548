// Asks for a bearer token when the API wants one.

import { hasToken, useToken } from "./api.js";
import { fixed } from "./dom.js";

const dialog = /** @type {HTMLDialogElement} */ (fixed("#sign-in"));
const field = /** @type {HTMLInputElement} */ (fixed("#token"));

/** @param {string} refusal the API's words, shown if a token has been tried */
export function askForToken(refusal) {
  if (dialog.open) return;
  fixed("#refusal").textContent = hasToken() ? refusal : "";
  useToken("");
  dialog.showModal();
}

export function isAskingForToken() {
  return dialog.open;
}

/** @param {() => void} retry */
export function whenSignedIn(retry) {
  dialog.addEventListener("close", () => {
    useToken(field.value.trim().replace(/^bearer +/i, ""));
    field.value = "";
    retry();
  });
}
