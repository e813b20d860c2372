// Fills in a fresh copy of each part by its visible labels, presses Check, and reports what the student is told.
(attempts) => {
  const exercises = DATA.topics.flatMap((topic) => topic.exercises);
  const tick = (within, names) => {
    const labels = [...within.querySelectorAll("label.tick")];
    const named = (name) => labels.find((label) => [name, `${name}. `].includes(label.querySelector("span").firstChild.textContent));
    names.forEach((name) => named(name).control.click());
  };
  const choose = (select, name) => (select.selectedIndex = [...select.options].findIndex(({ text }) => text === name || text.startsWith(`${name}. `)));
  const rows = (view, members, fill) => {
    if (!members.length) return tick(view, ["none"]);
    members.slice(1).forEach(() => view.querySelector("fieldset button").click());
    view.querySelectorAll(".row").forEach((row, at) => fill(row, members[at]));
  };
  const type = (view, texts) => view.querySelectorAll("input").forEach((input, at) => (input.value = texts[at]));
  const chooseEach = (view, names) => view.querySelectorAll("select").forEach((select, at) => choose(select, names[at]));
  const points = (view, texts) => {
    if (!texts.length) return tick(view, ["none"]);
    texts.forEach((text, at) => {
      const input = view.querySelectorAll("input")[at];
      input.value = text;
      input.dispatchEvent(new Event("input", { bubbles: true }));
    });
  };
  const fillers = {
    points,
    one: tick,
    members: (view, names) => tick(view, names.length ? names : ["none"]),
    labels: chooseEach,
    ordering: chooseEach,
    groups: (view, groups) => rows(view, groups, tick),
    implications: (view, rules) =>
      rows(view, rules, (row, sides) => row.querySelectorAll("fieldset").forEach((side, at) => tick(side, sides[at]))),
    tree: (view, rules) => rows(view, rules, chooseEach),
  };
  // Scrolling would lay the page out again for every attempt.
  Element.prototype.scrollIntoView = HTMLElement.prototype.focus = () => {};
  return attempts.map(([exercise, position, entry]) => {
    const part = exercises[exercise].parts[position];
    const work = { draft: [], misses: [], hints: 0 };
    const saved = { get: () => work, set: (changes) => Object.assign(work, changes) };
    const view = partView({ ...part, hints: [], working: "" }, "", false, saved, () => {});
    document.querySelector("main").replaceChildren(view);
    (fillers[part.form.type] ?? type)(view, entry);
    view.requestSubmit();
    const verdict = view.querySelector(".verdict");
    return [verdict.classList[1], verdict.querySelector(".mistake")?.textContent.match(/consistent with (.*)\.$/s)[1] ?? null];
  });
}
