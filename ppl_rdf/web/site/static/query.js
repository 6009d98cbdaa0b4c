// The query editor. It uses `element` and `siteTop` from site.js.
"use strict";

const MOST_ROWS = 1000;
const [editor, named, variables, sparql, report, answer] = [
  ...["editor", "named", "variables", "sparql", "status", "answer"],
].map((id) => document.getElementById(id));
let running = new AbortController();

function choose() {
  const { text, variables: names } = named.selectedOptions[0].dataset;
  if (text) sparql.value = text;
  const field = (name) => {
    const input = element("input", { placeholder: "any", autocomplete: "off" });
    input.dataset.variable = name;
    return element("label", {}, name, input);
  };
  variables.replaceChildren(...(names?.match(/\S+/g) ?? []).map(field));
}

async function checked(response) {
  if (!response.ok) throw new Error((await response.text()).replace(/^ppl: error: /, ""));
  return response;
}

// The server looks names up and binds their IRIs, so what is typed never enters a query.
async function bind(signal) {
  const fields = [...variables.querySelectorAll("input")];
  const values = fields.map((input) => [input.dataset.variable, input.value]);
  const query = new URLSearchParams([["name", named.value], ...values]);
  const response = await checked(await fetch(`${siteTop}named-query?${query}`, { signal }));
  sparql.value = await response.text();
}

function cell(term, label) {
  if (!term) return label?.value ?? "";
  if (term.type === "triple") return JSON.stringify(term.value);
  const base = editor.dataset.base;
  if (term.type !== "uri" || !term.value.startsWith(base)) return label?.value ?? term.value;
  const path = term.value.slice(base.length);
  return element("a", { href: siteTop + path, title: term.value }, label?.value ?? path);
}

// A column ?x is shown by its ?xLabel, as on the command line.
function table({ head: { vars }, results: { bindings } }) {
  const shown = vars.filter((name) => !vars.some((other) => `${other}Label` === name));
  const row = (binding) =>
    element("tr", {}, ...shown.map((v) => element("td", {}, cell(binding[v], binding[`${v}Label`]))));
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...shown.map((name) => element("th", {}, name)))),
    element("tbody", {}, ...bindings.slice(0, MOST_ROWS).map(row)),
  );
}

async function show(response) {
  if (!response.headers.get("Content-Type").includes("json")) {
    return [element("pre", {}, await response.text()), "Triples, as Turtle"];
  }
  const result = await response.json();
  if ("boolean" in result) return [element("pre", {}, result.boolean ? "Yes" : "No"), "Answered"];
  const count = result.results.bindings.length;
  const rows = count === 1 ? "1 row" : `${count.toLocaleString()} rows`;
  const part = `, of which only the first ${MOST_ROWS.toLocaleString()} are shown`;
  return [table(result), count > MOST_ROWS ? rows + part : rows];
}

async function run(event) {
  event.preventDefault();
  running.abort();
  const { signal } = (running = new AbortController());
  answer.hidden = true;
  report.className = "aside";
  report.textContent = "Running…";
  try {
    if (named.value) await bind(signal);
    const headers = { Accept: "application/sparql-results+json, text/turtle" };
    const body = new URLSearchParams({ query: sparql.value });
    const response = await fetch(editor.action, { method: "POST", headers, body, signal });
    const [content, summary] = await show(await checked(response));
    answer.replaceChildren(content);
    answer.hidden = false;
    report.textContent = summary;
  } catch (fault) {
    if (signal.aborted) return;
    report.className = "failure";
    report.textContent = fault.message;
  }
}

named.addEventListener("change", choose);
editor.addEventListener("submit", run);
sparql.addEventListener("input", () => {
  named.value = "";
  choose();
});
sparql.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) editor.requestSubmit();
});
