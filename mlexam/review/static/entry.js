// Typing in a whole paper. The typist never waits: answers are saved in turn, in the background.

import { find, findAll, inTurn, post, refresh, say, visit } from "./page.js";

const BLANK = "-";
const sent = new WeakMap();
let unsent = 0;

export const BOX = ":is(.entry, .grid) :is(input, textarea)";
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
      const { action, here: address, seen } = box.dataset;
      box.dataset.seen = (await post(action, { [text === BLANK ? "reading" : box.name]: text, address, seen })).seen;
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
  const next = findAll(BOX)[findAll(BOX).indexOf(box) + by];
  next?.focus();
  next?.select();
  next?.scrollIntoView({ block: box.closest(".grid") ? "nearest" : "center" });
  return next;
}

export function enter(box) {
  // An empty box beside an answer that is still to be checked or marked is not a blank.
  if (!box.value.trim() && (box.defaultValue || !("given" in box.dataset))) box.value = BLANK;
  saveBox(box);
  if (step(box, 1)) return;
  typingAhead(async () => {
    const unsaved = unsavedBox();
    if (!unsaved) return visit(find(".entry").dataset.then, "pushState");
    step(unsaved, 0);
    throw new Error(unsaved.title);
  });
}

// The keys that are typed while the next page loads are meant for that page.
let ahead = null;

export function isKept(event) {
  if (!ahead || event.ctrlKey || event.metaKey) return false;
  ahead.push(event);
  return true;
}

export function typingAhead(leave) {
  ahead = [];
  inTurn(async () => {
    const keys = ahead;
    await leave().finally(() => (ahead = null));
    keys.forEach(typeAgain);
  });
}

function typeAgain({ key, shiftKey, repeat }) {
  const box = document.activeElement;
  if (!box.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey, repeat, bubbles: true, cancelable: true }))) return;
  if (key === "Tab" && box.matches(BOX)) saveBox(box), step(box, shiftKey ? -1 : 1);
  else if (key === "Backspace") document.execCommand("delete");
  else if (key === "Enter" || key.length === 1) document.execCommand("insertText", false, key === "Enter" ? "\n" : key);
}
