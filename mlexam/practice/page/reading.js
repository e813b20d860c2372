"use strict";

// Reads typed numbers, as exact fractions. It reads fewer forms than the grader does, and never reads one otherwise:
// for the rest it throws Unread, and the student is asked again.

const MAX_TYPED = 2000;
const MAX_NUMBER_LENGTH = 100;

/** `cause` completes the id of the word `unread_`, and `fields` fill it. */
class Unread extends Error {
  constructor(cause, fields = {}) {
    super(cause);
    this.fields = fields;
  }
}

const ratio = (top, bottom = 1n) => ({ top, bottom });
const times = (a, b) => ratio(a.top * b.top, a.bottom * b.bottom);
const over = (a, b) => ratio(a.top * b.bottom, a.bottom * b.top);
const tenTo = (power) => (power < 0 ? ratio(1n, 10n ** BigInt(-power)) : ratio(10n ** BigInt(power)));
const atMost = (a, b) => a.top * b.bottom <= b.top * a.bottom;
const equal = (a, b) => a.top * b.bottom === b.top * a.bottom;
const roughly = (a) => Number(a.top) / Number(a.bottom);
const parseRatio = (text) => ratio(...text.split("/").map(BigInt));

const LOOK_ALIKES = [
  [/[！-～]/g, (wide) => wide.normalize("NFKC")],
  [/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16],
  [/[\p{Cf}\ufe00-\ufe0f]/gu, ""],
  [/[\p{Pd}−]/gu, "-"],
  [/\p{Zs}/gu, " "],
  [/[⁄∕]/g, "/"],
  [/[٫。]/g, "."],
];

function tidy(text) {
  if (text.length > MAX_TYPED) throw new Unread("number");
  return LOOK_ALIKES.reduce((result, [pattern, plain]) => result.replace(pattern, plain), text).trim();
}

const DIGITS = String.raw`(?:(?:0|[1-9]\d*)(?:[.,]\d+)?|\.\d+)`;
const ROOT = String.raw`(?:(?:sqrt|√)\((${DIGITS})\)|√(${DIGITS}))`;
const whole = (pattern) => new RegExp(`^${pattern}$`);

function decimal(digits, decimalMark, power = 0) {
  if (decimalMark !== "," && /^[1-9]\d{0,2},\d{3}$/.test(digits)) {
    throw new Unread("comma", { decimal: digits.replace(",", "."), whole: digits.replace(",", "") });
  }
  const [units, decimals = ""] = digits.split(/[.,]/);
  return { value: times(ratio(BigInt(units + decimals)), tenTo(power - decimals.length)), places: decimals.length - power };
}

function quotient(top, bottom) {
  if (bottom.top === 0n) throw new Unread("number");
  return over(top, bottom);
}

function root(value) {
  const [digits, power] = Math.sqrt(roughly(value)).toExponential(15).split("e");
  return decimal(digits, ".", Number(power)).value;
}

// Each form gives a value, and for a decimal the places that it was written to. `number` reads plain digits.
const FORMS = [
  [whole(`(${DIGITS})`), (number, digits) => number(digits)],
  [whole(`(${DIGITS}) ?(?:%|percent)`), (number, digits) => number(digits, -2)],
  [whole(String.raw`(${DIGITS})(?:[eE]| ?[×*] ?10\^)([-+]?\d\d?)`), (number, digits, power) => number(digits, Number(power))],
  [
    whole(`(${DIGITS}) ?[/÷] ?(${DIGITS})`),
    (number, top, bottom) => ({ value: quotient(number(top).value, number(bottom).value) }),
  ],
  [
    whole(String.raw`([1-9]\d*) ([1-9]\d?)/([1-9]\d*)`),
    (number, ...pieces) => {
      const [units, top, bottom] = pieces.map(BigInt);
      if (top >= bottom) throw new Unread("number");
      return { value: ratio(units * bottom + top, bottom) };
    },
  ],
  [
    whole(String.raw`(?:(${DIGITS})\*?)?${ROOT}(?: ?/ ?(${DIGITS}))?`),
    (number, factor = "1", bracketed, bare, bottom = "1") => ({
      value: quotient(times(number(factor).value, root(number(bracketed ?? bare).value)), number(bottom).value),
    }),
  ],
  [
    whole(`(${DIGITS}) ?/ ?${ROOT}`),
    (number, top, bracketed, bare) => ({ value: quotient(number(top).value, root(number(bracketed ?? bare).value)) }),
  ],
];

const LEAD_IN = /^(?:(?!(?:or|ou|if|vs)\b)[A-Za-z][A-Za-z0-9]? ?[=≈]|[=≈~]) ?/i;

/** Returns {value, places}. `places` is undefined unless the number was written as a decimal. */
function readNumber(typed, decimalMark) {
  const text = tidy(typed).replace(LEAD_IN, "").replace(/(?<=\d)\.$/, "");
  const [, sign, unsigned] = text.match(/^([-+]?) ?(.*)$/s);
  for (const [pattern, read] of unsigned.length <= MAX_NUMBER_LENGTH ? FORMS : []) {
    const found = unsigned.match(pattern);
    if (!found) continue;
    const number = read((digits, power) => decimal(digits, decimalMark, power), ...found.slice(1));
    return sign === "-" ? { ...number, value: times(number.value, ratio(-1n)) } : number;
  }
  throw new Unread(text ? "number" : "empty");
}

const says = (typed, ...words) => words.some((word) => word.toLowerCase() === tidy(typed).toLowerCase());

/** Numbers between semicolons, or between commas or spaces where no comma could be a decimal mark. */
function readList(typed, decimalMark) {
  const text = tidy(typed).replace(/^\((.*)\)$|^\[(.*)\]$|^\{(.*)\}$/, "$1$2$3").trim();
  let pieces;
  if (text.includes(";")) pieces = text.split(";");
  else if (!/\d,\d/.test(text)) pieces = text.includes(",") ? text.split(",") : text.split(/ +/);
  else if (decimalMark === "," && /^-?\d+,\d+$/.test(text)) pieces = [text];
  else throw new Unread("list");
  if (pieces.some((piece) => /\S\s+\S|[=≈~]/.test(piece)) || /(?:^|\s)\d+ +\d+\/\d/.test(text)) throw new Unread("list");
  try {
    return pieces.map((piece) => readNumber(piece, decimalMark));
  } catch (error) {
    throw error instanceof Unread ? new Unread("list") : error;
  }
}

/** How a number was read: a decimal with the places that were typed, and anything else to six digits. */
function numberText({ value, places }, decimalMark) {
  const [number, short] = [roughly(value), Number(roughly(value).toPrecision(6))];
  const text = places === undefined ? `${short === number ? "" : "≈"}${short}` : places >= 0 && places <= 15 ? number.toFixed(places) : `${number}`;
  return text.replace(".", decimalMark).replace(/(?<!e)-/, "−");
}
