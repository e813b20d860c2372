// Compares an answer with the values that the grader worked out. Each comparison gives {share, coarse}: how much is
// right, and whether all the rest is only rounded too short.

const RIGHT = { share: 1, coarse: false };
const WRONG = { share: 0, coarse: false };
const COARSE = { share: 0, coarse: true };

const count = (items, test) => items.filter(test).length;
const sameList = (a, b) => a.length === b.length && a.every((item, at) => item === b[at]);

/** `null` stands for "undefined" on both sides. */
function matchEntry(typed, expected) {
  if (!typed || !expected) return typed === expected ? RIGHT : WRONG;
  const within = ([low, high]) => atMost(parseRatio(low), typed.value) && atMost(typed.value, parseRatio(high));
  if (expected.ranges.some(within)) return RIGHT;
  const short = expected.coarse?.[typed.places];
  return short && equal(parseRatio(short), typed.value) ? COARSE : WRONG;
}

function matchEntries(typed, expected) {
  const matches = typed.slice(0, expected.length).map((entry, at) => matchEntry(entry, expected[at]));
  const size = Math.max(typed.length, expected.length);
  const [right, coarse] = [count(matches, (match) => match.share), count(matches, (match) => match.coarse)];
  return size ? { share: right / size, coarse: coarse > 0 && right + coarse === size } : RIGHT;
}

/** Each wrong member cancels a right one. */
function netShare(hits, typed, wanted) {
  return { share: wanted ? Math.max(0, 2 * hits - typed) / wanted : Number(!typed), coarse: false };
}

/** The size of the largest one-to-one matching, since ranges may overlap. */
function mostPairs(fits) {
  const owners = new Map();
  const place = (row, tried) =>
    fits[row].some((fit, column) => {
      if (!fit || tried.has(column)) return false;
      tried.add(column);
      return (!owners.has(column) || place(owners.get(column), tried)) && owners.set(column, row);
    });
  return count(fits, (_, row) => place(row, new Set()));
}

function matchPoints(typed, expected) {
  const table = expected.map((wanted) => typed.map((point) => matchEntries(point, wanted)));
  const pairs = (test) => mostPairs(table.map((row) => row.map(test)));
  const hits = pairs((match) => match.share === 1);
  const allNear = typed.length === expected.length && pairs((match) => match.share === 1 || match.coarse) === typed.length;
  return hits < typed.length && allNear
    ? { share: hits / expected.length, coarse: true }
    : netShare(hits, typed.length, expected.length);
}

function matchNumbers(typed, expected, form) {
  if (form.ordered === false) return matchPoints(typed, expected);
  const [given, wanted] = [typed.flat(), expected.flat()];
  return form.type === "grid" && given.length !== wanted.length ? WRONG : matchEntries(given, wanted);
}

function matchSets(typed, expected) {
  const members = [...new Set(typed)];
  return netShare(count(members, (member) => expected.includes(member)), members.length, expected.length);
}

function aboveChance(share, chance) {
  if (share === 1) return RIGHT;
  return share > chance ? { share: (share - chance) / (1 - chance), coarse: false } : WRONG;
}

function matchLabels(typed, expected) {
  const commonest = Math.max(...expected.map((label) => count(expected, (other) => other === label)));
  return aboveChance(count(expected, (label, at) => label === typed[at]) / expected.length, commonest / expected.length);
}

function matchOrder(typed, expected) {
  if (new Set(typed).size < expected.length) return WRONG;
  const places = expected.map((option) => typed.indexOf(option));
  const agree = places.flatMap((first, at) => places.slice(at + 1).map((second) => first < second));
  return aboveChance(count(agree, Boolean) / agree.length, 1 / 2);
}

