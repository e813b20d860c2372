// The embedded data, and the few ways in which elements are made. Only `markup` sets HTML, and only from that data.

const DATA = JSON.parse(document.getElementById("data").textContent);

function say(key, fields = {}) {
  return DATA.words[key].replace(/\{(\w+)\}/g, (slot, name) => fields[name] ?? slot);
}

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

function markup(tag, html, attributes = {}) {
  const made = element(tag, attributes);
  made.innerHTML = html;
  return made;
}

function button(label, action, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, ...[label].flat());
  made.addEventListener("click", action);
  return made;
}

const numbered = (length, make) => Array.from({ length }, (_, at) => make(at + 1));

let idsMade = 0;
const newId = () => `id${++idsMade}`;
