// What the student has done. The browser's storage is the only copy: each change is written at once, and each screen
// is drawn from it. So a reload, the Back button or a second tab finds the same work.

const RECENT_PARTS = 20;
// Other sets with the same topics share the results.
const resultsKey = (topic) => `mlexam-practice:results:${topic.title}`;
const workKey = (exercise, position) => `mlexam-practice:work:${exercise.id}:${position}`;

// A browser may refuse storage, as some do for private windows. Work then lasts as long as the page, which says so.
const unsaved = new Map();
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

function load(key) {
  try {
    return unsaved.has(key) ? unsaved.get(key) : JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function save(key, value) {
  try {
    if (value) localStorage.setItem(key, JSON.stringify(value));
    else localStorage.removeItem(key);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
  document.getElementById("unsaved").hidden = !unsaved.size;
}

/**
 * The work on one part: the `draft` in its fields, the answers that were `misses`, how many `hints` are open and the
 * last `verdict`. When it is `settled`, `firstTry` says whether it was right at once, unless it is not marked.
 */
function workOn(exercise, position) {
  const stored = load(workKey(exercise, position));
  return [stored?.draft, stored?.misses].every(Array.isArray) ? stored : { draft: [], misses: [], hints: 0 };
}

/** A tab that is out of date cannot change a part that another has settled. */
function record(topic, exercise, position, changes) {
  const work = workOn(exercise, position);
  if (work.settled) return;
  save(workKey(exercise, position), { ...work, ...changes, time: Date.now() });
  if (changes.firstTry !== undefined) save(resultsKey(topic), [...resultsOf(topic), changes.firstTry].slice(-RECENT_PARTS));
}

const allWorkOn = (exercise) => exercise.parts.map((_, position) => workOn(exercise, position));
const isFinished = (exercise) => allWorkOn(exercise).every((work) => work.settled);
const lastTouched = (exercise) => Math.max(...allWorkOn(exercise).map((work) => work.time ?? 0));
const firstTries = (exercise) => allWorkOn(exercise).flatMap(({ firstTry }) => firstTry ?? []);

/** For each of the last parts, whether it was right at the first try. */
function resultsOf(topic) {
  const results = load(resultsKey(topic));
  return Array.isArray(results) ? results : [];
}

function restart(topic) {
  for (const exercise of topic.exercises) exercise.parts.forEach((_, position) => save(workKey(exercise, position), null));
}

function forget(topic) {
  restart(topic);
  save(resultsKey(topic), null);
}

/** Smoothed, so that a topic that has not been tried comes between the weak ones and the strong. */
function strength(topic) {
  const recent = resultsOf(topic);
  return (count(recent, Boolean) + 1) / (recent.length + 2);
}

const weakestFirst = (topics) => [...topics].sort((a, b) => strength(a) - strength(b));
