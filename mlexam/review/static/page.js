// Talks to the server, one request at a time, and shows the pages that it sends.

export const find = (selector, within = document) => within.querySelector(selector);

const STOPPED = "mlexam review has stopped or was started again. Open the address that it printed. " +
  "Everything reported as saved is in overrides.csv.";
const SLOW_MILLISECONDS = 1000;

let last = Promise.resolve();
let unfinished = 0;

export const isBusy = () => unfinished > 0;

export function say(message, trouble = "") {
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
}

async function send(address, options) {
  const response = await fetch(address, options).catch(() => null);
  if (!response || response.status === 403) throw new Error(options ? `Not saved. ${STOPPED}` : STOPPED);
  if (!response.ok && response.status !== 409) throw new Error(`The request failed (${response.status}). See the terminal.`);
  return response;
}

export const load = async (address) => (await send(address)).text();

export async function post(address, values) {
  const slow = setTimeout(say, SLOW_MILLISECONDS, "Saving… Another mlexam command may be at work in the folder.");
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(values) };
  const reply = await (await send(address, options).finally(() => clearTimeout(slow))).json();
  if (reply.error) throw new Error(reply.error);
  say(reply.message, reply.warning);
  return reply;
}

const parsed = async (address) => new DOMParser().parseFromString(await load(address), "text/html");

export async function visit(address, remember = "replaceState") {
  const view = document.adoptNode(find("#view", await parsed(address)));
  // The old answer stays until the new one can be seen, so that nothing is accepted unseen.
  await Promise.allSettled([...view.querySelectorAll("img:not([loading])")].map((image) => image.decode()));
  find("#view").replaceWith(view);
  history[remember](null, "", address);
  scrollTo(0, 0);
  focusFirst();
}

// Brings the marks up to date without touching what is being typed.
export async function refresh() {
  for (const fresh of (await parsed(location.href)).querySelectorAll("[data-live]")) {
    document.getElementById(fresh.id)?.replaceWith(fresh);
  }
}

export function focusFirst() {
  const first = find("[autofocus]");
  first?.focus();
  first?.select?.();
}
