// All segments side by side on one column, on one scale, with every figure in writing.
const COLOURED_VALUES = 4;
const TAIL = 0.06;

/** The bins that hold the middle half and the median. The open-ended bins get the strip's ends. */
function spreadStrip(node, column) {
  const bounds = [0, ...data.columns[column].places.map((place) => TAIL + (1 - 2 * TAIL) * place), 1];
  const band = (selector, from, to) => {
    const [left, right] = [bounds[binAt(node, column, from)], bounds[binAt(node, column, to) + 1]];
    return html(selector, { style: { left: `${100 * left}%`, width: `${100 * (right - left)}%` } });
  };
  return html("div.strip", {}, node.tallies[column][0] && [band("i.half", 0.25, 0.75), band("i.median", 0.5, 0.5)]);
}

const valueColour = (place) => (place < COLOURED_VALUES ? `var(--series-${place})` : "var(--whole)");

function valueStrip(node, column) {
  const shares = sharesOf(node, column).slice(0, -1);
  const coloured = shares.slice(0, -1).slice(0, COLOURED_VALUES);
  const piece = (share, place) => html("i", { style: { width: widthOf(share), background: valueColour(place) } });
  return html("div.strip", {}, coloured.map(piece), piece(sum(shares.slice(coloured.length)), COLOURED_VALUES));
}

function commonest(node, column) {
  const shares = sharesOf(node, column);
  const labelled = data.columns[column].labels.map((label, place) => [label, shares[place]])
    .filter(([, share]) => share).sort(([, a], [, b]) => b - a);
  // The labels are the whole table's common values, and a segment's own may be none of them.
  const top = node.tallies[column][1] / node.rows;
  if (labelled.length && top > Math.max(labelled[0][1], shares.at(-1))) labelled.unshift(["a value not quoted", top]);
  const named = labelled.slice(0, 3).map(([label, share]) => html("div", {}, isolated(label), ` ${percent(share)}`));
  return named.length ? named : html("span.soft", {}, node.tallies[column][0] ? "not quoted" : "–");
}

/** A measure, or else the column in which the segments differ most. One value for each says little. */
function firstCompared(root, segments) {
  const measured = data.columns.findIndex(({ stored }) => stored === root.medians[0]?.[0]);
  if (measured >= 0) return measured;
  const shared = (column) => segments.filter((node) => node.tallies[column][0]).length > 1;
  const spread = data.columns.map(({ labels }, column) => labels.length && shared(column) && sum(segments.map((node) => {
    const [present, agreeing] = node.tallies[column];
    const difference = sum(partsOf(node, root, column).map((p) => Math.abs(p.here - p.whole)));
    return Math.min(present, node.rows - agreeing) * difference;
  })));
  return spread.map(Number).indexOf(Math.max(...spread));
}

function sideBySide(nodes, select) {
  const [root] = nodes;
  let [segments, rows, chosen] = [[], new Map(), root];
  let column = firstCompared(root, nodes.filter((node) => !node.children.length));
  const choice = html("select", { "aria-label": "Column to compare", onchange: () => pick(Number(choice.value)) });
  const search = searchBox("Find a column", () => {
    offer();
    if (choice.value) pick(Number(choice.value));
  });
  const [frame, legend] = [html("div.scroll.tall"), html("div.legend")];
  const element = card("sides", "Compare on a column", html("div.buttons", {}, search, choice), legend, frame);

  function offer() {
    fill(choice, data.columns.map((one, index) =>
      columnMatches(search, one) && new Option(one.name, index, false, index === column)));
    choice.disabled = !choice.length;
    if (choice.disabled) choice.append(new Option("No column has that in its name", ""));
  }

  function pick(index) {
    column = index;
    element.classList.add("picked");
    draw();
  }

  function draw() {
    const shown = data.columns[column];
    const ordered = shown.edges.length > 0;
    const spread = shown.places.length > 0;
    const title = ordered ? "median" : "most common";
    rows = new Map([...new Set([root, ...segments])].filter((node) => node.rows).map((node) => [node, html("tr", {},
      html("th", { scope: "row" }, node.parent ? nodeLink(node, select) : html("b", {}, data.whole)),
      html("td", { "data-label": "filled" }, percent(node.tallies[column][0] / node.rows)),
      html("td", ordered ? { "data-label": title } : {}, ordered ? medianOf(node, column) || "–" : commonest(node, column)),
      html("td", {}, (spread ? spreadStrip : valueStrip)(node, column)))]));
    fill(frame, html("table.rows", {},
      html("thead", {}, html("tr", {}, ["Segment", "Filled", ordered ? "Median" : "Most common", spread ? axis(shown) : "Values"]
        .map((heading) => html("th", { scope: "col" }, heading)))),
      html("tbody", {}, [...rows.values()])));
    fill(legend, html("b", {}, shown.name), spread
      ? [swatch("var(--accent)", "the range that holds the median"),
        swatch("color-mix(in srgb, var(--accent) 35%, transparent)", "the middle half of the values")]
      : [shown.labels.slice(0, COLOURED_VALUES).map((label, place) => swatch(valueColour(place), isolated(label))),
        swatch(valueColour(COLOURED_VALUES), shown.labels.length ? "other values" : "any value")]);
    show(chosen);
  }

  function show(node) {
    chosen = node;
    for (const [other, row] of rows) row.classList.toggle("chosen", Boolean(node.parent) && other.path.includes(node));
  }

  function open(index) {
    search.value = "";
    pick(index);
    offer();
    choice.focus({ preventScroll: true });
    element.scrollIntoView();
  }

  function list(listed) {
    segments = listed;
    draw();
  }

  offer();
  return { element, show, open, list };
}
