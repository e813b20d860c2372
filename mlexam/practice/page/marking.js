// Compares the entries of an answer with those that the grader worked out, and counts. What is accepted, what is
// rounded too short, which values are mistakes and how many right entries earn something all come with the part.

const count = (items, test) => items.filter(test).length;
const isRight = (grade) => grade === "correct";
const isNear = (grade) => isRight(grade) || grade === "imprecise";
const BEST_FIRST = ["correct", "imprecise", "partial", "wrong"];

/** `null` stands for "undefined" on both sides. */
function gradeNumber(typed, expected) {
  if (!typed || !expected) return typed === expected ? "correct" : "wrong";
  const within = ([low, high]) => atMost(parseRatio(low), typed.value) && atMost(typed.value, parseRatio(high));
  if (expected.ranges.some(within)) return "correct";
  const short = expected.coarse?.[typed.places];
  return short && equal(parseRatio(short), typed.value) ? "imprecise" : "wrong";
}

/** An entry is a name, or the numbers of one point. */
const gradeEach = (typed, expected) =>
  Array.isArray(typed) ? typed.map((number, at) => gradeNumber(number, expected?.[at])) : [typed === expected ? "correct" : "wrong"];
const worst = (grades) => BEST_FIRST.findLast((grade) => grades.includes(grade)) ?? "correct";

// Each way to line entries up takes a table of which typed entry fits which expected one, and gives each typed entry
// the position of its partner, or -1.

const byPlace = (fits) => fits.map((row, at) => (row[at] ? at : -1));

function inSequence(fits) {
  let longest = Array((fits[0]?.length ?? 0) + 1).fill([]);
  fits.forEach((row, typed) => {
    const before = longest;
    longest = [[]];
    row.forEach((fit, at) => {
      const chains = [longest[at], before[at + 1], fit ? [...before[at], [typed, at]] : []];
      longest.push(chains.reduce((best, chain) => (chain.length > best.length ? chain : best)));
    });
  });
  const partners = new Map(longest.at(-1));
  return fits.map((_, typed) => partners.get(typed) ?? -1);
}

/** The largest one-to-one matching, since ranges may overlap. */
function inAnyOrder(fits) {
  const owners = [];
  const place = (row, tried) =>
    fits[row].some((fit, column) => {
      if (!fit || tried.has(column)) return false;
      tried.add(column);
      if (column in owners && !place(owners[column], tried)) return false;
      owners[column] = row;
      return true;
    });
  fits.forEach((_, row) => place(row, new Set()));
  return fits.map((_, row) => owners.indexOf(row));
}

const rightInPlace = (typed, expected) => count(typed.flatMap((entry, at) => gradeEach(entry, expected[at])), isRight);

function pairsInOrder(typed, expected) {
  const places = expected.map((option) => typed.indexOf(option));
  return count(places.flatMap((first, at) => places.slice(at + 1).map((second) => first < second)), Boolean);
}

const COUNTINGS = {
  place: { lineUp: byPlace, hits: rightInPlace },
  pairs: { lineUp: byPlace, hits: pairsInOrder },
  sequence: { lineUp: inSequence },
  members: { lineUp: inAnyOrder },
};

/** Returns {status, grades, missing} for one way of counting, with a grade for each entry. */
function counted(typed, expected, counting, fewest) {
  const { lineUp, hits } = COUNTINGS[counting];
  const table = typed.map((entry) => expected.map((wanted) => worst(gradeEach(entry, wanted))));
  const graded = (test) => lineUp(table.map((row) => row.map(test))).map((partner, at) => table[at][partner] ?? "wrong");
  const [strict, lenient] = [graded(isRight), graded(isNear)];
  const grades = count(lenient, isNear) > count(strict, isNear) ? lenient : strict;
  const isWhole = typed.length === expected.length && grades.every(isNear);
  const earns = (hits?.(typed, expected) ?? count(strict, isRight)) >= (fewest[typed.length] ?? fewest.at(-1));
  return { status: isWhole ? worst(grades) : earns ? "partial" : "wrong", grades, missing: typed.length < expected.length };
}

// These take an answer whole. In place of a grade, they may give the cause why the page cannot tell.
const WHOLE = { text: gradeText, notation: gradeNotation, formula: gradeFormula };

function compared(form, typed, expected, credit) {
  if (form.type in WHOLE) return [{ status: WHOLE[form.type](typed[0], expected, form), grades: [] }];
  const countings = Object.keys(credit).length ? Object.entries(credit) : [["place", [Infinity]]];
  return countings.map(([counting, fewest]) => counted(typed, expected, counting, fewest));
}

/** Returns {status, mistake, grades, missing}, with the grader's names for the status and mistake, or throws Unread. */
function mark(part, typed) {
  const results = part.right.flatMap((expected, at) => compared(part.form, typed, expected, part.credit[at]));
  const rank = ({ status }) => [...BEST_FIRST, status].indexOf(status);
  const [best] = results.sort((a, b) => rank(a) - rank(b) || count(b.grades, isNear) - count(a.grades, isNear));
  const gives = (cause) => results.some(({ status }) => status === cause);
  if (isNear(best.status)) return best;
  if (gives("spelling")) throw new Unread("spelling");
  if (typed.length === 1 && typed[0]?.[0] === null) throw new Unread("defined");
  const isGiven = (value) => compared(part.form, typed, value, part.credit[0]).some(({ status }) => isRight(status));
  const [mistake] = part.mistakes.find(([, values]) => values.some(isGiven)) ?? [];
  if (!mistake && gives("notation")) throw new Unread("notation");
  return { ...best, status: best.status === "partial" ? "partial" : "wrong", mistake };
}

/** Whether a right answer is a decimal other than the one shown, so that working on from it may give other digits. */
function differsFromShown(part, typed) {
  const shown = [part.shown].flat(2);
  return "shown" in part && typed.flat().some((number, at) => number?.places !== undefined && roughly(number.value) !== shown[at]);
}
