// The fields for each form of answer. Each maker returns {node, read}; `read` gives the answer or throws Unread.

const LONG_OPTION = 24;

function textInput(label) {
  const plain = { autocomplete: "off", autocapitalize: "off", autocorrect: "off", spellcheck: "false" };
  return element("input", { type: "text", "aria-label": label, maxlength: MAX_TYPED, ...plain });
}

function typedIn(input) {
  if (/^-*$/.test(tidy(input.value))) throw new Unread("empty");
  return input.value;
}

/** Where a percentage is asked, its sign is only a unit. */
const numbersIn = (input, { percentage }) => (percentage ? typedIn(input).replace(/ ?(?:%|percent)/g, "") : typedIn(input));

function gridField(form) {
  const { rows, columns } = form;
  const label = (row, column) =>
    rows > 1 ? say("cell", { row, column }) : columns > 1 ? say("entry", { number: column }) : say("answer");
  const inputs = numbered(rows, (row) => numbered(columns, (column) => textInput(label(row, column))));
  const node = element("div", { class: "grid" }, ...inputs.flat());
  node.style.gridTemplateColumns = `repeat(${rows > 1 ? columns : "auto-fit"}, minmax(4.5rem, ${rows * columns > 1 ? "1fr" : "14rem"}))`;
  if (rows * columns > 1) node.style.width = `${columns * 8}rem`;
  const entry = (typed) => (says(typed, "undefined", say("undefined")) ? null : readNumber(typed, DATA.decimalMark));
  return { node, read: () => inputs.map((row) => row.map((input) => entry(numbersIn(input, form)))) };
}

function listExample(form) {
  const joint = DATA.decimalMark === "," ? "; " : ", ";
  const list = (first, length) => numbered(length, (number) => first + number).join(joint);
  return form.type === "list" ? list(0, 3) : [0, form.width ?? 2].map((first) => `(${list(first, form.width ?? 2)})`).join(joint);
}

function listField(form) {
  const node = textInput(say("answer"));
  const coordinates = (point) => point.map(({ value }) => roughly(value)).join();
  const read = () => {
    const typed = numbersIn(node, form);
    if (says(typed, "none", say("none"), "{}") && (form.type === "list" || !form.ordered)) return [];
    if (form.type === "list") return readList(typed, DATA.decimalMark).map((entry) => [entry]);
    const points = readPoints(typed, DATA.decimalMark, form.width);
    return form.ordered ? points : [...new Map(points.map((point) => [coordinates(point), point])).values()];
  };
  return { node, read };
}

function ticks(type, { options, texts }) {
  const name = newId();
  const inputs = options.map(() => element("input", { type, name }));
  const label = (at) => (texts ? markup("span", texts[at]) : element("span", {}, options[at]));
  const long = texts || options.some((option) => option.length > LONG_OPTION);
  const labels = inputs.map((input, at) => element("label", { class: "tick" }, input, label(at)));
  const node = element("div", { class: long ? "picks long" : "picks" }, ...labels);
  return { node, read: () => inputs.flatMap((input, at) => (input.checked ? [at] : [])) };
}

/** Nothing ticked is no answer, so an empty set has a box of its own. */
function orNone({ node, read }) {
  const none = element("input", { type: "checkbox" });
  none.addEventListener("change", () => node.querySelectorAll(":checked").forEach((input) => (input.checked = false)));
  node.addEventListener("change", () => (none.checked = false));
  const label = element("label", { class: "tick" }, none, element("span", {}, say("none")));
  return { node: element("div", {}, node, label), read: () => (none.checked ? [] : filled(read())) };
}

function filled(answer) {
  if (!answer.length || answer.includes("")) throw new Unread("empty");
  return answer;
}

/** Drop-down lists, each {label, options, blank}. Reads the position chosen in each, or "" for the blank. */
function picks(lists) {
  const selects = lists.map(({ options, blank = "" }) =>
    element("select", {}, new Option(blank, ""), ...options.map((option, at) => new Option(option, at))),
  );
  const labels = selects.map((select, at) => element("label", { class: "pick" }, element("span", {}, lists[at].label), select));
  return { node: element("div", { class: "picks" }, ...labels), read: () => selects.map((select) => select.value) };
}

function sequenceField({ type, options, length }) {
  const { node, read } = picks(numbered(length, (number) => ({ label: say(type === "labels" ? "item" : "place", { number }), options })));
  return { node, read: () => filled(read()).map(Number) };
}

const group = (legend, node, attributes) => element("fieldset", attributes, element("legend", {}, legend), node);

/** As many rows as the student adds, since their number is part of the answer. An untouched row reads as "". */
function growing(noun, makeRow) {
  const rows = [];
  const list = element("div");
  const add = () => {
    const row = makeRow();
    rows.push(row);
    list.append(group(say(noun, { number: rows.length }), row.node, { class: "row" }));
    return row.node.querySelector("input, select");
  };
  add();
  const node = element("div", {}, list, button(say(`add_${noun}`), () => add().focus()));
  return { node, read: () => rows.map((row) => row.read()).filter(Boolean) };
}

function groupRow(form) {
  const { node, read } = ticks("checkbox", form);
  return { node, read: () => read().join() };
}

function implicationRow(form) {
  const sides = [groupRow(form), groupRow(form)];
  const read = () => {
    const members = sides.map((side) => side.read());
    return members.some(Boolean) ? filled(members).join(">") : "";
  };
  return { node: element("div", {}, group(say("if"), sides[0].node), group(say("then"), sides[1].node)), read };
}

function leafRow({ attributes, options }) {
  const tests = attributes.map(([label, values]) => ({ label, options: values, blank: say("any") }));
  const { node, read } = picks([...tests, { label: `→ ${say("class")}`, options }]);
  const rule = () => {
    const chosen = read();
    if (chosen.some(Boolean)) filled(chosen.slice(-1));
    return chosen.some(Boolean) ? chosen.join() : "";
  };
  return { node, read: rule };
}

function textField() {
  const node = textInput(say("answer"));
  return { node, read: () => typedIn(node) };
}

const required = ({ node, read }) => ({ node, read: () => filled(read()) });

const FIELDS = {
  grid: gridField,
  list: listField,
  points: listField,
  one: (form) => required(ticks("radio", form)),
  members: (form) => orNone(ticks("checkbox", form)),
  labels: sequenceField,
  ordering: sequenceField,
  groups: (form) => orNone(growing("set", () => groupRow(form))),
  implications: (form) => orNone(growing("rule", () => implicationRow(form))),
  tree: (form) => required(growing("rule", () => leafRow(form))),
  text: textField,
  notation: textField,
  formula: textField,
  on_paper: () => ({ node: element("span", {}) }),
  open: () => ({ node: element("textarea", { rows: 5, "aria-label": say("answer") }) }),
};
