// What each key, button and link does.

import { enter, saveBox, step, unsavedBox } from "./entry.js";
import { find, focusFirst, inTurn, isBusy, load, post, say, visit } from "./page.js";

const ARROWS = { ArrowUp: -1, ArrowDown: 1 };
const isTextBox = (element) => element.matches("input:not([type=checkbox])");
const isEdited = (element) => isTextBox(element) && element.value !== element.defaultValue;

function valuesOf(form) {
  const data = new FormData(form);
  const values = { ...Object.fromEntries(data), address: form.dataset.here };
  if (form.matches(".rubric")) values.met = data.getAll("met");
  const reading = form.elements.reading;
  // Points alone say nothing about whether the scanner's reading is right.
  if (reading && !isEdited(reading) && (values.points || !("proposed" in reading.dataset))) delete values.reading;
  return values;
}

function submit(event) {
  event.preventDefault();
  if (isBusy()) return;
  const form = event.target;
  const values = valuesOf(form);
  inTurn(async () => {
    await post(form.action, values);
    await visit(form.dataset.then);
  });
}

function click(event) {
  const button = event.target.closest("[data-post]");
  const link = event.target.closest("a[href]:not([target])");
  if (button) {
    const form = button.closest("form");
    inTurn(async () => {
      const reply = await post(button.dataset.post, { [button.name]: button.value, address: form?.dataset.here });
      await visit(reply.address || form?.dataset.here || form?.dataset.then || location.href);
    });
  } else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    inTurn(async () => {
      if (unsavedBox() && !confirm("The answers outlined in red are not saved. Leave anyway?")) return;
      await visit(link.href, link.rel ? "replaceState" : "pushState");
      say("");
    });
  }
}

// Returns whether the key was taken.
function press({ key, target, repeat, ctrlKey, metaKey, altKey, shiftKey, isComposing }) {
  if (isComposing || altKey) return false;
  if (ctrlKey || metaKey) {
    if (key !== "z" || shiftKey || isEdited(target)) return false;
    if (!repeat) find("#undo")?.click();
  } else if (key === "Enter" && repeat) {
    // A key that is held down would accept answers that nobody has seen.
  } else if (target.matches(".entry input")) {
    if (key === "Enter") enter(target);
    else if (key in ARROWS) step(target, ARROWS[key]);
    else return false;
  } else if (key in ARROWS && find(".stepper")) {
    if (!isBusy()) find(ARROWS[key] > 0 ? "[rel=next]" : "[rel=prev]").click();
  } else if (key === "Enter" && target.matches("[data-filter]")) {
    onlyMatch(target)?.querySelector("a").click();
  } else if (find(".rubric") && !isTextBox(target)) {
    if (/^[1-9]$/.test(key)) find(`[name=met][value="${key - 1}"]`)?.click();
    else if (key === "0") giveNothing(find(".rubric"));
    else if (key === "Enter" && !target.matches("a, button, summary")) find(".rubric").requestSubmit();
    else return false;
  } else {
    return false;
  }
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

function addUp(rubric) {
  const total = [...rubric.querySelectorAll(":checked")].reduce((sum, box) => sum + Number(box.dataset.worth), 0);
  Object.assign(rubric.elements.points, { value: "", placeholder: Number(total.toFixed(3)) });
}

function giveNothing(rubric) {
  for (const box of rubric.querySelectorAll(":checked")) box.checked = false;
  rubric.elements.points.value = "0";
}

addEventListener("submit", submit);
addEventListener("click", click);
addEventListener("keydown", (event) => press(event) && event.preventDefault());
addEventListener("input", ({ target }) => {
  if (target.matches("[data-filter]")) filter(target);
  if (target.matches("[name=met]")) addUp(target.form);
});
addEventListener("change", ({ target }) => target.matches(".entry input") && saveBox(target));
addEventListener("toggle", ({ target }) => {
  if (target.open && target.dataset.load) inTurn(async () => (target.lastElementChild.innerHTML = await load(target.dataset.load)));
}, true);
addEventListener("popstate", () => inTurn(() => visit(location.href)));
addEventListener("beforeunload", (event) => (isBusy() || unsavedBox()) && event.preventDefault());
focusFirst();
