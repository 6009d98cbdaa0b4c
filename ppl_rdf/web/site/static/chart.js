// Gives each chart zoom buttons, an overview and dragging, and opens a step's panel beside it.
// This uses `element` from site.js.
"use strict";

// A chart that would have to open smaller, for its width or for its height, scrolls instead.
const LEAST_FOR_WIDTH = 0.6;
const LEAST_FOR_HEIGHT = 0.45;
const SCROLLED = 0.9;
const PADDING = 32;
const TOOLS = 64; // the height of the buttons, and a margin below them
const LEAST_DRAG = 5; // a press that moves less is a click

// A small copy of the chart, with a frame around the part that is in view.
function overview(canvas, svg) {
  const copy = svg.cloneNode(true);
  copy.querySelectorAll("text, title").forEach((each) => each.remove());
  copy.querySelectorAll("[id]").forEach((each) => each.removeAttribute("id"));
  copy.querySelectorAll("a").forEach((link) => link.replaceWith(...link.children));
  const { width, height } = svg.viewBox.baseVal;
  const scale = Math.min(72 / height, Math.min(360, innerWidth - 250) / width);
  Object.assign(copy.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  const frame = element("span", {});
  const map = element("div", { className: "minimap", ariaHidden: "true" }, copy, frame);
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

// A press that moves pans the chart, and then is no click on what it began on.
function addDragging(canvas) {
  let last = null;
  let dragged = false;
  canvas.addEventListener("dragstart", (event) => event.preventDefault());
  canvas.addEventListener("pointerdown", (event) => {
    const onScrollbar = event.target === canvas && event.offsetX >= canvas.clientWidth;
    const below = event.target === canvas && event.offsetY >= canvas.clientHeight;
    last = event.pointerType === "mouse" && !event.button && !onScrollbar && !below ? event : null;
    dragged = false;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!last || event.buttons !== 1) return;
    const [x, y] = [last.clientX - event.clientX, last.clientY - event.clientY];
    if (!dragged && Math.hypot(x, y) < LEAST_DRAG) return;
    if (!dragged) canvas.setPointerCapture(event.pointerId);
    [dragged, last] = [true, event];
    canvas.scrollBy(x, y);
  });
  const swallow = (event) => {
    if (!dragged) return;
    dragged = false;
    event.preventDefault();
    event.stopPropagation();
  };
  canvas.addEventListener("click", swallow, { capture: true });
}

// Scrolls a chart so that one of its steps is in the middle.
function centreOn(canvas, step) {
  const [box, frame] = [step.getBoundingClientRect(), canvas.getBoundingClientRect()];
  const x = box.x + Math.min(box.width, frame.width) / 2 - frame.x - frame.width / 2;
  canvas.scrollBy(x, box.y + Math.min(box.height, frame.height) / 2 - frame.y - frame.height / 2);
}

function addZoom(figure) {
  const canvas = figure.querySelector(".canvas");
  const svg = canvas.querySelector("svg");
  const { width, height } = svg.viewBox.baseVal;
  const [map, follow] = overview(canvas, svg);
  const tools = element("div", { className: "zoom" }, map);
  // A chart in the upper half of a page ends, with its buttons, above the fold.
  const room = () => {
    const left = innerHeight - (figure.getBoundingClientRect().top + scrollY) - TOOLS;
    return left > 0.4 * innerHeight ? left : 0.75 * innerHeight;
  };
  const forWidth = (frame) => (frame.offsetWidth - PADDING) / width;
  const forHeight = () => (room() - PADDING) / height;
  const fitting = () => Math.min(1, forWidth(canvas), forHeight());
  // By the whole figure, so that a chart stays whole when a panel opens beside it.
  const isLegible = () => forWidth(figure) >= LEAST_FOR_WIDTH && forHeight() >= LEAST_FOR_HEIGHT;
  let chosen = null; // a scale, or a function that gives one
  const scale = () => {
    if (chosen === null) return isLegible() ? fitting() : SCROLLED;
    return chosen === fitting ? fitting() : chosen;
  };
  const show = () => {
    canvas.style.maxHeight = `${Math.ceil(room())}px`;
    Object.assign(svg.style, { maxWidth: "none", width: `${Math.floor(width * scale())}px` });
    map.hidden = scale() <= fitting();
    follow();
  };
  const zoom = (next) => {
    const x = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
    const y = (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight;
    chosen = next;
    show();
    centre(canvas, x, y);
  };
  const times = (factor) => Math.max(fitting() / 2, Math.min(scale() * factor, 2));
  for (const [sign, title, onclick] of [
    ["−", "Zoom out", () => zoom(times(0.8))],
    ["+", "Zoom in", () => zoom(times(1.25))],
    ["Fit", "Fit the whole chart", () => zoom(fitting)],
  ]) {
    tools.append(element("button", { type: "button", title, ariaLabel: title, onclick }, sign));
  }
  canvas.after(tools);
  addDragging(canvas);
  const reveal = () => {
    show();
    const marked = [".selected", ":target", ".fault", ".step.highlight"];
    const left = (step) => step.getBoundingClientRect().x;
    const starts = [...svg.querySelectorAll(".step.start[id]")].sort((a, b) => left(a) - left(b));
    const first = [...marked.map((each) => svg.querySelector(each)), ...starts].find(Boolean);
    if (first) centreOn(canvas, first);
  };
  figure.closest("details")?.addEventListener("toggle", reveal);
  figure.addEventListener("reveal", reveal);
  addEventListener("resize", show);
  reveal();
}

// Without scripts the panels stand in a list. Here the one that the address names joins the chart.
function addPanels(figure, list) {
  const dock = element("div", { className: "dock", hidden: true, tabIndex: -1, role: "region" });
  dock.ariaLabel = "The chosen step";
  const panelOf = (fragment) => {
    const id = fragment.replace(/^#(about:)?/, "");
    const plain = () => decodeURIComponent(id.replace(/%(?![89a-f][\da-f])/gi, "%25"));
    return document.getElementById(`about:${id}`) ?? document.getElementById(`about:${plain()}`);
  };
  const shape = (panel) => document.getElementById(panel.id.slice("about:".length));
  const select = (panel) => {
    figure.querySelector(".selected")?.classList.remove("selected");
    dock.hidden = !panel;
    if (panel) {
      const copy = panel.cloneNode(true);
      copy.removeAttribute("id");
      const heading = copy.querySelector("h3"); // which here is right below the page's own
      heading.replaceWith(element("h2", {}, ...heading.childNodes));
      const closing = { type: "button", title: "Close", ariaLabel: "Close", onclick: close };
      dock.replaceChildren(copy, element("button", closing, "×"));
      shape(panel)?.classList.add("selected");
    }
    figure.dispatchEvent(new Event("reveal"));
    if (panel) figure.scrollIntoView({ block: "nearest" });
  };
  const close = () => {
    figure.querySelector(".selected")?.closest("a")?.focus({ preventScroll: true });
    history.replaceState(null, "", location.pathname + location.search);
    select(null);
  };
  document.addEventListener("click", (event) => {
    const address = event.target.closest("a")?.getAttribute("href") ?? "";
    const panel = address.startsWith("#") && panelOf(address);
    if (!panel || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.replaceState(null, "", `#${panel.id.slice("about:".length)}`);
    select(panel);
    dock.focus({ preventScroll: true });
    dock.scrollIntoView({ block: "nearest" });
  });
  figure.addEventListener("keydown", (event) => event.key === "Escape" && close());
  addEventListener("hashchange", () => select(panelOf(location.hash)));
  // By then the browser has scrolled to the step, and so maybe past the top of its panel.
  addEventListener("load", () => dock.hidden || figure.scrollIntoView({ block: "nearest" }));
  list.open = false;
  figure.append(dock);
  select(panelOf(location.hash));
}

document.querySelectorAll("figure.chart").forEach(addZoom);
const stepList = document.getElementById("page:steps");
if (stepList) addPanels(document.querySelector("figure.chart"), stepList);
