// What each key, button and link does.

import { BOX, enter, isKept, saveBox, step, typingAhead, unsavedBox } from "./entry.js";
import "./overlay.js";
import { arrive, find, findAll, inTurn, isBusy, isEdited, isTextBox, load, post, say, visit } from "./page.js";
import { giveNothing } from "./rubric.js";
import { showPlace, zoomBy } from "./viewer.js";

const ARROWS = { ArrowUp: -1, ArrowDown: 1 };
const ZOOMS = { PageUp: 1, PageDown: -1 };
const isReading = (box) => isEdited(box) || "proposed" in box.dataset;

function valuesOf(form, button) {
  if ("changes" in form.dataset) {
    const changed = [...form.elements].filter(isEdited);
    return { changes: Object.fromEntries(changed.map((each) => [each.name, each.type === "checkbox" ? each.checked : each.value])) };
  }
  if (form.matches(".grid")) {
    const read = findAll(BOX).filter(isReading);
    return { answers: Object.fromEntries(read.map(({ value, dataset }) => [dataset.handle, { reading: value, seen: dataset.seen }])) };
  }
  const data = new FormData(form, button);
  const values = Object.fromEntries(data);
  if (form.matches(".rubric")) values.met = data.getAll("met");
  const reading = form.elements.reading;
  // Points alone say nothing about whether the scanner's reading is right.
  if (reading && (!isReading(reading) || (values.points && !isEdited(reading)))) delete values.reading;
  return values;
}

function pageAfter(form) {
  if (!form.matches(".grid")) return form.dataset.then ?? form.dataset.here ?? location.href;
  const address = new URL(form.dataset.then, location.href);
  const staying = findAll(BOX).filter((box) => "all" in form.dataset || !box.value.trim());
  address.searchParams.set("start", Number(form.dataset.start) + staying.length);
  return address;
}

function submit(event) {
  const { target: form, submitter } = event;
  if (form.method === "dialog" || submitter?.formMethod === "dialog") return;
  event.preventDefault();
  if (isBusy()) return;
  // In a small window, a grid shows its lower rows before it confirms them.
  const unseen = findAll(".grid .card").find((cell) => cell.getBoundingClientRect().bottom > innerHeight + 1);
  if (unseen && scrollY + innerHeight < document.documentElement.scrollHeight - 1) {
    find(".reading", unseen).focus({ preventScroll: true });
    find(".reading", unseen).select();
    return scrollBy(0, Math.max(unseen.getBoundingClientRect().top - 80, 80));
  }
  const [values, then] = [{ ...valuesOf(form, submitter), address: form.dataset.here }, pageAfter(form)];
  inTurn(async () => {
    await post(form.action, values);
    form.dataset.saved = true;
    await visit(then);
  });
}

function click(event) {
  const button = event.target.closest("button");
  const link = event.target.closest("a[href]:not([target])");
  if (button?.dataset.post) {
    // The second half of a double click would hit whatever has taken the button's place.
    if (event.detail > 1) return;
    const { form } = button;
    inTurn(async () => {
      const values = { [button.name]: button.value, address: form?.dataset.here, seen: form?.elements.seen?.value };
      const reply = await post(button.dataset.post, values);
      await visit(reply.address || form?.dataset.here || form?.dataset.then || location.href);
    });
  } else if (button?.dataset.open) {
    find(button.dataset.open).showModal();
  } else if (button?.matches("[data-copy]")) {
    // The clipboard's own interface is closed to pages that are not encrypted.
    button.previousElementSibling.select();
    if (document.execCommand("copy")) say("Copied.");
  } else if (link && isOwnPage(link) && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    inTurn(async () => {
      if (unsavedBox() && !confirm("The answers outlined in red are not saved. Leave anyway?")) return;
      await visit(link.href, link.rel ? "replaceState" : "pushState");
      say("");
    });
  }
}

// The other pages of `mlexam app` have scripts of their own.
const isOwnPage = (link) => link.href.startsWith(new URL("..", import.meta.url));

// Returns whether the key was taken.
function press({ key, target, repeat, ctrlKey, metaKey, altKey, shiftKey, isComposing }) {
  if (isComposing || altKey) return false;
  const isInLines = target.matches("textarea") && target.value.includes("\n");
  if (ctrlKey || metaKey) {
    if (key !== "z" || shiftKey || isEdited(target)) return false;
    if (!repeat) find("#undo")?.click();
  } else if (key === "Enter" && repeat) {
    // A key that is held down would accept answers that nobody has seen.
  } else if (key in ZOOMS) {
    return zoomBy(ZOOMS[key]);
  } else if ((key === "Enter" && shiftKey) || (key in ARROWS && (isInLines || target.list))) {
    return false;
  } else if (key === "Enter" && target.matches(".entry *")) {
    enter(target);
  } else if (key in ARROWS && target.matches(BOX)) {
    step(target, ARROWS[key]);
  } else if (key in ARROWS && find(".stepper")) {
    if (!isBusy()) find(ARROWS[key] > 0 ? "[rel=next]" : "[rel=prev]").click();
  } else if (key === "Enter" && target.matches("[data-filter]")) {
    const link = onlyMatch(target)?.querySelector("a");
    if (link) typingAhead(() => visit(link.href, "pushState"));
  } else if (key === "Enter" && target.matches("textarea[name=reading]")) {
    target.form.requestSubmit();
  } else if (find(".rubric") && !isTextBox(target)) {
    return pressOnRubric(key, target);
  } else {
    if (key === "Escape") find(".rubric")?.focus();
    return false;
  }
  return true;
}

function pressOnRubric(key, target) {
  const control = findAll("[data-key]").find((each) => each.dataset.key === key.toLowerCase());
  if (key === "Enter" && !target.matches("a, button, summary")) find(".rubric").requestSubmit();
  else if (isBusy()) return false;
  else if (key === "0") giveNothing(find(".rubric"));
  else if (!control) return false;
  else if (isTextBox(control)) control.focus(), control.select();
  else control.click();
  return true;
}

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
const rowsOf = (search) => [...find(search.dataset.filter).tBodies[0].rows];

function filter(search) {
  const words = folded(search.value).split(/\s+/);
  for (const row of rowsOf(search)) row.hidden = !words.every((word) => folded(row.cells[0].textContent).includes(word));
}

function onlyMatch(search) {
  const shown = rowsOf(search).filter((row) => !row.hidden);
  return shown.length === 1 ? shown[0] : shown.find((row) => row.dataset.id === search.value.trim());
}

addEventListener("submit", submit);
addEventListener("click", click);
addEventListener("keydown", (event) => !find("dialog[open]") && (isKept(event) || press(event)) && event.preventDefault());
addEventListener("input", ({ target }) => {
  if (target.matches("[data-filter]")) filter(target);
  if (target.matches("textarea[name=reading]")) target.rows = target.value.split("\n").length;
});
addEventListener("change", ({ target }) => target.matches(".entry *") && saveBox(target));
addEventListener("toggle", ({ target }) => {
  if (target.open && target.dataset.load) inTurn(async () => (target.lastElementChild.innerHTML = await load(target.dataset.load)));
  if (target.open && find(".pane", target)) showPlace();
}, true);
addEventListener("popstate", () => inTurn(() => visit(location.href)));
addEventListener("beforeunload", (event) => (isBusy() || unsavedBox()) && event.preventDefault());
arrive();
