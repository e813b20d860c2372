// The fields for each form of answer. Each maker returns {node, read}, and `grow` if rows can be added.
// `read` throws Unread, or gives the entries of the answer: for each its `value`, its `text` as read, and its `node`.

const LONG_OPTION = 24;
const LIST_JOINT = DATA.decimalMark === "," ? "; " : ", ";

const controlsIn = (node) => [...node.querySelectorAll("input, select, textarea")];
const stateOf = (control) => (["checkbox", "radio"].includes(control.type) ? "checked" : "value");

/** All that is typed, ticked and chosen, whether it can be read or not. */
const draftOf = (field) => controlsIn(field.node).map((control) => control[stateOf(control)]);

function restore(field, draft) {
  while (field.grow && controlsIn(field.node).length < draft.length) field.grow();
  controlsIn(field.node).forEach((control, at) => at in draft && (control[stateOf(control)] = draft[at]));
}

function textBox(label) {
  const plain = { autocomplete: "off", autocapitalize: "off", autocorrect: "off", spellcheck: "false" };
  return element("span", { class: "box" }, element("input", { type: "text", "aria-label": label, maxlength: MAX_TYPED, ...plain }));
}

function typedIn(box) {
  if (/^-*$/.test(tidy(box.firstChild.value))) throw new Unread("empty");
  return box.firstChild.value;
}

/** Where a percentage is asked, its sign is only a unit. */
const numbersIn = (box, { percentage }) => (percentage ? typedIn(box).replace(/ ?(?:%|percent)/g, "") : typedIn(box));

function numbersEntry(value, node) {
  const text = value.map((number) => (number ? numberText(number, DATA.decimalMark) : say("undefined"))).join(LIST_JOINT);
  return { value, text: value.length > 1 ? `(${text})` : text, node };
}

function gridField(form) {
  const { rows, columns } = form;
  const label = (row, column) =>
    rows > 1 ? say("cell", { row, column }) : columns > 1 ? say("entry", { number: column }) : say("answer");
  const boxes = numbered(rows, (row) => numbered(columns, (column) => textBox(label(row, column)))).flat();
  const node = element("div", { class: "grid" }, ...boxes);
  node.style.gridTemplateColumns = `repeat(${rows > 1 ? columns : "auto-fit"}, minmax(5.5rem, ${boxes.length > 1 ? "1fr" : "14rem"}))`;
  if (boxes.length > 1) node.style.width = `${columns * 8}rem`;
  const number = (typed) => (says(typed, "undefined", say("undefined")) ? null : readNumber(typed, DATA.decimalMark));
  return { node, echoes: true, read: () => boxes.map((box) => numbersEntry([number(numbersIn(box, form))], box)) };
}

function listField(form) {
  const node = textBox(say("answer"));
  const numbers = (typed) => (says(typed, "none", say("none"), "{}") ? [] : readList(typed, DATA.decimalMark));
  return { node, echoes: true, read: () => numbers(numbersIn(node, form)).map((number) => numbersEntry([number])) };
}

function textField() {
  const node = textBox(say("answer"));
  return { node, read: () => [{ value: typedIn(node), text: typedIn(node) }] };
}

function ticks(type, { options, texts }) {
  const name = newId();
  const label = (at) => (texts ? markup("span", texts[at]) : element("span", {}, options[at]));
  const labels = options.map((_, at) => element("label", { class: "tick" }, element("input", { type, name }), label(at)));
  const long = texts || options.some((option) => option.length > LONG_OPTION);
  const read = () => labels.flatMap((node, value) => (node.firstChild.checked ? [{ value, text: options[value], node }] : []));
  return { node: element("div", { class: long ? "picks long" : "picks" }, ...labels), read };
}

function filled(entries) {
  if (!entries.length || entries.some(({ value }) => value === "")) throw new Unread("empty");
  return entries;
}

const required = (field) => ({ ...field, read: () => filled(field.read()) });

/** Nothing entered is no answer, so an empty set has a box of its own. It only fades what was entered. */
function orNone(field) {
  const none = element("input", { type: "checkbox", class: "none" });
  field.node.addEventListener("input", () => (none.checked = false));
  const node = element("div", { class: "or-none" }, field.node, element("label", { class: "tick" }, none, element("span", {}, say("none"))));
  return { ...field, node, read: () => (none.checked ? [] : filled(field.read())) };
}

