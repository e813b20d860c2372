// The server makes every page. This fetches them as things change, and puts their `data-live` parts in place.

const find = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const TYPING_PAUSE = 120;
const JOB_PAUSE = 500;

let latest = 0;
let typing;
let sending = false;
let edits = 0;
let reshaping;

// Gives the page, or nothing if it is refused. Then the reason is shown, and all that was typed stays.
async function load(address, body) {
  const response = await fetch(address, body && { method: "POST", body }).catch(() => null);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  const stopped = !response || response.status === 403;
  const cause = stopped ? "mlexam has stopped. Start it again, and open the address that it prints." : "That failed. See the terminal.";
  find("#trouble").textContent = response?.ok ? "" : find("#refusal", page)?.textContent ?? cause;
  return response?.ok ? Object.assign(page, { address: response.url, redirected: response.redirected }) : null;
}

function swap(page, selector) {
  const focused = document.activeElement.id;
  const unfolded = all("details[id][open]").map((each) => each.id);
  const side = find("[name=side]:checked")?.value;
  const scrolled = find(".preview > :last-child")?.scrollTop;
  for (const fresh of all(selector, page)) {
    const old = document.getElementById(fresh.id);
    if (!old?.isEqualNode(fresh)) old?.replaceWith(fresh);
  }
  for (const id of unfolded) document.getElementById(id)?.setAttribute("open", "");
  for (const each of all("[name=side]")) each.checked = each.value === side;
  find(".preview > :last-child")?.scrollTo(0, scrolled);
  document.getElementById(focused)?.focus({ preventScroll: true });
}

function showFault(fault = find("#fault")) {
  for (const each of all("[aria-invalid]")) each.ariaInvalid = null;
  if (!fault) return;
  const place = all("[data-place]").find((each) => each.dataset.place === fault.dataset.at && !each.hidden);
  const input = document.getElementById(fault.dataset.at);
  if (input) {
    input.ariaInvalid = "true";
    place.after(fault);
  } else (place ?? find("[data-place=f]")).prepend(fault);
  for (let fold = fault; !fault.hidden && (fold = fold.parentElement.closest("details")); ) fold.open = true;
}

// A keystroke changes only the preview. A button, or another kind of step, also changes the form.
async function edit(action) {
  clearTimeout(typing);
  if (sending) return;
  const form = find("#editor");
  const body = new URLSearchParams(new FormData(form));
  // It is asked for again with each keystroke until its answer is shown, so that the new form has all that was typed.
  if (action && !["variant", "save"].includes(action)) reshaping = action;
  action ??= reshaping;
  const [turn, editsSent, reshapes] = [++latest, edits, action && action !== "variant"];
  body.set("do", action ?? "");
  sending = action === "save";
  if (action === "variant") form.elements.variant.value = Number(form.elements.variant.value) + 1;
  const page = await load(form.action, body);
  if (page?.redirected) {
    delete form.dataset.unsaved;
    return location.assign(page.address);
  }
  if (action === "save") sending = false;
  if (turn !== latest) return;
  if (edits !== editsSent) return edit();
  reshaping = undefined;
  if (!page) return;
  // A fault may stand inside a part that is about to be replaced.
  form.append(find("#fault"));
  swap(page, reshapes ? "#editor" : "[data-live]:not(#header)");
  showFault();
  const [verb, path] = (action ?? "").split(" ");
  if (verb === "add") find("input, textarea, select", all(`[data-place="${path}"] > .row`).at(-1))?.focus();
}

function changed() {
  edits += 1;
  find("#editor").dataset.unsaved = "";
  clearTimeout(typing);
  typing = setTimeout(() => edit(), TYPING_PAUSE);
}

async function upload(chooser) {
  const body = new FormData();
  body.set("file", chooser.files[0]);
  chooser.value = "";
  const page = await load(find("#editor").dataset.pictures, body);
  if (!page) return;
  const text = JSON.parse(page.body.textContent)[chooser.dataset.gives];
  const input = document.getElementById(chooser.dataset.into);
  if (chooser.dataset.gives === "file" || ["", "blank", "grid"].includes(input.value)) input.value = text;
  else if (input.selectionEnd) input.setRangeText(`\n\n${text}\n\n`, input.selectionEnd, input.selectionEnd, "end");
  else input.value += `\n\n${text}`;
  changed();
}

