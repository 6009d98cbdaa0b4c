// The query editor: what is asked, its place in the address, and its result.
// This uses site.js and the other query-*.js.
"use strict";

const LONGEST_QUERY_STRING = 2000; // more goes after "#", since servers refuse long addresses
const NO_SERVER = "The server did not answer. Check that it is running and that you are online, then run again.";

const [editor, named, variables, stopper, report, result] = [
  ...["editor", "named", "variables", "stop", "status", "result"],
].map((id) => document.getElementById(id));
const sparql = new QueryText(...["sparql", "lines", "backdrop"].map((id) => document.getElementById(id)));
const drafts = new Drafts(document.getElementById("drafts"), (query) => go({ query }));
let own = drafts.texts[0] ?? sparql.value; // what "Your own query" holds
let running = new AbortController();
let addressDue;

// What is asked: { query }, or { name } with a value for some of its variables.
function asked() {
  if (!named.value) return { query: sparql.value };
  const fields = [...variables.querySelectorAll("input")].filter((input) => input.value);
  const values = fields.map((input) => [input.dataset.variable, input.value]);
  return { name: named.value, ...Object.fromEntries(values) };
}

function show(what) {
  const option = [...named.options].find((each) => each.value === what.name) ?? named.options[0];
  option.selected = true;
  if (!option.value) own = what.query ?? own;
  sparql.value = option.dataset.text ?? own;
  const field = (name) => {
    const required = "needsAll" in option.dataset;
    const input = element("input", { placeholder: required ? "" : "any", autocomplete: "off", required });
    input.dataset.variable = name;
    input.value = what[name] ?? "";
    return element("label", {}, name, input, namesFor(input, () => asked().procedure ?? ""));
  };
  variables.replaceChildren(...(option.dataset.variables?.match(/\S+/g) ?? []).map(field));
  drafts.settle();
  clear();
}

// The address

function inAddress() {
  const texts = [location.hash, location.search].map((part) => new URLSearchParams(part.slice(1)));
  const found = texts.find((fields) => fields.has("query") || fields.has("name"));
  return found && Object.fromEntries(found);
}

// Each run is an entry of the history. What is typed after it shares one, until that is run.
function remember(isRun) {
  clearTimeout(addressDue);
  const [now, before] = [asked(), inAddress()].map((what) => `${new URLSearchParams(what)}`);
  const address = `${location.pathname}${now.length > LONGEST_QUERY_STRING ? "#" : "?"}${now}`;
  const state = { isDraft: !isRun && (now !== before || history.state?.isDraft) };
  const replaces = now === before || !before || history.state?.isDraft;
  history[replaces ? "replaceState" : "pushState"](state, "", address);
}

// Browsers limit how often the address may change.
function rememberSoon() {
  clearTimeout(addressDue);
  addressDue = setTimeout(remember, 300, false);
}

function restore() {
  clearTimeout(addressDue);
  const what = inAddress();
  show(what ?? {});
  if (what?.name && !named.value) tell(`No named query is called “${what.name}”.`, "failure");
  else if (what && !history.state?.isDraft) run();
}

function go(what) {
  show(what);
  remember(false);
}

// The result

function tell(text, className = "") {
  Object.assign(report, { textContent: text, className });
}

function clear() {
  running.abort();
  stopper.hidden = true;
  result.replaceChildren();
  tell("");
}

// The server's response. Any failure is thrown, with a message in plain words.
async function request(fields, signal) {
  const body = new URLSearchParams(fields);
  const response = await fetch(`${siteTop}results`, { method: "POST", body, signal });
  if (response.ok) return response;
  const type = response.headers.get("Content-Type") ?? "";
  if (type.includes("json")) throw await response.json();
  if (!type.startsWith("text/plain")) throw { message: NO_SERVER }; // a proxy's own page
  const reason = (await response.text()).trim().replace(/^ppl: error: /, "");
  throw { message: reason.charAt(0).toUpperCase() + reason.slice(1) };
}

function fail(fault, ranText) {
  if (fault instanceof Error) return tell(NO_SERVER, "failure");
  const isPlaced = fault.line && sparql.value === ranText;
  tell(isPlaced ? `Line ${fault.line}, column ${fault.column}. ${fault.message}` : fault.message, "failure");
  if (isPlaced) sparql.markError(fault.line, fault.column);
}

// The server's template has made text of all that users wrote.
function display(html) {
  const { content } = element("template", { innerHTML: html });
  document.getElementById("stale")?.remove();
  const [notice, { dataset }] = ["stale", "downloads"].map((id) => content.getElementById(id));
  if (notice) document.querySelector("main").prepend(notice);
  if (dataset.sparql && named.value) sparql.value = dataset.sparql;
  result.replaceChildren(content);
  tell(dataset.summary);
}

// Does one job at a time, which Stop can end.
async function attempt(message, job) {
  running.abort();
  const { signal } = (running = new AbortController());
  const ranText = sparql.value;
  tell(message, "aside");
  stopper.hidden = false;
  try {
    await job(signal);
  } catch (fault) {
    if (!signal.aborted) fail(fault, ranText);
  }
  if (signal.aborted) return;
  if (document.activeElement === stopper) document.getElementById("run").focus();
  stopper.hidden = true;
  const { top } = report.getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.6) report.scrollIntoView({ block: report.className ? "nearest" : "start" });
}

function run() {
  clear();
  attempt("Running…", async (signal) => {
    const response = await request({ ...asked(), top: siteTop }, signal);
    display(await response.text());
  });
}

function download(event) {
  event.preventDefault();
  const form = event.target;
  attempt("Downloading…", async (signal) => {
    const response = await request(new FormData(form, event.submitter), signal);
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: response.headers.get("Content-Disposition").split('"')[1] }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    tell(form.dataset.summary);
  });
}

named.parentElement.hidden = false;
named.addEventListener("change", () => go(named.value ? asked() : {}));
variables.addEventListener("input", rememberSoon);
sparql.area.addEventListener("input", () => {
  named.value = "";
  variables.replaceChildren();
  drafts.keep((own = sparql.value));
  rememberSoon();
});
editor.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) editor.requestSubmit();
});
editor.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!named.value) drafts.keep(sparql.value);
  drafts.settle();
  remember(true);
  run();
});
stopper.addEventListener("click", () => {
  running.abort();
  document.getElementById("run").focus();
  stopper.hidden = true;
  tell("Stopped.");
});
result.addEventListener("submit", download);
addEventListener("popstate", () => {
  const isOnlyAPlace = location.hash && !location.hash.includes("="); // as after "Skip to the content"
  if (!isOnlyAPlace) restore();
});
addCompletion(sparql, document.getElementById("completions"));
restore();
