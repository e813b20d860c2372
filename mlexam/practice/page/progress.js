// What the student has done, by topic. It is kept in the browser, where other sets with the same topics share it.

const RECENT_PARTS = 20;
const storageKey = (topic) => `mlexam-practice:${topic.title}`;

// A browser may refuse storage, as some do for private windows. Progress then lasts as long as the page.
const records = new Map();

/** `recent` says for each of the last parts whether it was right at the first try. `next` is an exercise's position. */
function recordOf(topic) {
  try {
    const { recent, next } = JSON.parse(localStorage.getItem(storageKey(topic)));
    return { recent: recent.map(Boolean), next: Number.isInteger(next) && next > 0 ? next : 0 };
  } catch {
    return records.get(topic) ?? { recent: [], next: 0 };
  }
}

function update(topic, changes) {
  records.set(topic, { ...recordOf(topic), ...changes });
  try {
    localStorage.setItem(storageKey(topic), JSON.stringify(records.get(topic)));
  } catch {
    // Kept in `records` alone.
  }
}

function remember(topic, right) {
  update(topic, { recent: [...recordOf(topic).recent, right].slice(-RECENT_PARTS) });
}

/** Smoothed, so that a topic that has not been tried comes between the weak ones and the strong. */
function strength(topic) {
  const { recent } = recordOf(topic);
  return (count(recent, Boolean) + 1) / (recent.length + 2);
}

const weakestFirst = (topics) => [...topics].sort((a, b) => strength(a) - strength(b));
