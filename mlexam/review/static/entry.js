// Typing in a whole paper. The typist never waits: answers are saved in turn, in the background.

import { find, inTurn, post, refresh, say, visit } from "./page.js";

const BLANK = "-";
const sent = new WeakMap();
let unsent = 0;

const boxes = () => [...document.querySelectorAll(".entry input")];

export const unsavedBox = () => find(".entry [aria-invalid]");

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
      Object.assign(box, { defaultValue: text, ariaInvalid: null, title: "" });
    } catch (error) {
      sent.delete(box);
      Object.assign(box, { ariaInvalid: "true", title: error.message });
      say("", error.message);
    }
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
    const unsaved = unsavedBox();
    if (!unsaved) return visit(find(".entry").dataset.then, "pushState");
    step(unsaved, 0);
    say("", unsaved.title);
  });
}
