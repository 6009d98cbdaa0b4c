// A chart that is too large for its frame gets zoom buttons and an overview, and can be dragged.
// This uses `element` from site.js.
"use strict";

const LEAST_FITTED = 0.72; // a chart that would have to be smaller scrolls instead
const SCROLLED = 0.9;
const PADDING = 32;

// A small copy of the chart, with a frame around the part that is in view.
function overview(canvas, svg) {
  const copy = svg.cloneNode(true);
  copy.querySelectorAll("text, title").forEach((each) => each.remove());
  copy.querySelectorAll("[id]").forEach((each) => each.removeAttribute("id"));
  copy.querySelectorAll("a").forEach((link) => link.replaceWith(...link.children));
  const { width, height } = svg.viewBox.baseVal;
  const scale = Math.min(72 / height, Math.min(360, innerWidth - 190) / width);
  Object.assign(copy.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  const frame = element("span", {});
  const map = element("div", { className: "overview", ariaHidden: "true" }, copy, frame);
  const share = (part, whole) => `${(100 * part) / whole}%`;
  const follow = () =>
    Object.assign(frame.style, {
      left: share(canvas.scrollLeft, canvas.scrollWidth),
      top: share(canvas.scrollTop, canvas.scrollHeight),
      width: share(canvas.clientWidth, canvas.scrollWidth),
      height: share(canvas.clientHeight, canvas.scrollHeight),
    });
  map.onpointerdown = map.onpointermove = (event) => {
    const box = map.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height];
    if (event.buttons) centre(canvas, x, y);
  };
  canvas.addEventListener("scroll", follow);
  return [map, follow];
}

// Scrolls to a point, given as shares of the chart's width and height.
function centre(canvas, x, y) {
  const { scrollWidth, scrollHeight, clientWidth, clientHeight } = canvas;
  canvas.scrollTo(x * scrollWidth - clientWidth / 2, y * scrollHeight - clientHeight / 2);
}

function addZoom(figure) {
  const canvas = figure.querySelector(".canvas");
  const svg = canvas.querySelector("svg");
  const { width, height } = svg.viewBox.baseVal;
  const [map, follow] = overview(canvas, svg);
  const tools = element("div", { className: "zoom" }, map);
  const fitting = () => Math.min(1, (canvas.clientWidth - PADDING) / width);
  let chosen = null;
  const scale = () => chosen ?? (fitting() < LEAST_FITTED ? SCROLLED : fitting());
  const show = () => {
    Object.assign(svg.style, { maxWidth: "none", width: `${Math.floor(width * scale())}px` });
    tools.hidden = chosen === null && fitting() >= LEAST_FITTED;
    follow();
  };
  for (const [sign, title, next] of [
    ["−", "Zoom out", () => Math.max(scale() / 1.25, fitting() / 2)],
    ["+", "Zoom in", () => Math.min(scale() * 1.25, 2)],
    ["Fit", "Fit the whole chart", fitting],
  ]) {
    const onclick = () => {
      const x = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
      const y = (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight;
      chosen = next();
      show();
      centre(canvas, x, y);
    };
    tools.append(element("button", { type: "button", title, ariaLabel: title, onclick }, sign));
  }
  figure.append(tools);
  canvas.onmousemove = (event) => {
    if (event.buttons === 1) canvas.scrollBy(-event.movementX, -event.movementY);
  };
  const reveal = () => {
    show();
    const first = [":target", ".step.highlight", ".step.start"].map((s) => svg.querySelector(s));
    const box = first.find(Boolean)?.getBBox();
    if (box) centre(canvas, box.x / width, box.y / height);
  };
  figure.closest("details")?.addEventListener("toggle", reveal);
  addEventListener("resize", show);
  reveal();
}

document.querySelectorAll("figure.chart").forEach(addZoom);
