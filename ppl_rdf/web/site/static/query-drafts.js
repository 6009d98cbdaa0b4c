// The queries that the user has written, kept in the browser. This uses site.js.
"use strict";

const MOST_DRAFTS = 50;

class Drafts {
  constructor(details, onPick) {
    Object.assign(this, { details, onPick });
    this.key = `ppl-queries ${new URL(siteTop, location).pathname}`; // sites may share a host
    this.texts = [];
    this.growing = null; // the text of the draft that typing replaces
    this.read();
    this.draw();
  }

  // Another tab may have added some. Where storage is barred or full, they last as the page does.
  read() {
    try {
      const stored = JSON.parse(localStorage.getItem(this.key)) ?? [];
      this.texts = [...new Set([...stored, ...this.texts])];
    } catch {}
  }

  write() {
    try {
      localStorage.setItem(this.key, JSON.stringify(this.texts));
    } catch {}
  }

  // Typing on changes one draft. After `settle`, or once half of it is gone, it begins another.
  keep(text) {
    if (text.length < this.longest / 2) this.settle();
    if (!text.trim()) return;
    this.read();
    const others = this.texts.filter((each) => each !== this.growing);
    this.growing = others.includes(text) ? null : text;
    this.longest = Math.max(this.longest ?? 0, text.length);
    this.texts = [...new Set([text, ...others])].slice(0, MOST_DRAFTS);
    this.write();
    this.draw();
  }

  settle() {
    [this.growing, this.longest] = [null, 0];
  }

  draw() {
    const item = (text) => {
      const properties = { type: "button", title: text, onclick: () => this.onPick(text) };
      return element("li", {}, element("button", properties, text.slice(0, 300)));
    };
    this.details.querySelector("ul").replaceChildren(...this.texts.map(item));
    this.details.hidden = !this.texts.length;
  }
}
