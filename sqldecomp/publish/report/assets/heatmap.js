// Segments by columns. The canvas has one pixel for each cell, so that any size stays quick.
const DARK = matchMedia("(prefers-color-scheme: dark)");
const RAMPS = {
  light: { colours: [[226, 170, 40], [36, 160, 148], [48, 88, 208]], faintest: 0.3 },
  dark: { colours: [[244, 208, 112], [92, 214, 198], [156, 184, 255]], faintest: 0.52 },
};
const ramp = () => RAMPS[DARK.matches ? "dark" : "light"];
const NAMED_CELL = 14;

function rampColour(share, opacity = 1) {
  const [from, to, part] = share < 0.5 ? [0, 1, 2 * share] : [1, 2, 2 * share - 1];
  const { colours } = ramp();
  return `rgba(${colours[from].map((c, i) => Math.round(c + part * (colours[to][i] - c)))},${opacity})`;
}

// A few rows must not look like none.
const opacityOf = (present) => present && ramp().faintest + (1 - ramp().faintest) * present;
const rampKey = (low, high, colours) => html("span", {}, low,
  html("i.ramp", { style: { background: `linear-gradient(90deg,${colours})` } }), high);
const homogeneityKey = () => rampKey("mixed", "one value", [0, 0.5, 1].map((s) => rampColour(s)));
const presenceKey = () => rampKey("rarely filled", "always", [rampColour(1, ramp().faintest), rampColour(1)]);
const HEAT_MODES = {
  Both: {
    paint: (present, same) => rampColour(same, opacityOf(present)),
    keys: [homogeneityKey, presenceKey],
  },
  Presence: { paint: (present) => rampColour(1, opacityOf(present)), keys: [presenceKey] },
  Homogeneity: { paint: (_, same) => rampColour(same), keys: [homogeneityKey] },
};

function heatMap(nodes, select) {
  const segments = data.blocks.segments.map((id) => nodes[id]);
  const columns = data.blocks.columns;
  const sharesAt = (node, column) => node.tallies[column].slice(0, 2).map((n) => ratio(n, node.rows));
  const canvas = html("canvas", { width: columns.length, height: segments.length });
  const cursor = html("div.cell-cursor", { hidden: "" });
  const readout = html("p.readout", { "aria-live": "polite" },
    "A blank cell has no values. Similar segments and columns stand together. Click a cell to see its values.");
  const legend = html("div.legend");
  let [row, place, expanded, painted] = [0, 0, false, "Both"];

  function paint(mode) {
    painted = mode;
    const pen = canvas.getContext("2d");
    pen.clearRect(0, 0, canvas.width, canvas.height);
    segments.forEach((node, y) => columns.forEach((column, x) => {
      pen.fillStyle = HEAT_MODES[mode].paint(...sharesAt(node, column));
      pen.fillRect(x, y, 1, 1);
    }));
    fill(legend, HEAT_MODES[mode].keys.map((key) => key()));
    for (const choice of modes) choice.setAttribute("aria-pressed", choice.textContent === mode);
  }

  function point(y, x) {
    [row, place] = [clamp(y, 0, segments.length - 1), clamp(x, 0, columns.length - 1)];
    const [present, same] = sharesAt(segments[row], columns[place]);
    setStyle(cursor, { "--y": row, "--x": place });
    cursor.hidden = false;
    fill(readout, html("b", {}, isolated(data.columns[columns[place]].name)), " in ",
      html("b", {}, isolated(segments[row].name)),
      `: ${percent(present)} filled, homogeneity ${score(same)}`);
  }

  function pointAt(event) {
    const { x, y, width, height } = canvas.getBoundingClientRect();
    point(Math.floor(((event.clientY - y) / height) * segments.length),
      Math.floor(((event.clientX - x) / width) * columns.length));
  }

  const open = () => select(segments[row], { column: columns[place] });
  const step = (down, right) => () => {
    point(row + down, place + right);
    cursor.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  const cells = html("div.cells", {
    tabindex: 0, role: "application", "aria-label": "Heat map. Arrow keys move, and Enter opens.",
    onfocus: () => point(row, place), onpointermove: pointAt,
    onclick: (event) => { pointAt(event); open(); },
    onkeydown: onKeys({
      ArrowUp: step(-1, 0), ArrowDown: step(1, 0), ArrowLeft: step(0, -1), ArrowRight: step(0, 1),
      Home: step(0, -Infinity), End: step(0, Infinity), Enter: open,
    }),
  }, canvas, cursor);
  const names = segments.map((node) => html("button.clip",
    { tabindex: -1, title: node.name, onclick: () => select(node) }, dot(node), isolated(node.name)));
  const side = html("div.row-names", {}, names);
  const heads = html("div.column-names", {}, columns.map((column) => {
    const { name } = data.columns[column];
    // The end of a path says most about it.
    const letters = [...name];
    return html("span", { title: name }, letters.length > 26 ? `…${letters.slice(-25).join("")}` : name);
  }));
  const grid = html("div.heat-grid", {
    style: { "--columns": columns.length, "--row": `${segments.length > 20 ? 16 : 24}px` },
  }, html("div.corner"), heads, side, cells);
  const frame = html("div.scroll.heat-frame", {}, grid);
  const modes = Object.keys(HEAT_MODES).map((mode) => button(mode, () => paint(mode)));
  const expand = button("Column names", () => { expanded = !expanded; layOut(); });

  function layOut() {
    const fitting = (frame.clientWidth - side.offsetWidth - 1) / columns.length;
    const cell = expanded ? Math.max(fitting, NAMED_CELL) : fitting;
    setStyle(frame, { "--cell": `${Math.min(cell, 64)}px`, "--side": `${side.offsetWidth}px` });
    grid.classList.toggle("dense", cell < NAMED_CELL);
    expand.hidden = fitting >= NAMED_CELL;
    expand.setAttribute("aria-pressed", expanded);
  }

  function show(node) {
    segments.forEach((segment, y) =>
      names[y].classList.toggle("chosen", Boolean(node.parent) && segment.path[node.depth] === node));
  }

  paint(painted);
  DARK.addEventListener("change", () => paint(painted));
  onWidth(frame, layOut);
  const element = card("heat", "Columns in each segment", html("div.buttons", {}, modes, expand),
    frame, legend, readout);
  return { element, show };
}
