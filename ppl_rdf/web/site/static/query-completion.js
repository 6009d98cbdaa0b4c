// Completion of terms and names, in the editor's text and in its fields.
// This uses `element` and `siteTop` from site.js.
"use strict";

// Each whole string, IRI and comment, and last what may be one that is still open.
const QUOTED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|<[^\s<>]*>|(#.*|["'].*|<(?![\s=?$\d])[^<>]*)/g;

// The server's completions. They are only a help, so with no server there are none.
function completions(asked, signal) {
  return fetch(`${siteTop}completions?${new URLSearchParams(asked)}`, { signal })
    .then((response) => (response.ok ? response.json() : []))
    .catch(() => []);
}

// What is being typed at the caret: its kind, its text so far, and the span that it takes.
function unfinished({ value, selectionStart: caret }) {
  const line = value.slice(0, caret).split("\n").pop();
  const open = [...line.matchAll(QUOTED)].pop()?.[1];
  if (open?.startsWith("#")) return null;
  if (open) {
    const [of, closer] = open[0] === "<" ? ["iri", ">"] : ["label", open[0]];
    const rest = value.slice(caret).match(of === "iri" ? /^[^\s<>]*>/ : /^[^\n"']*["'](?![\p{L}\p{N}])/u);
    const end = caret + (rest?.[0].endsWith(closer) ? rest[0].length : 0);
    return { of, q: open.slice(1), start: caret - open.length, end };
  }
  const term = line.match(/(?<![\w?$:])[a-z]+:\w*$/)?.[0];
  const end = caret + value.slice(caret).match(/^\w*/)[0].length;
  return term ? { of: "term", q: term, start: caret - term.length, end } : null;
}

function addCompletion(text, list) {
  const { area } = text;
  let latest = new AbortController();
  const chosen = () => list.querySelector("[aria-selected=true]");
  const close = () => {
    latest.abort();
    list.hidden = true;
    area.removeAttribute("aria-activedescendant");
  };
  const choose = (option) => {
    for (const each of list.children) each.ariaSelected = `${each === option}`;
    area.setAttribute("aria-activedescendant", option.id);
    option.scrollIntoView({ block: "nearest" });
  };
  const offer = async () => {
    close();
    const { signal } = (latest = new AbortController());
    const typed = unfinished(area);
    const found = typed ? await completions({ of: typed.of, q: typed.q }, signal) : [];
    if (signal.aborted || !found.length) return;
    const option = (each, index) => {
      const onclick = () => {
        text.replace(typed.start, typed.end, each.text);
        close();
      };
      const detail = element("span", { className: "aside" }, each.detail);
      const properties = { id: `completion-${index}`, role: "option", title: each.detail, onclick };
      return element("li", properties, element("code", {}, each.label), detail);
    };
    // A whole term needs no list, which would take the Enter that ends its line.
    if (found.some((each) => each.text === typed.q)) return;
    list.replaceChildren(...found.map(option));
    list.hidden = false;
    const [at, frame] = [text.boxAt(typed.start), list.parentElement.getBoundingClientRect()];
    list.style.top = `${at.bottom - frame.top + 2}px`;
    list.style.left = `${Math.max(0, Math.min(at.left - frame.left, frame.width - list.offsetWidth))}px`;
    choose(list.firstChild);
  };
  const keys = {
    ArrowDown: () => choose(chosen().nextSibling ?? list.firstChild),
    ArrowUp: () => choose(chosen().previousSibling ?? list.lastChild),
    Enter: () => chosen().click(),
    Tab: () => chosen().click(),
    Escape: close,
  };
  area.addEventListener("keydown", (event) => {
    const held = event.ctrlKey || event.metaKey;
    const act = held ? event.key === " " && offer : !list.hidden && keys[event.key];
    if (event.isComposing || event.key === "Shift") return;
    if (!act) return close();
    event.preventDefault();
    act();
  });
  area.addEventListener("input", offer);
  area.addEventListener("blur", close);
  area.addEventListener("click", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the text keeps the focus
  area.setAttribute("aria-autocomplete", "list");
  area.setAttribute("aria-controls", list.id);
}

// The list of names for a named query's field. Tasks are those of the procedure, if one is given.
function namesFor(input, procedure) {
  const list = element("datalist", { id: `names-${input.dataset.variable}` });
  let latest = new AbortController();
  const fill = async () => {
    latest.abort();
    const { signal } = (latest = new AbortController());
    const asked = { of: input.dataset.variable, q: input.value, procedure: procedure() };
    const found = await completions(asked, signal);
    if (!signal.aborted) list.replaceChildren(...found.map((each) => new Option("", each.text)));
  };
  input.setAttribute("list", list.id);
  input.addEventListener("focus", fill);
  input.addEventListener("input", fill);
  return list;
}
