// The two screens: the list of topics, and one exercise. The address says which: #2-3 is topic 2, exercise 3.

const main = document.querySelector("main");

const addressOf = (topic, exercise) => `#${DATA.topics.indexOf(topic) + 1}-${topic.exercises.indexOf(exercise) + 1}`;
const link = (href, attributes, ...children) => element("a", { href, ...attributes }, ...children);
const quiet = (text) => element("span", { class: "quiet" }, text);
const score = (tries) => tries.length > 0 && say("score", { right: count(tries, Boolean), tried: tries.length });
const unfinished = (exercises) => exercises.filter((exercise) => !isFinished(exercise));

function confirmed(word, action) {
  return button(say(word), () => {
    if (!confirm(say(`${word}_sure`))) return;
    action();
    show();
  });
}

function topicEntry(topic) {
  const [recent, left, total] = [resultsOf(topic), unfinished(topic.exercises), topic.exercises.length];
  const [next = topic.exercises.at(-1)] = left.sort((a, b) => lastTouched(b) - lastTouched(a));
  const done = say("finished", { done: total - left.length, count: total });
  const label = [
    element("b", {}, topic.title),
    element("progress", { value: total - left.length, max: total, "aria-hidden": "true" }),
    quiet(topic.exercises.some(lastTouched) ? done : recent.length ? "" : say("untried")),
    recent.length && quiet(say("record", { right: count(recent, Boolean), tried: recent.length })),
  ];
  return element("li", {}, link(addressOf(topic, next), { class: "button" }, ...label));
}

function topicsScreen() {
  const exercises = DATA.topics.flatMap((topic) => topic.exercises);
  const tried = exercises.some(lastTouched) || DATA.topics.some((topic) => resultsOf(topic).length);
  const ending = [paragraph(element("b", {}, say("all_finished"))), paragraph(score(exercises.flatMap(firstTries)))];
  return element(
    "div",
    { class: "narrow" },
    element("p", { tabindex: -1 }, say("choose")),
    exercises.every(isFinished) && element("div", { class: "finish" }, ...ending),
    element("ul", { class: "topics" }, ...weakestFirst(DATA.topics).map(topicEntry)),
    tried && confirmed("forget", () => DATA.topics.forEach(forget)),
  );
}

function exerciseLinks(topic, current) {
  return topic.exercises.map((exercise, at) => {
    const [name, done] = [say("exercise", { number: at + 1, count: topic.exercises.length }), isFinished(exercise)];
    const look = `button ${done ? "done" : lastTouched(exercise) ? "begun" : ""}`;
    const attributes = { class: look, title: name, "aria-current": exercise === current };
    return link(addressOf(topic, exercise), attributes, `${at + 1}`, done && " ✓");
  });
}

function finish(topic, exercise) {
  const isLast = topic.exercises.every(isFinished);
  const whole = [paragraph(element("b", {}, say("repeat"))), paragraph(score(topic.exercises.flatMap(firstTries)))];
  const own = [paragraph(element("b", {}, say("exercise_finished"))), paragraph(score(firstTries(exercise)))];
  return element(
    "section",
    { class: "closing" },
    ...(exercise.closing ? [element("h3", {}, say("solution")), markup("div", exercise.closing)] : []),
    element("div", { class: "finish" }, ...(isLast && topic.exercises.length === 1 ? [] : own), ...(isLast ? whole : [])),
  );
}

function waysOn(topic, exercise) {
  const at = topic.exercises.indexOf(exercise);
  const [next] = unfinished([...topic.exercises.slice(at + 1), ...topic.exercises.slice(0, at)]);
  const done = isFinished(exercise);
  const again = () => {
    restart(topic);
    location.hash = addressOf(topic, topic.exercises[0]);
  };
  return [
    next && link(addressOf(topic, next), { class: done ? "button main" : "button" }, say("another")),
    link("#", { class: done && !next ? "button main" : "button" }, say("topics")),
    done && !next && confirmed("restart", again),
  ].filter(Boolean);
}

// On a narrow screen, a copy of the statement stays at the top once the statement itself has scrolled away.
let pinnedIsOpen = true;
const pinning = new IntersectionObserver(
  (changes) => {
    const { target, isIntersecting, boundingClientRect } = changes.at(-1);
    const [pinned, copy] = [target.nextSibling, target.nextSibling.lastChild];
    pinned.hidden = isIntersecting || boundingClientRect.top > 0;
    copy.scrollTop ||= (copy.querySelector(".table, .figure, .equation")?.offsetTop ?? copy.offsetTop) - copy.offsetTop;
  },
  { rootMargin: "-35% 0px 0px" },
);

function pinnedCopy(statement) {
  const pinned = element("details", { class: "pinned", hidden: "" }, element("summary", {}, say("data")), markup("div", statement.innerHTML));
  pinned.open = pinnedIsOpen;
  pinned.addEventListener("toggle", () => (pinnedIsOpen = pinned.open));
  pinning.observe(statement);
  return pinned;
}

function exerciseScreen(topic, exercise) {
  const { parts } = exercise;
  const statement = markup("div", exercise.statement, { class: "statement" });
  const hasData = parts.length > 1 || statement.querySelector(".table, .figure");
  const [views, exercises, onward] = [element("div"), element("nav", { class: "buttons exercises" }), element("nav", { class: "buttons" })];
  const bar = element("progress", { max: parts.length, "aria-hidden": "true" });

  /** Adds the parts up to the first that is not settled, or else the finish. */
  function goOn() {
    const work = allWorkOn(exercise);
    for (let at = views.children.length; at <= parts.length && (!at || work[at - 1].settled); at++) {
      views.append(at < parts.length ? ask(at, work) : finish(topic, exercise));
    }
    bar.value = count(work, ({ settled }) => settled);
    exercises.replaceChildren(...exerciseLinks(topic, exercise));
    onward.replaceChildren(...waysOn(topic, exercise));
  }

  function ask(at, work) {
    const label = parts.length > 1 && say("part", { number: at + 1, count: parts.length });
    const saved = { get: () => workOn(exercise, at), set: (changes) => record(topic, exercise, at, changes) };
    return partView(parts[at], label, parts[at].needs?.some((earlier) => work[earlier].drifted), saved, goOn);
  }

  goOn();
  return element(
    "div",
    { class: hasData ? "wide" : "narrow" },
    element("h2", { tabindex: -1 }, topic.title),
    exercises,
    element("div", { class: "columns" }, statement, hasData && pinnedCopy(statement), element("div", {}, views, parts.length > 1 && bar, onward)),
  );
}

function draw() {
  const [topicAt, exerciseAt] = location.hash.slice(1).split("-").map((number) => number - 1);
  const [topic, exercise] = [DATA.topics[topicAt], DATA.topics[topicAt]?.exercises[exerciseAt]];
  pinning.disconnect();
  main.replaceChildren(exercise ? exerciseScreen(topic, exercise) : topicsScreen());
}

/** Draws the screen, and goes to where the student left off. */
function show() {
  draw();
  main.querySelector("[tabindex]").focus({ preventScroll: true });
  scrollTo(0, 0);
  const last = [...main.querySelectorAll(".part, .finish")].slice(1).at(-1);
  last?.scrollIntoView({ block: "center" });
}

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
// Another tab has saved work, or may have while this page was left.
addEventListener("storage", draw);
addEventListener("pageshow", (event) => event.persisted && draw());
// The second click of a double click would land on whatever the first has put there.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button, a")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
show();
