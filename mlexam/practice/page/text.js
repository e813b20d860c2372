// Free text cannot be listed in advance, so it is read here as in core/kinds/text.py. One table of cases tests both.

// In notation, such as A* or O(n!), symbols count.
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

function gradeText(typed, expected) {
  const isSame = (spelling, notation = isNotation(typed, spelling)) =>
    spellings(typed, notation).some((given) => spellings(spelling, notation).includes(given));
  if (expected.some((spelling) => isSame(spelling))) return "correct";
  return expected.some((spelling) => resembles(typed, spelling)) ? "spelling" : "wrong";
}

/** Only the grader can read a plug-in's notation, so the page knows just the spellings that it was sent. */
function gradeNotation(typed, expected) {
  const spaced = (text) => tidy(text).split(/\s*([^\p{L}\p{N}.\s])\s*|\s+/u).filter(Boolean).join(" ");
  return expected.map(spaced).includes(spaced(typed)) ? "correct" : "notation";
}
