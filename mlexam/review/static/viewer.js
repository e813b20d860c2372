// Zooming and dragging scanned pages. The zoom stays from one answer to the next.

import { find } from "./page.js";

const [LEAST, MOST, STEP] = [0.5, 6, 1.3];
let zoom = 1;

// What stays where it is: the answer while it is in view, and else the middle of the pane.
function fixedPoint(pane) {
  const [view, place] = [pane, find(".place") ?? pane].map((each) => each.getBoundingClientRect());
  const [x, y] = [place.x + place.width / 2 - view.x, place.y + place.height / 2 - view.y];
  return x > 0 && x < view.width && y > 0 && y < view.height ? [x, y] : [view.width / 2, view.height / 2];
}

export function zoomBy(steps) {
  const pane = find(".pane");
  if (!pane) return false;
  const before = zoom;
  const [left, top] = fixedPoint(pane);
  const [x, y] = [pane.scrollLeft + left, pane.scrollTop + top];
  zoom = Math.min(Math.max(zoom * STEP ** steps, LEAST), MOST);
  pane.style.setProperty("--zoom", zoom);
  pane.scrollTo((x * zoom) / before - left, (y * zoom) / before - top);
  return true;
}

export function showPlace() {
  if (!zoomBy(0) || !find(".place")) return;
  const [pane, place] = [".pane", ".place"].map((selector) => find(selector).getBoundingClientRect());
  // The working is below the answer, so the answer goes near the top.
  find(".pane").scrollBy(place.x + place.width / 2 - pane.x - pane.width / 2, place.y - pane.y - pane.height / 4);
}

addEventListener("arrived", showPlace);
addEventListener("click", ({ target }) => target.dataset.zoom && zoomBy(Number(target.dataset.zoom)));
addEventListener("pointermove", ({ target, buttons, pointerType, movementX, movementY }) => {
  if (buttons === 1 && pointerType === "mouse") target.closest?.(".sheets")?.parentElement.scrollBy(-movementX, -movementY);
});
addEventListener("wheel", (event) => {
  if (!event.ctrlKey || !event.target.closest(".pane")) return;
  event.preventDefault();
  zoomBy(-Math.sign(event.deltaY) / 2);
}, { passive: false });
