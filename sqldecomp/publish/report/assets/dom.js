// Making elements and writing figures. Text only ever becomes text nodes, never markup.
const data = JSON.parse(document.getElementById("data").textContent);

function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") setStyle(element, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

function setStyle(element, style) {
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
}

/** `html("p.soft", {title}, "text")` */
function html(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  return dress(element, attributes, children);
}

const svg = (tag, attributes, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Users' text within ours, where a right-to-left name must not move the figures beside it. */
const isolated = (text) => html("bdi", {}, text);

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const ratio = (part, whole) => (whole ? part / whole : 0);
const count = (number) => number.toLocaleString("en-US");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const about = data.estimated ? "~" : "";
const score = (value) => about + value.toFixed(3);

/** Never rounds to all or nothing unless it is. */
function percent(share) {
  if (share > 0 && share <= 0.0005) return `${about}<0.1%`;
  if (share < 1 && share >= 0.9995) return `${about}>99.9%`;
  // With ties to the even digit, a share and its rest add up to 100.
  const tenths = 1000 * share;
  const isTie = Math.abs((tenths % 1) - 0.5) < 1e-9;
  return `${about}${((isTie ? 2 * Math.round(tenths / 2) : Math.round(tenths)) / 10).toFixed(1)}%`;
}

function onKeys(actions) {
  return (event) => {
    if (!actions[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]();
  };
}

/** Draws once the element has a width, and again whenever that changes. */
function onWidth(element, draw) {
  let drawn;
  new ResizeObserver(() => {
    if (element.clientWidth === drawn) return;
    drawn = element.clientWidth;
    requestAnimationFrame(draw);
  }).observe(element);
}

const button = (text, onclick) => html("button.button", { onclick }, text);

const swatch = (colour, text) =>
  html("span", {}, html("i.swatch", { style: { "--colour": colour } }), text);

const figures = (pairs) =>
  html("dl.figures", {}, pairs.map(([name, value]) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, value))));

const card = (name, title, tools, ...content) =>
  html(`section.card.${name}`, { "aria-label": title },
    html("div.bar", {}, html("h2", {}, title), tools), content);

const searchBox = (label, oninput) =>
  html("input", { type: "search", placeholder: label, "aria-label": label, oninput });

/** Tells whether a text has each word of the box, in any case. */
const matches = (box, text) =>
  box.value.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));

const pageFooter = (setAside, ...lines) =>
  html("footer.stack", {}, html("h3", {}, "Notes"), lines.map((line) => html("p", {}, line)),
    setAside.map(([name, why]) => html("p", {}, "Set aside ", isolated(name), `: ${why}.`)),
    data.notes.map((note) => html("p", {}, note)),
    html("p", {}, "A column's homogeneity is the share of rows that hold its most frequent value, ",
      "which may be NULL. A segment's is the mean over its columns. Each share is rounded by itself. ",
      "Made by sqldecomp."));

const table = (headings, rows) =>
  html("div.scroll", {}, html("table", {},
    html("thead", {}, html("tr", {}, headings.map((heading) => html("th", {}, heading)))),
    html("tbody", {}, rows.map((row) => html("tr", {}, row.map((c) => html("td", {}, c)))))));
