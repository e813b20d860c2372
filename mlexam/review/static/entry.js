// Typing in a whole paper. The typist never waits: answers are saved in turn, in the background.

import { find, inTurn, post, refresh, visit } from "./page.js";

const BLANK = "-";
const sent = new WeakMap();
let unsent = 0;

const boxes = () => [...document.querySelectorAll(".entry input")];

export const hasUnsavedBoxes = () => Boolean(find(".entry [aria-invalid]"));

export function saveBox(box) {
  const text = box.value.trim();
  box.ariaInvalid = null;
  if (!text) box.value = box.defaultValue;
  if (!text || text === (sent.get(box) ?? box.defaultValue)) return;
  sent.set(box, text);
  unsent += 1;
  inTurn(async () => {
    unsent -= 1;
    try {
      await post(box.dataset.action, { [text === BLANK ? "reading" : box.name]: text, address: box.dataset.here });
    } catch (error) {
      sent.delete(box);
      box.ariaInvalid = "true";
      throw error;
    }
    box.defaultValue = text;
    box.ariaInvalid = null;
    if (!unsent) await refresh();
  });
}

export function step(box, by) {
  const next = boxes()[boxes().indexOf(box) + by];
  next?.focus();
  next?.select();
  next?.scrollIntoView({ block: "center" });
  return next;
}

export function enter(box) {
  // An empty box beside an answer that is still to be checked or marked is not a blank.
  if (!box.value.trim() && (box.defaultValue || !("given" in box.dataset))) box.value = BLANK;
  saveBox(box);
  if (step(box, 1)) return;
  inTurn(async () => {
    if (hasUnsavedBoxes()) throw new Error("The answers outlined in red are not saved. Go back and press Enter on each.");
    await visit(find(".entry").dataset.then, "pushState");
  });
}
