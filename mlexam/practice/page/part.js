// One part of an exercise: its fields, the verdict, the hints and at last the worked step.

const SIGNS = { correct: "✓", imprecise: "≈", partial: "◐", wrong: "✗", unread: "?" };

const paragraph = (...children) => children.some(Boolean) && element("p", {}, ...children);
const chip = ({ text, grade }) => element("span", { class: `chip ${grade ?? ""}` }, grade && `${SIGNS[grade]} `, text);
const chips = (label, entries) => paragraph(label, ...(entries.length ? entries : [{ text: say("none") }]).flatMap((entry) => [" ", chip(entry)]));

function verdictBox({ status, advice, mistake, entries, missing }, settled) {
  const headline = element("b", {}, element("span", { "aria-hidden": "true" }, `${SIGNS[status]} `), advice ?? say(status));
  return element(
    "div",
    { class: `verdict ${status}` },
    paragraph(headline),
    entries && status !== "correct" && chips(say("yours"), entries),
    paragraph(missing && say("missing")),
    mistake && element("p", { class: "mistake" }, say("mistake", { mistake })),
    paragraph(!settled && !advice && say("retry")),
  );
}

const hintBox = ([name, html]) => element("div", { class: "hint" }, paragraph(element("b", {}, say(`hint_${name}`))), markup("div", html));

function unreadVerdict({ message, fields }) {
  const cause = say(`unread_${message}`, { decimal: `0${DATA.decimalMark}75`, example: [1, 2, 3].join(LIST_JOINT), ...fields });
  return { status: "unread", advice: say("unread", { cause }) };
}

/** What `action` returns, or else what `otherwise` makes of the reason why an answer cannot be read. */
function unlessUnread(action, otherwise) {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof Unread)) throw error;
    return otherwise(error);
  }
}

/** How checking `entries` changes the `work` on a part. `drifted`: an answer that it needs was right, but not as shown. */
function checked(part, entries, work, drifted) {
  const typed = entries.map(({ value }) => value);
  const { status, mistake, grades, missing } = mark(part, typed);
  const verdict = { status, mistake, missing, entries: entries.map(({ text }, at) => ({ text, grade: grades[at] })) };
  if (status === "correct") return { verdict, settled: true, firstTry: !work.misses.length, drifted: differsFromShown(part, typed) };
  // The grader would work on from the student's own digits. The page cannot, so it asks once more at no cost.
  if (drifted && !work.warned && status !== "imprecise" && !mistake) return { warned: true, unread: unreadVerdict(new Unread("drift")) };
  // A second press of Enter on the same answer is not a second try.
  const misses = [...new Set([...work.misses, joined(entries, "text", "|")])];
  if (misses.length >= part.tries) return { verdict, misses, settled: true, firstTry: false };
  return { verdict, misses, hints: Math.max(work.hints, status === "imprecise" ? 0 : 1) };
}

/** In a row of boxes, Enter leads to the next empty one, so that half an answer is not checked. */
function enterMovesOn(event) {
  const boxes = [...event.currentTarget.querySelectorAll("input[type=text]")];
  const next = boxes[boxes.indexOf(event.target) + 1];
  if (event.key !== "Enter" || !boxes.includes(event.target) || !event.target.value || next?.value !== "") return;
  event.preventDefault();
  next.focus();
}

/** `saved.get()` is the work on this part, and `saved.set(changes)` records it. */
function partView(part, position, drifted, saved, onSettled) {
  const field = FIELDS[part.form.type](part.form);
  const [headingId, requestId] = [newId(), newId()];
  // A theory question has no prompt apart from its statement.
  const title = [position && element("span", { class: "quiet" }, position), part.prompt && markup("span", part.prompt)];
  const fields = element("fieldset", { "aria-labelledby": `${headingId} ${requestId}` }, field.node);
  const echo = element("div", { class: "echo quiet" });
  const feedback = element("div", { role: "status", tabindex: -1, class: "feedback" });
  const hints = element("div", { "aria-live": "polite" });
  const hintButton = button("", () => change({ hints: saved.get().hints + 1 }, hints));
  const giveUp = () => change({ settled: true, firstTry: field.read && false });
  const sure = element("p", { class: "sure", hidden: "" }, say("show_sure"), " ", button(say("show_yes"), giveUp));
  const showButton = button(say("show"), () => {
    sure.hidden = !sure.hidden;
    sure.scrollIntoView({ block: "nearest" });
  });
  const buttons = element("div", { class: "buttons" }, field.read && element("button", { class: "main" }, say("check")), hintButton, showButton);
  const view = element(
    "form",
    { class: "part" },
    title.some(Boolean) && element("h3", { id: headingId }, ...title),
    part.below && markup("div", part.below),
    element("p", { class: "request", id: requestId }, part.request),
    fields,
    field.echoes && echo,
    buttons,
    sure,
    feedback,
    hints,
  );
  const entries = () => unlessUnread(field.read ?? (() => null), () => null);
  const showReading = (read = entries()) => echo.replaceChildren(read ? chips(say("read_as"), read) : "");

  function draw() {
    const { verdict, unread, settled, hints: open } = saved.get();
    showReading();
    entries()?.forEach(({ node, text }, at) => {
      if (node && verdict?.entries[at]?.text === text) node.dataset.sign = SIGNS[verdict.entries[at].grade];
    });
    feedback.replaceChildren(...[!settled && unread, verdict].filter(Boolean).map((each) => verdictBox(each, settled)));
    hints.append(...part.hints.slice(hints.children.length, open).map(hintBox));
    hintButton.textContent = say(open ? "next_hint" : "hint");
    hintButton.hidden = !part.hints.length;
    hintButton.disabled = open >= part.hints.length;
    if (!settled) return;
    fields.disabled = true;
    [echo, buttons, sure, hints].forEach((node) => node.remove());
    feedback.append(paragraph(!field.read && say("open")) || "", paragraph(element("b", {}, `${say("answer")}: `), markup("span", part.answer)));
    view.append(markup("div", part.working, { class: "working" }));
  }

  function change(changes, shown = feedback) {
    saved.set({ draft: draftOf(field), ...changes });
    draw();
    if (saved.get().settled) {
      onSettled();
      // The next Tab reaches the next part, and a screen reader goes through the working on the way.
      feedback.focus({ preventScroll: true });
    }
    shown.scrollIntoView({ block: "nearest" });
  }

  view.addEventListener("keydown", enterMovesOn);
  view.addEventListener("input", ({ target }) => {
    const marked = target.type === "radio" ? view.querySelector("[data-sign]") : target.closest("[data-sign]");
    marked?.removeAttribute("data-sign");
    saved.set({ draft: draftOf(field) });
    showReading();
  });
  view.addEventListener("submit", (event) => {
    event.preventDefault();
    const check = () => ({ unread: null, ...checked(part, field.read(), saved.get(), drifted) });
    change(unlessUnread(check, (error) => ({ unread: unreadVerdict(error) })));
  });
  restore(field, saved.get().draft);
  draw();
  return view;
}
