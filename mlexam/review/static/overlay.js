// Fitting the right drawing to a student's, in the directions that no axis fixes.

import { find, findAll } from "./page.js";

const STEP = 1.1;
// A layer that the marker has switched off stays off for the rest of its part.
const hidden = new Set();
const nameOf = (box) => box.closest(".overlaid").dataset.part + box.dataset.key;
let fit;

function adjust(right, down, growth) {
  const [x, y] = [..."xy"].map((direction) => find(".overlaid").dataset.free.includes(direction));
  fit = { right: fit.right + right * x, down: fit.down + down * y, size: fit.size * growth };
  find(".layers").style.transform = `translate(${fit.right}px, ${fit.down}px) scale(${x ? fit.size : 1}, ${y ? fit.size : 1})`;
}

addEventListener("arrived", () => {
  fit = { right: 0, down: 0, size: 1 };
  for (const box of findAll(".overlaid input")) box.checked = !hidden.has(nameOf(box));
});
addEventListener("change", ({ target }) => target.matches(".overlaid input") && hidden[target.checked ? "delete" : "add"](nameOf(target)));
addEventListener("click", ({ target }) => {
  if (!target.dataset.grow) return;
  adjust(0, 0, STEP ** Number(target.dataset.grow));
  // Enter must go on saving the mark.
  find(".rubric").focus({ preventScroll: true });
});
addEventListener("pointermove", ({ target, buttons, movementX, movementY }) => {
  if (buttons === 1 && target.matches?.(".overlaid .sheet")) adjust(movementX, movementY, 1);
});
