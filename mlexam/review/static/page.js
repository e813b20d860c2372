// Talks to the server, one request at a time, and shows the pages that it sends.

export const find = (selector, within = document) => within.querySelector(selector);
export const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];
export const isTextBox = (element) => element.matches("textarea, input:not([type=checkbox])");
export const isEdited = (field) =>
  field.type === "checkbox" ? field.checked !== field.defaultChecked : isTextBox(field) && field.value !== field.defaultValue;

const STOPPED = "The server has stopped, or this link no longer works. Everything that was reported as saved is kept.";
const SLOW_MILLISECONDS = 1000;
const SHOWN_MILLISECONDS = 8000;

let last = Promise.resolve();
let unfinished = 0;
let fading;

export const isBusy = () => unfinished > 0;

export function say(message, trouble = "") {
  clearTimeout(fading);
  fading = setTimeout(() => (find("#message").textContent = ""), SHOWN_MILLISECONDS);
  find("#message").textContent = message;
  find("#trouble").textContent = trouble;
}

export function inTurn(task) {
  unfinished += 1;
  document.body.ariaBusy = "true";
  last = last.then(task).catch((error) => say("", error.message)).finally(() => {
    unfinished -= 1;
    document.body.ariaBusy = String(isBusy());
  });
  return last;
}

async function send(address, options) {
  const response = await fetch(address, options).catch(() => null);
  if (!response || response.status === 403) throw new Error(options ? `Not saved. ${STOPPED}` : STOPPED);
  if (!response.ok && response.status !== 409) throw new Error(`The request failed (${response.status}). See the terminal.`);
  return response;
}

export const load = async (address) => (await send(address)).text();

// Cancel has the focus, so that an Enter that was typed ahead agrees to nothing.
function ask({ error, details, button }) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.innerHTML = `<form method="dialog"><h2></h2><ul></ul><p class="bar"><button autofocus>Cancel <kbd>Esc</kbd></button>
    <button class="primary" value="yes"> <kbd>Ctrl+Enter</kbd></button></p></form>`;
  find("h2", dialog).append(error);
  find("ul", dialog).append(...details.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  find(".primary", dialog).prepend(button);
  dialog.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    dialog.close("yes");
  });
  say("");
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes");
  }));
}

export async function post(address, values) {
  const slow = setTimeout(say, SLOW_MILLISECONDS, "Saving… Another mlexam command may be at work in the folder.");
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(values) };
  const reply = await (await send(address, options).finally(() => clearTimeout(slow))).json();
  if (reply.agreed) {
    if (await ask(reply)) return post(address, { ...values, agreed: reply.agreed });
    throw new Error("Nothing was changed.");
  }
  if (reply.error) throw new Error(reply.error);
  say(reply.message, reply.warning);
  return reply;
}

const parsed = async (address) => new DOMParser().parseFromString(await load(address), "text/html");

export async function visit(address, remember = "replaceState") {
  const view = document.adoptNode(find("#view", await parsed(address)));
  // The old answer stays until the new one can be seen, so that nothing is accepted unseen.
  await Promise.allSettled(findAll("img:not([loading])", view).map((image) => image.decode()));
  dispatchEvent(new Event("leaving"));
  find("#view").replaceWith(view);
  history[remember](null, "", address);
  scrollTo(0, 0);
  arrive();
}

// Brings the marks up to date without touching what is being typed.
export async function refresh() {
  for (const fresh of findAll("[data-live]", await parsed(location.href))) document.getElementById(fresh.id)?.replaceWith(fresh);
}

export function arrive() {
  dispatchEvent(new Event("arrived"));
  const first = find("[autofocus]:not(dialog *), .rubric");
  first?.focus({ preventScroll: first.matches("form") });
  first?.select?.();
}
