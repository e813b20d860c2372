// One part of an exercise: its fields, then the verdict, the mistake, the hint and at last the worked step.

const SIGNS = { correct: "✓", imprecise: "≈", partial: "◐", wrong: "✗", unread: "?" };

function verdictBox(status, headline, ...details) {
  const sign = element("span", { "aria-hidden": "true" }, `${SIGNS[status]} `);
  const lines = details.filter(Boolean).map((detail) => element("p", {}, detail));
  return element("div", { class: `verdict ${status}` }, element("p", {}, element("b", {}, sign, headline)), ...lines);
}

function hintBox(part) {
  return element("div", { class: "hint" }, element("p", {}, element("b", {}, say("hint"))), markup("div", part.hint));
}

function unreadBox(cause, form) {
  const example = ["list", "points"].includes(form.type) && listExample(form);
  const advice = say(`unread_${cause}`, { decimal: `0${DATA.decimalMark}75`, example });
  return verdictBox("unread", say("unread", { cause: advice }));
}

/**
 * `drifted` says that an earlier answer that this part needs was right, but not just as shown.
 * `onSettled` receives {firstTry, drifted}, where `firstTry` is undefined for an answer that is not marked.
 */
function partView(part, position, drifted, onSettled) {
  const field = FIELDS[part.form.type](part.form);
  const [headingId, requestId] = [newId(), newId()];
  // A theory question has no prompt apart from its statement.
  const title = [position && element("span", { class: "quiet" }, position), part.prompt && markup("span", part.prompt)];
  const heading = title.some(Boolean) && element("h3", { id: headingId }, ...title);
  const fields = element("fieldset", { "aria-labelledby": `${headingId} ${requestId}` }, field.node);
  const feedback = element("div", { role: "status", tabindex: -1 });
  const hintButton = part.hint && button(say("hint"), () => tell(hintBox(part)));
  const buttons = element(
    "div",
    { class: "buttons" },
    field.read && element("button", { class: "main" }, say("check")),
    hintButton,
    button(say("show"), () => settle(field.read ? "" : element("p", {}, say("open")), { firstTry: field.read && false })),
  );
  const view = element(
    "form",
    { class: "part" },
    heading,
    part.below && markup("div", part.below),
    element("p", { class: "request", id: requestId }, part.request),
    fields,
    buttons,
    feedback,
  );
  const misses = new Set();
  let warnedOfDrift = false;

  function tell(...boxes) {
    feedback.replaceChildren(...boxes);
    feedback.scrollIntoView({ block: "nearest" });
  }

  function settle(verdict, outcome) {
    fields.disabled = true;
    buttons.remove();
    tell(verdict, element("p", {}, element("b", {}, `${say("answer")}: `), markup("span", part.answer)));
    view.append(markup("div", part.working, { class: "working" }));
    onSettled(outcome);
    // The next Tab reaches the next part, and a screen reader goes through the working on the way.
    feedback.focus();
  }

  function check() {
    const answer = field.read();
    const { status, mistake } = mark(part, answer);
    if (status === "correct") {
      return settle(verdictBox(status, say(status)), { firstTry: !misses.size, drifted: differsFromShown(part, answer) });
    }
    if (drifted && !warnedOfDrift && status !== "imprecise" && !mistake && isNearMiss(part, answer)) {
      warnedOfDrift = true;
      throw new Unread("drift");
    }
    const diagnosis = mistake && say("mistake", { mistake });
    // A second press of Enter on the same answer is not a second try.
    misses.add(JSON.stringify(answer, (_, value) => (typeof value === "bigint" ? String(value) : value)));
    if (misses.size === part.tries) return settle(verdictBox(status, say(status), diagnosis), { firstTry: false });
    const hint = part.hint && status !== "imprecise" ? hintBox(part) : "";
    tell(verdictBox(status, say(status), diagnosis, say("retry")), hint);
  }

  view.addEventListener("submit", (event) => {
    event.preventDefault();
    try {
      check();
    } catch (error) {
      if (!(error instanceof Unread)) throw error;
      tell(unreadBox(error.message, part.form));
    }
  });
  return view;
}