/** Drop-down lists, each {label, options, blank}. An entry's value is the position chosen, or "" for the blank. */
function picks(lists, long) {
  const labels = lists.map(({ label, options, blank = "" }) => {
    const select = element("select", {}, new Option(blank, ""), ...options.map((option, at) => new Option(option, at)));
    return element("label", { class: "pick" }, element("span", {}, label), select);
  });
  const entry = (node, at) => ({ value: node.lastChild.value && Number(node.lastChild.value), text: lists[at].options[node.lastChild.value], node });
  return { node: element("div", { class: long ? "picks long" : "picks" }, ...labels), read: () => labels.map(entry) };
}

function sequenceField({ type, options, names, items, length }) {
  const label = (number) => (items ? markup("span", items[number - 1], { class: "item" }) : say(type === "labels" ? "item" : "place", { number }));
  const field = picks(numbered(length, (number) => ({ label: label(number), options: names ?? options })), names);
  const read = () => {
    const entries = filled(field.read());
    if (type === "ordering" && new Set(entries.map(({ value }) => value)).size < length) throw new Unread("twice");
    return entries.map((entry) => ({ ...entry, text: options[entry.value] }));
  };
  return { node: field.node, read };
}

const group = (legend, node, attributes) => element("fieldset", attributes, element("legend", {}, legend), node);
const isTouched = (node) => controlsIn(node).some((control) => String(control[stateOf(control)] || "").trim());

/** Any number of rows, since their number is part of the answer. Each reads as one entry, unless it is untouched. */
function growing(noun, form, makeRow) {
  const rows = [];
  const list = element("div");
  const grow = () => {
    const { node, read } = makeRow(form);
    rows.push({ read, node: group(say(noun, { number: rows.length + 1 }), node, { class: `row ${noun}` }) });
    list.append(rows.at(-1).node);
    return controlsIn(node)[0];
  };
  const read = () => {
    const entries = rows.filter(({ node }) => isTouched(node)).map(({ node, read }) => ({ ...read(), node }));
    return form.ordered ? entries : [...new Map(entries.map((entry) => [entry.text, entry])).values()];
  };
  grow();
  // A point is quickly typed, so the next row comes by itself.
  if (noun === "point") list.addEventListener("input", () => isTouched(rows.at(-1).node) && grow());
  const adder = noun !== "point" && button(say(`add_${noun}`), () => grow().focus());
  return { node: element("div", {}, list, adder), read, grow };
}

function pointRow(form) {
  const boxes = numbered(form.width, (number) => textBox(say("entry", { number })));
  const read = () => numbersEntry(boxes.map((box) => readNumber(numbersIn(box, form), DATA.decimalMark)));
  return { node: element("div", {}, ...boxes), read };
}

const joined = (entries, key, joint) => entries.map((entry) => entry[key]).join(joint);

function groupRow({ options }) {
  const { node, read } = required(ticks("checkbox", { options }));
  return { node, read: () => ({ value: joined(read(), "value", ","), text: `{${joined(read(), "text", ", ")}}` }) };
}

function implicationRow(form) {
  const sides = [groupRow(form), groupRow(form)];
  const read = (entries = sides.map((side) => side.read())) => ({ value: joined(entries, "value", ">"), text: joined(entries, "text", " → ") });
  return { node: element("div", {}, group(say("if"), sides[0].node), group(say("then"), sides[1].node)), read };
}

function leafRow({ attributes, options }) {
  const tests = attributes.map(([label, values]) => ({ label, options: values, blank: say("any") }));
  const { node, read } = picks([...tests, { label: `→ ${say("class")}`, options }]);
  const rule = () => {
    const tested = tests.flatMap(({ label }, at) => (read()[at].text ? [`${label} = ${read()[at].text}`] : []));
    return { value: joined(read(), "value", ","), text: `${tested.join(", ")} → ${filled(read().slice(-1))[0].text}` };
  };
  return { node, read: rule };
}

const FIELDS = {
  grid: gridField,
  list: listField,
  points: (form) => ({ ...(form.ordered ? required : orNone)(growing("point", form, pointRow)), echoes: true }),
  one: (form) => required(ticks("radio", form)),
  members: (form) => orNone(ticks("checkbox", form)),
  labels: sequenceField,
  ordering: sequenceField,
  groups: (form) => orNone(growing("set", form, groupRow)),
  implications: (form) => orNone(growing("rule", form, implicationRow)),
  tree: (form) => required(growing("rule", form, leafRow)),
  text: textField,
  notation: textField,
  formula: textField,
  on_paper: () => ({ node: element("span", {}) }),
  open: () => ({ node: element("div", {}, element("textarea", { rows: 5, "aria-label": say("answer") })) }),
};