function filter(search) {
  const within = find(search.dataset.filter);
  const words = search.value.toLowerCase().split(/\s+/);
  for (const each of all("[data-words]", within)) {
    const text = `${each.textContent} ${each.dataset.words}`.toLowerCase();
    each.hidden = !words.every((word) => text.includes(word));
  }
  const isEmpty = (group) => !find("[data-words]:not([hidden])", group);
  for (const group of all("[data-group]", within)) group.hidden = isEmpty(group);
  find("[data-nothing]", within)?.toggleAttribute("hidden", !isEmpty(within));
}

async function visit(address, body) {
  const turn = ++latest;
  const page = await load(address, body);
  if (!page || turn !== latest) return;
  const said = find(".said", page);
  if (said) find("main").append(said);
  const [chosen, marked] = [find("#entries [aria-current]"), find("#entries [aria-current]", page)];
  chosen?.removeAttribute("aria-current");
  if (marked) all("#entries a").find((each) => each.search === marked.search)?.replaceWith(marked);
  marked?.focus({ preventScroll: true });
  swap(page, "[data-live]:not(#header)");
  if (!body) history.replaceState(null, "", address);
}

async function followJob() {
  const job = find("#job[data-running]");
  if (!job) return;
  const page = await load(location.href);
  const isSame = find("#job", page ?? document)?.dataset.running === job.dataset.running;
  // Another stage may have more to show, such as the papers while their solutions are made.
  if (page) swap(page, isSame ? "#job" : "#view");
  setTimeout(followJob, JOB_PAUSE);
}

document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-filter]")) return filter(target);
  if (target.matches("[data-into]")) return upload(target);
  if (target.matches("[data-sends]")) return target.files.length && target.form.requestSubmit();
  if (target.form?.id !== "editor") return;
  const ticks = target.closest(".ticks");
  if (ticks) find("[type=hidden]", ticks).value = JSON.stringify(all(":checked", ticks).map((each) => each.value));
  if (target.matches("[data-reshapes]")) reshaping = "reshape";
  changed();
});

document.addEventListener("click", (event) => {
  const target = event.target.closest("a, button");
  if (target?.dataset.confirm && !confirm(target.dataset.confirm)) event.preventDefault();
  if (target?.matches("[data-discards]") && find("[data-unsaved]")) {
    if (confirm("Leave without saving your changes?")) delete find("#editor").dataset.unsaved;
    else event.preventDefault();
  }
  if (target?.matches("[data-resets]")) {
    find("[type=hidden]", target.closest(".ticks")).value = "";
    changed();
  }
  if (target?.matches("a[data-swaps]") && !(event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    visit(target.href);
  }
  // The second click of a double-click would add or remove a second time.
  if (target?.matches("button") && event.detail > 1 && target.value !== "variant") event.preventDefault();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.id === "editor") edit(event.submitter.value);
  else if (form.matches("[data-swaps]")) visit(form.action, new FormData(form));
  else if ([...form.elements].some((each) => each.files?.length)) find("#message").textContent = "Uploading…";
  if (form.matches("#editor, [data-swaps]")) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-filter], #editor input")) event.preventDefault();
  if (event.key === "s" && (event.ctrlKey || event.metaKey) && find("#editor")) {
    event.preventDefault();
    edit("save");
  }
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    const zone = event.target.closest?.(".drop");
    zone?.classList.toggle("over", type === "dragover");
    // A file that misses its place would replace the page.
    if (!zone && event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}

addEventListener("beforeunload", (event) => find("[data-unsaved]") && event.preventDefault());

const address = new URL(location);
for (const key of ["said", "warning"]) address.searchParams.delete(key);
history.replaceState(null, "", address);
find("#entries [aria-current]")?.scrollIntoView({ block: "nearest" });
// A search may have been typed before this script arrived, or put back by the Back button.
all("[data-filter]").forEach(filter);
showFault();
setTimeout(followJob, JOB_PAUSE);
