// The search on the index. Every page works without this.
"use strict";

const MOST_SHOWN = 60;
const MOST_ASKED = 200;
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

function loadEntries() {
  return new Promise((onload, onerror) => {
    document.head.append(element("script", { src: `${siteTop}assets/entries.js`, onload, onerror }));
  }).then(() =>
    window.searchEntries.map(([title, href, kind, place, verdict, further, iri]) => ({
      ...{ title, href, kind, place, verdict, further, iri },
      name: searchable(title),
      all: searchable(`${title} ${kind} ${place} ${verdict} ${further}`),
    })),
  );
}

// Each word must begin a word of the entry. Names count most, and procedures come first.
function matches(entries, words) {
  const whole = words.join("");
  const ranks = [[], [], [], [], [], []];
  for (const entry of entries) {
    if (!words.every((word) => entry.all.includes(word))) continue;
    const inName = words.every((word) => entry.name.includes(word));
    const closeness = entry.name === whole ? 0 : inName ? 1 : 2;
    ranks[entry.verdict ? closeness : 3 + closeness].push(entry);
  }
  return [0, 1, 3, 2, 4, 5].flatMap((rank) => ranks[rank]);
}

// A server also knows inflections, synonyms, kinds and annotations, and says what it changed.
// Its hits come first. It widens a search only if no word so much as begins one of an entry.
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
  return [[...new Set([...theirs, ...hits])], remarks];
}

function resultRow(entry, words) {
  const fits = (line) => words.some((word) => searchable(line).includes(word));
  const reason = entry.further.split("\n").filter(fits).slice(0, 4).join(" · ");
  const row = element(
    "li",
    {},
    element("a", { className: "title", href: siteTop + entry.href }, entry.title),
    " ",
    element("span", { className: "tag" }, entry.kind),
    " ",
    element("span", { className: "aside" }, entry.place),
  );
  if (entry.verdict === "unsound") {
    row.append(" ", element("span", { className: "verdict unsound" }, entry.verdict));
  }
  if (reason) row.append(element("p", { className: "aside" }, reason));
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
    const words = folded(input.value).match(/ \S+/g) ?? [];
    let [hits, remarks] = [words.length ? matches(known, words) : [], []];
    if (words.length && input.dataset.finder) {
      const asked = withServer(input.dataset.finder, input.value, known, hits, signal);
      [hits, remarks] = await asked.catch(() => [hits, ["The server did not answer."]]);
    }
    if (signal.aborted) return;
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
