// What the student has done. It is kept in the browser, where other sets with the same topics share the results.

const RECENT_PARTS = 20;
const resultsKey = (topic) => `mlexam-practice:results:${topic.title}`;
const openedKey = (topic) => `mlexam-practice:opened:${topic.id}`;

// A browser may refuse storage, as some do for private windows. Progress then lasts as long as the page.
const unsaved = new Map();

function load(key) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function save(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    unsaved.set(key, value);
  }
}

/** For each of the last parts, whether it was right at the first try. */
function resultsOf(topic) {
  const results = load(resultsKey(topic));
  return Array.isArray(results) ? results : [];
}

const remember = (topic, right) => save(resultsKey(topic), [...resultsOf(topic), right].slice(-RECENT_PARTS));

/** Counts one more exercise as opened, and returns how many were before it. */
function countOpened(topic) {
  const stored = load(openedKey(topic));
  const opened = Number.isInteger(stored) && stored > 0 ? stored : 0;
  save(openedKey(topic), opened + 1);
  return opened;
}

function forget(topic) {
  save(resultsKey(topic), []);
  save(openedKey(topic), 0);
}

/** Smoothed, so that a topic that has not been tried comes between the weak ones and the strong. */
function strength(topic) {
  const recent = resultsOf(topic);
  return (count(recent, Boolean) + 1) / (recent.length + 2);
}

const weakestFirst = (topics) => [...topics].sort((a, b) => strength(a) - strength(b));
