// Ticks and comments. What was entered but not saved comes back with its answer.

import { find, findAll, isEdited } from "./page.js";

const drafts = new Map();
const nameOf = (field) => field.name + (field.type === "checkbox" ? field.value : "");
const stateOf = (field) => (field.type === "checkbox" ? "checked" : "value");

function addUp(rubric) {
  const sum = findAll("[name=met]:checked", rubric).reduce((total, box) => total + Number(box.dataset.worth), 0);
  rubric.elements.points.placeholder = Number(Math.min(Math.max(sum, 0), rubric.dataset.outOf).toFixed(3));
}

export function giveNothing(rubric) {
  for (const box of findAll(":checked", rubric)) box.checked = false;
  rubric.elements.points.value = "0";
}

addEventListener("input", ({ target }) => {
  if (!target.matches("[name=met]")) return;
  target.form.elements.points.value = "";
  addUp(target.form);
});
addEventListener("click", ({ target }) => {
  const button = target.closest("[data-comment]");
  if (!button) return;
  const [box, { comment }] = [button.form.elements.reason, button.dataset];
  box.value = box.value === comment ? "" : comment;
  button.form.focus();
});
addEventListener("leaving", () => {
  const form = find(".decision");
  const edited = form && !form.dataset.saved ? [...form.elements].filter(isEdited) : [];
  drafts.set(form?.action, new Map(edited.map((field) => [nameOf(field), field[stateOf(field)]])));
});
addEventListener("arrived", () => {
  const form = find(".decision");
  const draft = drafts.get(form?.action);
  if (!draft?.size) return;
  for (const field of form.elements) if (draft.has(nameOf(field))) field[stateOf(field)] = draft.get(nameOf(field));
  if (form.matches(".rubric")) addUp(form);
});
