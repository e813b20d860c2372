// The two screens: the list of topics, and one exercise.

const main = document.querySelector("main");

// An exercise has an address of its own, so that the browser's Back button leads to the topics.
const EXERCISE = "#exercise";

function show(heading, ...children) {
  main.replaceChildren(...children);
  heading.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function showTopics() {
  const entry = (topic) => {
    const recent = resultsOf(topic);
    const record = recent.length ? say("record", { right: count(recent, Boolean), tried: recent.length }) : say("untried");
    const label = [element("b", {}, topic.title), element("span", { class: "quiet" }, record)];
    return element("li", {}, button(label, () => showExercise(topic)));
  };
  const forgetAll = () => {
    if (!confirm(say("forget_sure"))) return;
    DATA.topics.forEach(forget);
    showTopics();
  };
  const lead = element("p", { tabindex: -1 }, say("choose"));
  const tried = DATA.topics.some((topic) => resultsOf(topic).length);
  const list = element("ul", { class: "topics" }, ...weakestFirst(DATA.topics).map(entry));
  show(lead, lead, list, tried ? button(say("forget"), forgetAll) : "");
}

function showExercise(topic) {
  location.hash = EXERCISE;
  const opened = countOpened(topic);
  const position = opened % topic.exercises.length;
  const { statement, parts, closing } = topic.exercises[position];
  const heading = element("h2", { tabindex: -1 }, topic.title);
  const work = element("div");
  const another = button(say("another"), () => showExercise(topic));
  const outcomes = [];

  function finish() {
    const marked = outcomes.map(({ firstTry }) => firstTry).filter((firstTry) => firstTry !== undefined);
    const score = marked.length > 1 && say("score", { right: count(marked, Boolean), tried: marked.length });
    const ending = closing && [element("h3", {}, say("solution")), markup("div", closing)];
    work.append(element("section", { class: "closing" }, ...(ending || []), score && element("p", {}, score)));
    another.className = "main";
  }

  function ask() {
    const part = parts[outcomes.length];
    const label = parts.length > 1 && say("part", { number: outcomes.length + 1, count: parts.length });
    const drifted = part.needs?.some((earlier) => outcomes[earlier].drifted);
    work.append(partView(part, label, drifted, settled));
  }

  function settled(outcome) {
    outcomes.push(outcome);
    if (outcome.firstTry !== undefined) remember(topic, outcome.firstTry);
    (outcomes.length < parts.length ? ask : finish)();
  }

  ask();
  show(
    heading,
    heading,
    element("p", { class: "quiet" }, say("exercise", { number: position + 1, count: topic.exercises.length })),
    opened < topic.exercises.length ? "" : element("p", { class: "quiet" }, say("repeat")),
    markup("div", statement, { class: "statement" }),
    work,
    element("nav", { class: "buttons" }, another, button(say("topics"), () => (location.hash = ""))),
  );
}

addEventListener("hashchange", () => location.hash === EXERCISE || showTopics());
if (location.hash) location.replace("#");
showTopics();
