// A typed formula is compared by its values at the points that the page was sent. Only plain forms are read here:
// core/typed/formula_answer.py has the whole grammar, and for the rest a student is asked to compare by eye.

const FUNCTIONS = {
  ...Object.fromEntries(["sqrt", "exp", "log2", "log10", "abs", "tanh", "sin", "cos", "tan", "max", "min"].map((name) => [name, Math[name]])),
  ln: Math.log,
  sigmoid: (z) => 1 / (1 + Math.exp(-z)),
};
const OPERATORS = { "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b };
const FORMULA_SIGNS = { "²": "^(2)", "³": "^(3)", "**": "^", "·": "*", "×": "*", "−": "-", "√": "sqrt", "π": "pi", ";": "," };

/** `symbols` has the value of each spelling of each symbol. */
function valueAt(text, symbols) {
  const known = { e: Math.E, pi: Math.PI, ...symbols };
  const words = [...Object.keys(known), ...Object.keys(FUNCTIONS)].sort((a, b) => b.length - a.length);
  const tokens = text.match(new RegExp(`\\d*\\.?\\d+(?:e[-+]?\\d+)?|${words.join("|").replace(/[{}]/g, "\\$&")}|\\S`, "g")) ?? [];
  const take = (...signs) => signs.includes(tokens[0]) && tokens.shift();
  const factorFollows = () => tokens[0] === "(" || words.includes(tokens[0]);
  const need = (holds) => {
    if (!holds) throw new Unread("notation");
  };
  const sum = () => {
    let value = product();
    for (let sign; (sign = take("+", "-")); ) value = OPERATORS[sign](value, product());
    return value;
  };
  const product = () => {
    let value = signed();
    for (let sign; (sign = take("*", "/") || (factorFollows() && "*")); ) {
      value = OPERATORS[sign](value, signed());
      need(sign === "*" || !factorFollows());
    }
    return value;
  };
  const signed = () => {
    if (take("-")) return -signed();
    const base = atom();
    if (!take("^")) return base;
    const [bracketed, power] = [tokens[0] === "(", signed()];
    need(bracketed || !factorFollows());
    return base ** power;
  };
  const atom = () => {
    const token = tokens.shift() ?? "";
    if (/^\.?\d/.test(token)) return Number(token);
    if (Object.hasOwn(known, token)) return known[token];
    need(token === "(" || (words.includes(token) && take("(")));
    const values = [sum()];
    while (["max", "min"].includes(token) && take(",")) values.push(sum());
    need(take(")"));
    return token === "(" ? values[0] : FUNCTIONS[token](...values);
  };
  const value = sum();
  need(!tokens.length);
  return value;
}

/** `expected` has the values of one formula, and of the same with its numbers rounded as asked. */
function gradeFormula(typed, expected, { points, equation }) {
  let text = typed.replace(/\*\*|[²³·×−√π;]/g, (sign) => FORMULA_SIGNS[sign]).replace(/[₀-₉]/g, (digit) => digit.normalize("NFKC"));
  if (!/max|min/.test(text)) text = text.replace(/(\d),(?!\d{3}(?!\d))(?=\d)/g, "$1.");
  if (text.length > 200) throw new Unread("notation");
  const plain = equation ? text.replace(/^([^=]+)=([^=]+)$/, "($1)-($2)") : text.replace(/^[\p{L}∂][\p{L}\d∂_/'(),]* ?=/u, "");
  const given = points.map((symbols) => valueAt(plain, symbols));
  const gaps = (floor) =>
    expected.map((wanted) => {
      const size = Math.max(...wanted.map(Math.abs));
      const top = wanted.findIndex((value) => Math.abs(value) === size);
      const scale = equation ? wanted[top] / given[top] : 1;
      return Math.max(...wanted.map((value, at) => Math.abs(given[at] * scale - value) / (Math.abs(value) + size * floor || 1)));
    });
  // A near miss may be another rounding, which only the grader can judge.
  if (gaps(1e-4).some((gap) => gap < 1e-9)) return "correct";
  return gaps(1).some((gap) => gap < 0.05) ? "notation" : "wrong";
}
