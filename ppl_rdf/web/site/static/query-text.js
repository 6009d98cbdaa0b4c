// The editor's text: its line numbers, and the mark on an error. This uses `element` from site.js.
"use strict";

class QueryText {
  constructor(area, lines, backdrop) {
    Object.assign(this, { area, lines, backdrop });
    area.addEventListener("input", () => this.draw());
    area.addEventListener("scroll", () => this.follow());
    this.draw();
  }

  get value() {
    return this.area.value;
  }

  // Setting the same text again would move the caret, and forget what can be undone.
  set value(text) {
    if (text !== this.area.value) {
      this.area.value = text;
      this.area.scrollTo(0, 0);
    }
    this.draw();
  }

  // The backdrop lies behind the text and holds a copy of it, so that a part can be coloured.
  draw(faultyLine = 0, parts = [this.value]) {
    const number = (_, index) =>
      element("div", { className: index + 1 === faultyLine ? "faulty" : "" }, `${index + 1}`);
    this.lines.replaceChildren(element("div", {}, ...this.value.split("\n").map(number)));
    this.backdrop.replaceChildren(element("div", {}, ...parts));
    this.area.ariaInvalid = faultyLine ? "true" : null;
    this.follow();
  }

  follow() {
    const { scrollLeft, scrollTop } = this.area;
    this.lines.firstChild.style.translate = `0 ${-scrollTop}px`;
    this.backdrop.firstChild.style.translate = `${-scrollLeft}px ${-scrollTop}px`;
  }

  // The server counts columns in characters, where JavaScript counts in UTF-16 units.
  markError(line, column) {
    const rows = this.value.split("\n");
    const before = [...(rows[line - 1] ?? "")].slice(0, column - 1).join("");
    const start = [...rows.slice(0, line - 1), before].join("\n").length;
    const [word] = this.value.slice(start).match(/^([\p{L}\p{N}?$:_-]+|[=!<>&|]+|\S|)/u);
    const mark = element("mark", {}, word);
    this.draw(line, [this.value.slice(0, start), mark, this.value.slice(start + word.length)]);
    this.area.setSelectionRange(start, start);
    const { clientWidth, clientHeight } = this.area;
    this.area.scrollTo(mark.offsetLeft - clientWidth * 0.8, mark.offsetTop - clientHeight / 2);
  }

  // The box on the screen of the character at an offset.
  boxAt(offset) {
    const anchor = element("span", {}, "\u200b");
    this.draw(0, [this.value.slice(0, offset), anchor, this.value.slice(offset)]);
    return anchor.getBoundingClientRect();
  }

  // As if it were typed, so that it can be undone.
  replace(start, end, text) {
    this.area.focus();
    this.area.setSelectionRange(start, end);
    if (document.execCommand("insertText", false, text)) return;
    this.area.setRangeText(text, start, end, "end");
    this.area.dispatchEvent(new Event("input"));
  }
}