// Short text is compared as in core/kinds/text.py. In notation, such as A* or O(n!), symbols count.
const NOTATION =
  /[*#%^+=<>|~\\√±×·]|[\p{L}\d]'*[(\[]|(?<![\p{L}_]{4})[!\/]|\/(?![\p{L}_]{4})|(?<![\p{L}\d_'])[\p{L}\d_](?: ?- ?[\p{L}\d_](?![\p{L}\d_])|'(?![\p{L}\d_]))/u;
const TIMES = /(?<=[\p{L}\d_)])(?:[*×·]| [*×·] )(?=[\p{L}\d_(])(?![\p{L}_]{4})/gu;
const NOT_SYMBOL = /(?<=[\p{L}_]{3})-(?=[\p{L}_]{3})|["_$]|[.,;:?](?!\d)/gu;
const MARKS = /((?<![\p{L}\d_])[-.](?=\d)|(?<=\d)[-.,/](?=\d))|\p{P}/gu;

const folded = (text) =>
  tidy(text).normalize("NFKD").toUpperCase().toLowerCase().replace(/[\u0300-\u036f]/g, "").replace(/[‘’]/g, "'").replace(/[“”„]/g, '"').replace(/\s+/g, " ").replace(/^'(.+)'$/, "$1");
const isNotation = (...texts) => texts.some((text) => NOTATION.test(folded(text)));

function wordsOf(text, notation) {
  const plain = folded(text);
  const kept = notation ? plain.replace(TIMES, "").replace(NOT_SYMBOL, " ") : plain.replace(MARKS, (_, mark) => mark ?? " ");
  return kept.match(/\S+/g) ?? [plain];
}

/** Without spaces, and with or without an article. */
function spellings(text, notation) {
  const [first, ...rest] = wordsOf(text, notation);
  return [first + rest.join(""), ...(["a", "an", "the"].includes(first) && rest.length ? [rest.join("")] : [])];
}

function sharedLetters(a, b) {
  let lengths = Array(b.length + 1).fill(0);
  for (const letter of a.split("")) {
    const before = lengths;
    lengths = [0];
    for (let at = 0; at < b.length; at++) lengths.push(letter === b[at] ? before[at] + 1 : Math.max(before[at + 1], lengths[at]));
  }
  return lengths[b.length];
}

function resembles(typed, spelling) {
  const isFormula = isNotation(typed, spelling) && !/[\p{L}_]{4}/u.test(folded(spelling));
  const words = wordsOf(typed, isFormula);
  const isNear = (given, wanted) =>
    Math.max(given.length, wanted.length) - sharedLetters(given, wanted) <= Math.min(wanted.length >> 2, 2);
  return spellings(spelling, isFormula).some(
    (wanted) =>
      (wanted.length < 3 ? words : words.join("")).includes(wanted) ||
      (!isFormula && spellings(typed, false).some((given) => isNear(given, wanted))),
  );
}

function matchText(typed, expected) {
  const isSame = (spelling, notation = isNotation(typed, spelling)) =>
    spellings(typed, notation).some((given) => spellings(spelling, notation).includes(given));
  if (expected.some((spelling) => isSame(spelling))) return RIGHT;
  if (expected.some((spelling) => resembles(typed, spelling))) throw new Unread("spelling");
  return WRONG;
}

/** Only the grader can read a plug-in's notation, so the page knows just the spellings that it was sent. */
function matchNotation(typed, expected) {
  const spaced = (text) => tidy(text).split(/\s*([^\p{L}\p{N}.\s])\s*|\s+/u).filter(Boolean).join(" ");
  return expected.map(spaced).includes(spaced(typed)) ? RIGHT : { ...WRONG, unsure: true };
}

const MATCHERS = {
  grid: matchNumbers,
  list: matchNumbers,
  points: matchNumbers,
  one: (typed, expected) => (sameList(typed, expected) ? RIGHT : WRONG),
  members: (typed, expected, form) =>
    typed.length === form.options.length && typed.length > expected.length ? WRONG : matchSets(typed, expected),
  labels: matchLabels,
  ordering: matchOrder,
  groups: matchSets,
  implications: matchSets,
  tree: matchSets,
  text: matchText,
  notation: matchNotation,
  formula: matchFormula,
};

function statusOf({ share, coarse }) {
  if (share === 1) return "correct";
  if (coarse && share <= 1 / 2) return "imprecise";
  return share ? "partial" : "wrong";
}

const worth = (match) => (statusOf(match) === "imprecise" ? 1 / 2 : match.share);

/** Returns {status, mistake}, as the grader names them, or throws Unread. */
function mark(part, answer) {
  const match = (expected) => MATCHERS[part.form.type](answer, expected, part.form);
  const status = statusOf(part.right.map(match).reduce((best, next) => (worth(next) > worth(best) ? next : best)));
  if (status === "correct" || status === "imprecise") return { status, mistake: null };
  if (answer.length === 1 && answer[0]?.length === 1 && answer[0][0] === null) throw new Unread("defined");
  const found = part.mistakes.find(([, values]) => values.some((value) => match(value).share === 1));
  if (!found && part.right.some((expected) => match(expected).unsure)) throw new Unread("notation");
  return { status, mistake: found?.[0] ?? null };
}

// The grader also accepts what follows from a student's own right answers, which may be a last digit off those shown.
// The page cannot redo that working, so it asks again where a near miss could come from it.

const NEAR_RANGES = 25;
const NEAR_SHARE = 0.05;

function differsFromShown(part, answer) {
  if (!("shown" in part)) return false;
  const shown = [part.shown].flat(2);
  return part.form.ordered !== false && answer.flat().some((entry, at) => entry && roughly(entry.value) !== shown[at]);
}

function isNearMiss(part, answer) {
  const [given, wanted] = [answer.flat(), part.right[0].flat()];
  const isNear = (entry, at) => {
    if (!entry || !wanted[at]) return false;
    const [low, high] = wanted[at].ranges[0].map((limit) => roughly(parseRatio(limit)));
    return Math.abs(roughly(entry.value) - low) <= Math.max(NEAR_RANGES * (high - low), NEAR_SHARE * Math.abs(low));
  };
  return given.length === wanted.length && given.every(isNear);
}
