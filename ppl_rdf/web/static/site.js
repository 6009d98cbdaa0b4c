// The search on the index. Every page works without this.
"use strict";

const MOST_SHOWN = 60;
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
    window.searchEntries.map(([title, href, kind, place, verdict, further]) => ({
      ...{ title, href, kind, place, verdict, further },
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
  const search = async () => {
    const known = await entries();
    const words = folded(input.value).match(/ \S+/g) ?? [];
    const hits = words.length ? matches(known, words) : [];
    results.firstElementChild.replaceChildren();
    more(hits, words);
    results.hidden = !hits.length;
    browse.hidden = words.length > 0;
    const count = hits.length === 1 ? "1 match" : `${hits.length.toLocaleString()} matches`;
    found.textContent = words.length ? count : "";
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
