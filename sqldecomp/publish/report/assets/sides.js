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
  const named = labelled.slice(0, 3).map(([label, share]) =>
    html("div", {}, isolated(label), html("span.soft", {}, ` (${percent(share)})`)));
  return named.length ? named : html("span.soft", {}, node.tallies[column][0] ? "not quoted" : "–");
}

/** A measure, or else the column in which the segments differ most. One value for each says little. */
function firstCompared(root, segments) {
  const measured = data.columns.findIndex(({ stored }) => stored === root.medians[0]?.[0]);
  if (measured >= 0) return measured;
  const shared = (column) => segments.filter((node) => node.tallies[column][0]).length > 1;
  const spread = data.columns.map(({ labels, helps }, column) => labels.length && !helps && shared(column) && sum(segments.map((node) => {
    const [present, agreeing] = node.tallies[column];
    const difference = sum(partsOf(node, root, column).map((p) => Math.abs(p.here - p.whole)));
    return Math.min(present, node.rows - agreeing) * difference;
  })));
  return spread.map(Number).indexOf(Math.max(...spread));
}

/** The columns that a search finds, the nearest first. An element's own comes before its helpers. */
function columnsFound(search) {
  const typed = search.value.trim();
  const rank = (column) => {
    const { name, stored, helps } = column;
    if (name === typed || stored === typed) return -1;
    const own = columnMatches(search, column) ? Math.min(distance(search, name), distance(search, stored), BY_WORDS) : NOT_FOUND;
    const named = helps ? distance(search, helps) : NOT_FOUND;
    return Math.min(own, named < BY_WORDS && named % 2 === 0 ? named + 0.5 : NOT_FOUND);
  };
  return data.columns.map((column, index) => [typed ? rank(column) : column.helps ? NOT_FOUND : 0, index])
    .filter(([near]) => near < NOT_FOUND).sort(([a], [b]) => a - b).map(([, index]) => index);
}

/** `picked` is told when the reader chooses a column. */
function sideBySide(nodes, select, picked) {
  const [root] = nodes;
  let [segments, rows, chosen, isPicked] = [[], new Map(), root, false];
  let column = firstCompared(root, nodes.filter((node) => !node.children.length));
  const choice = html("select", { "aria-label": "Column to compare", onchange: () => pick(Number(choice.value), picked) });
  const search = searchBox("Find a column", () => {
    const [nearest] = search.value.trim() ? columnsFound(search) : [];
    if (nearest === undefined) offer();
    else pick(nearest, picked);
  });
  const [frame, legend, note] = [html("div.scroll.tall"), html("div.legend"), html("div")];
  const result = html("div.stack", {}, legend, frame, note);
  const none = html("p.none", { role: "status" });
  const element = card("sides", "Compare on a column", html("div.buttons", {}, search, choice), none, result);

  function offer() {
    const found = columnsFound(search);
    const offered = found.includes(column) || !found.length ? found : [column, ...found];
    fill(choice, offered.map((index) => new Option(data.columns[index].name, index, false, index === column)));
    choice.disabled = result.hidden = !found.length;
    none.hidden = !result.hidden;
    fill(none, result.hidden && ["No column has “", isolated(search.value.trim()), "” in its name.",
      fieldsFound(search, [root.fields]).found[0].some((field) => field.inItems) &&
        " That field lies in an array. “Find a segment or a field” shows who has it."]);
  }

  function pick(index, then) {
    column = index;
    isPicked = element.classList.toggle("picked", true);
    offer();
    draw();
    then?.();
  }

  function draw() {
    const shown = data.columns[column];
    const ordered = shown.edges.length > 0;
    const spread = shown.places.length > 0;
    const title = ordered ? "median" : "most common";
    const isEmpty = (node) => !node.tallies[column][0];
    rows = new Map([...new Set([root, ...[...segments].sort((a, b) => isEmpty(a) - isEmpty(b))])]
      .filter((node) => node.rows).map((node) => [node, html("tr", {},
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
        swatch(valueColour(COLOURED_VALUES), shown.labels.length ? "other values" : "values not quoted")]);
    fill(note, `${legend.textContent}${frame.textContent}`.includes("not quoted") && notQuoted());
    show(chosen);
  }

  function show(node) {
    chosen = node;
    for (const [other, row] of rows) row.classList.toggle("chosen", Boolean(node.parent) && other.path.includes(node));
  }

  function open(index) {
    search.value = "";
    pick(index);
    choice.focus({ preventScroll: true });
    element.scrollIntoView();
  }

  function showNamed(name) {
    const index = data.columns.findIndex(({ stored }) => stored === name);
    if (index >= 0) pick(index);
  }

  function restore(text) {
    search.value = text;
    offer();
  }

  function list(listed) {
    segments = listed;
    draw();
  }

  offer();
  const named = () => isPicked && data.columns[column].stored;
  return { element, show, open, list, named, showNamed, restore, save: () => search.value };
}
