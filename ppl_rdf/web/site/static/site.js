// The search on the index, and the marks on a page that it leads to. Every page works without this.
"use strict";

const MOST_SHOWN = 60;
const MOST_ASKED = 200;
const MOST_LINES = 3; // of one hit
const AROUND = 6; // words before a match
const siteTop = document.body.dataset.top;

// Text always enters a page through this, and so never as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Lower case without accents, and a space before each word, whatever joined it to the last.
function folded(text) {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const spaced = plain.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu, " $&");
  return ` ${spaced.replace(/[^\p{L}\p{N}]+/gu, " ").trim()}`;
}

// A text as it is, and with its camelCase taken apart.
function searchable(text) {
  const apart = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return folded(apart === text ? text : `${text} ${apart}`);
}

// The words that were typed, each without an English ending, so that "invoices" finds "invoice".
function stems(typed) {
  const words = folded(typed).match(/ \S+/g) ?? [];
  return words.map((word) => word.replace(/(?<=\p{L}{4})(ies|ing|es|ed)$|(?<=\p{L}{2}[a-rt-z])s$/u, ""));
}

// A text in pieces, with each word that one of some stems begins in a <mark>.
function marked(text, words) {
  const fits = (piece) => words.some((word) => searchable(piece).includes(word));
  const pieces = text.split(/([\p{L}\p{M}\p{N}]+)/u);
  return pieces.map((piece, n) => (n % 2 && fits(piece) ? element("mark", {}, piece) : piece));
}

// Pieces of a name or a path, with a place to break a line after each separator.
function breakable(pieces) {
  return pieces.flatMap((piece) => (/^[_/.]$/.test(piece) ? [piece, element("wbr", {})] : [piece]));
}

// The part of a line around its first match.
function snippet(text, words) {
  const pieces = marked(text, words);
  const start = Math.max(0, pieces.findIndex((piece) => piece instanceof Node) - 2 * AROUND);
  const end = start + 6 * AROUND;
  return [start > 1 ? "… " : "", ...pieces.slice(start, end), end < pieces.length - 1 ? " …" : ""];
}

// Marks the words that a search found, wherever the page has them.
function markWords(root, words) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts.filter((each) => !each.parentElement.closest("svg, .iri, noscript"))) {
    const pieces = marked(text.data, words);
    if (pieces.some((piece) => piece instanceof Node)) text.replaceWith(...pieces);
  }
}

function loadEntries() {
  return new Promise((onload, onerror) => {
    document.head.append(element("script", { src: `${siteTop}assets/entries.js`, onload, onerror }));
  }).then(() =>
    window.searchEntries.map(([title, href, kind, place, lines, verdict, iri]) => ({
      ...{ title, href, kind, place, lines, verdict, iri },
      name: searchable(title),
      all: searchable([title, kind, place, verdict, ...lines.map(([text]) => text)].join(" ")),
    })),
  );
}

// Each stem must begin a word of the entry. Names count most, and procedures come first.
// The ontology's terms come last, unless one is asked for by name.
function matches(entries, typed, words) {
  const whole = folded(typed);
  const ranks = [[], [], [], [], [], [], []];
  for (const entry of entries) {
    if (!words.every((word) => entry.all.includes(word))) continue;
    const inName = words.every((word) => entry.name.includes(word));
    const closeness = folded(entry.title) === whole ? 0 : inName ? 1 : 2;
    const isTerm = entry.kind === "ontology" && closeness;
    ranks[isTerm ? 6 : entry.verdict ? closeness : 3 + closeness].push(entry);
  }
  return [0, 1, 3, 2, 4, 5, 6].flatMap((rank) => ranks[rank]);
}

// A server also knows inflections, synonyms, kinds and annotations, and says what it changed.
// Its hits come first, after any of that very name.
// It widens a search only if no word so much as begins one of an entry.
async function withServer(finder, typed, entries, hits, signal) {
  const limits = { "min-hits": hits.length ? 0 : 1, "max-hits": MOST_ASKED, "max-delay": 0.4 };
  const response = await fetch(`${finder}?${new URLSearchParams({ q: typed, ...limits })}`, { signal });
  if (!response.ok) return [hits, [(await response.text()).replace(/^ppl: error: /, "")]];
  const answer = await response.json();
  const byIri = new Map(entries.map((entry) => [entry.iri, entry]));
  const theirs = answer.hits.map((hit) => byIri.get(hit.iri)).filter(Boolean);
  const advice = answer.narrowings.map(({ field, value, left }) => `${field}:"${value}" (${left})`);
  const remarks = [
    ...(answer.partial ? [`Partial result: ${answer.reason}.`] : []),
    ...(theirs.length || !hits.length ? answer.changes : []),
    ...(advice.length ? [`To narrow it, add ${advice.join(" or ")}.`] : []),
  ];
  const named = hits.filter((entry) => folded(entry.title) === folded(typed));
  return [[...new Set([...named, ...theirs, ...hits])], remarks];
}

// A hit, with the lines that have the most of the words. Each leads to its step.
function resultRow(entry, words) {
  const count = (text) => words.filter((word) => searchable(text).includes(word)).length;
  const scored = entry.lines.map(([text, fragment]) => ({ text, fragment, score: count(text) }));
  const lines = scored.filter((line) => line.score).sort((a, b) => b.score - a.score);
  const [path, own] = entry.href.split("#");
  const address = (fragment = own) =>
    `${siteTop}${path}?${new URLSearchParams({ mark: words.join("").trim() })}${fragment ? `#${fragment}` : ""}`;
  const best = count(entry.title) < words.length && lines[0]?.fragment;
  const [title, place] = [entry.title, entry.place].map((text) => breakable(marked(text, words)));
  const row = element(
    "li",
    {},
    element("a", { className: "title", href: address(best || own) }, ...title),
    " ",
    element("span", { className: "tag" }, entry.kind),
    " ",
    element("span", { className: "aside" }, ...place),
  );
  if (entry.verdict === "unsound") {
    row.append(" ", element("span", { className: "verdict unsound" }, entry.verdict));
  }
  const reasons = lines.slice(0, MOST_LINES).flatMap(({ text, fragment }) => {
    const shown = snippet(text, words);
    return [" · ", ...(fragment ? [element("a", { href: address(fragment) }, ...shown)] : shown)];
  });
  if (reasons.length) row.append(element("p", { className: "aside" }, ...reasons.slice(1)));
  return row;
}

function addSearch(input) {
  const [results, browse, found] = ["results", "browse", "found"].map((id) =>
    document.getElementById(id),
  );
  let loading;
  const entries = () => (loading ??= loadEntries());
  const more = (rest, words) => {
    const list = results.firstElementChild;
    list.append(...rest.slice(0, MOST_SHOWN).map((entry) => resultRow(entry, words)));
    if (rest.length <= MOST_SHOWN) return;
    const onclick = () => {
      list.lastElementChild.remove();
      more(rest.slice(MOST_SHOWN), words);
    };
    list.append(element("li", {}, element("button", { onclick }, "Show more")));
  };
  let latest = new AbortController();
  const search = async () => {
    latest.abort();
    const { signal } = (latest = new AbortController());
    const known = await entries();
    const words = stems(input.value);
    let [hits, remarks] = [words.length ? matches(known, input.value, words) : [], []];
    if (words.length && input.dataset.finder) {
      const asked = withServer(input.dataset.finder, input.value, known, hits, signal);
      [hits, remarks] = await asked.catch(() => [hits, ["The server did not answer."]]);
    }
    if (signal.aborted) return;
    if (input.dataset.verdict) hits = hits.filter((hit) => hit.verdict === input.dataset.verdict);
    results.firstElementChild.replaceChildren();
    more(hits, words);
    results.hidden = !hits.length;
    browse.hidden = words.length > 0;
    const count = hits.length === 1 ? "1 match" : `${hits.length.toLocaleString()} matches`;
    found.textContent = words.length ? [count, remarks.join(" ")].filter(Boolean).join(". ") : "";
  };
  const remember = () => {
    const query = input.value && new URLSearchParams({ q: input.value });
    history.replaceState(null, "", query ? `?${query}` : location.pathname);
  };
  input.addEventListener("focus", entries);
  input.addEventListener("input", search);
  input.addEventListener("change", remember);
  input.form.addEventListener("submit", (event) => event.preventDefault());
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  if (input.value) search();
}

document.querySelectorAll(".finder input").forEach(addSearch);
const soughtWords = folded(new URLSearchParams(location.search).get("mark") ?? "").match(/ \S+/g);
if (soughtWords) markWords(document.querySelector("main"), soughtWords);
