// A node's columns against the whole table, those that differ most first.
const LISTED_BARS = 6;
const LISTED_COLUMNS = 10;
const THINNEST_BAR = 0.025;

/** Shares of rows under each of the column's labels, then in unnamed values, then in NULL. */
function sharesOf(node, column) {
  const [present, , ...named] = node.tallies[column];
  const counts = [...named, Math.max(0, present - sum(named)), node.rows - present];
  return counts.map((rows) => ratio(rows, node.rows));
}

function partsOf(node, root, column) {
  const { labels } = data.columns[column];
  const names = [...labels, labels.length ? "other values" : "values not quoted", "missing"];
  const whole = sharesOf(root, column);
  return sharesOf(node, column).map((here, i) => ({ name: names[i], here, whole: whole[i] }));
}

const widthOf = (share) => (share ? `max(1px,${100 * share}%)` : "0");

const shareRow = ({ name, here, whole }, selector) => html(selector, {},
  html("span", {}, isolated(name)),
  html("span.track", {}, html("i.here", { style: { width: widthOf(here) } }),
    html("i.whole", { style: { width: widthOf(whole) } })),
  html("span", {}, percent(here)), html("span.soft", {}, percent(whole)));

/** A bin that one value fills has no width to spread its rows over. */
const isSpread = ({ places, points }) =>
  places.length > 2 && sum(points.slice(1, -1)) < (points.length - 2) / 2;

function axis({ edges, places }) {
  const offCentre = places.map((place) => Math.abs(place - 0.5));
  const middle = offCentre.indexOf(Math.min(...offCentre));
  return html("div.edges.soft", {}, html("span", {}, edges[0]),
    offCentre[middle] < 0.15 && edges[middle].length < 11 &&
      html("span.middle", { style: { left: `${100 * places[middle]}%` } }, edges[middle]),
    html("span", {}, edges.at(-1)));
}

/** Joins thin bins with their neighbours. One around a single common value would dwarf all others. */
function barsOf(bins, places) {
  const bars = [];
  bins.slice(1, -1).forEach((bin, i) => {
    const width = places[i + 1] - places[i];
    const roomy = bars.at(-1)?.width >= THINNEST_BAR && places[i] <= 1 - THINNEST_BAR;
    if (!i || roomy) bars.push({ width: 0, here: 0, whole: 0 });
    for (const [key, more] of Object.entries({ width, here: bin.here, whole: bin.whole })) bars.at(-1)[key] += more;
  });
  return bars;
}

/** A bar is as wide as its bin, and its area is its share. The two open-ended bins have no width. */
function histogram(bins, column) {
  const inner = barsOf(bins, column.places);
  // NULL is left out, so that a column that is mostly NULL still shows its shape.
  const [here, whole] = ["here", "whole"].map((side) => {
    const filled = sum(bins.map((bin) => bin[side]));
    return inner.map((bar) => ratio(bar[side], filled * bar.width));
  });
  const highest = Math.max(...here, ...whole);
  const bar = (selector, density) => html(selector, { style: { height: widthOf(ratio(density, highest)) } });
  return [
    html("div.histogram", { "aria-hidden": true }, inner.map(({ width }, i) =>
      html("span", { style: { width: `${100 * width}%` } }, bar("i.here", here[i]), bar("i.whole", whole[i])))),
    axis(column),
    [bins[0], bins.at(-1)].map((bin) => shareRow(bin, "div.share.unnamed.range")),
    html("details", {}, html("summary", {}, "All ranges"), bins.map((bin) => shareRow(bin, "div.share.range"))),
  ];
}

/** The bin in which the node's values reach that share of them, in order. */
function binAt(node, column, share) {
  const [present, , ...bins] = node.tallies[column];
  let below = 0;
  return bins.findIndex((rows) => (below += rows) >= share * present);
}

/** Exact for a measure. Otherwise the tree knows only the bin that holds it. */
function medianOf(node, column) {
  const { stored, edges, labels } = data.columns[column];
  const measured = node.medians.find(([name]) => name === stored);
  if (measured) return measured[1];
  return edges.length && node.tallies[column][0] ? about + labels[binAt(node, column, 0.5)] : "";
}

function distribution(node, index, parts, compare) {
  const column = data.columns[index];
  const [other, nulls] = parts.slice(-2);
  const named = parts.slice(0, -2);
  const weight = ({ here, whole }) => here + whole / 4;
  const ranked = [...named].sort((a, b) => weight(b) - weight(a));
  const rest = column.edges.length ? [] : [other, ...ranked.slice(LISTED_BARS)];
  const pooled = { name: other.name, here: sum(rest.map((p) => p.here)), whole: sum(rest.map((p) => p.whole)) };
  const median = medianOf(node, index);
  const ofRanges = column.points.filter((point) => !point).length > 1;
  const bars = () => (column.edges.length ? named : ranked.slice(0, LISTED_BARS))
    .filter(weight).map((part) => shareRow(part, ofRanges ? "div.share.range" : "div.share"));
  return html("div.column", {},
    html("div.bar", {}, html("b", {}, column.name),
      html("button.link", { onclick: () => compare(index) }, "Compare segments")),
    column.stored !== column.name && html("p.soft", {}, "In SQL: ", html("code", {}, column.stored)),
    median && html("p.soft", {}, `Median: ${median}`),
    nulls.here < 1 && (isSpread(column) ? histogram(named, column) : bars()),
    [nulls.here < 1 && pooled, nulls].filter((part) => part && weight(part))
      .map((part) => shareRow(part, "div.share.unnamed")));
}

/** A column that only tells of an element's presence or size is offered once its mark is typed. */
const columnMatches = (box, { name, stored, helps }) =>
  matches(box, `${name} ${stored}`) && (!helps || box.value.includes("#"));

const notQuoted = () => html("p.soft.unquoted", {}, html("b", {}, "Not quoted: "),
  "the rows are counted, but their value is kept out of this report. That is so for rare values, ids, free text, ",
  "and values inside documents. ", html("code", {}, "split --as COL=category"), " quotes a column's common ones.");

/** The columns that the node fills, and that the `search` finds. */
function distributions(root, search, compare) {
  let [node, columns, leading, most] = [root, []];
  const list = html("div");
  const title = html("h3");
  const legend = html("div.legend", {}, swatch("var(--accent)", "here"), swatch("var(--whole)", data.whole));
  const element = html("section.stack.columns", {}, html("div.bar", {}, title, legend), list);

  function draw(upTo = LISTED_COLUMNS) {
    most = upTo;
    // Of a key whose values are not quoted, the list of fields has said all.
    const isWanted = (column) => columnMatches(search, column) && (column.labels.length || !column.isKey || search.value);
    const found = columns.filter(({ index }) =>
      index === leading || (node.tallies[index][0] && isWanted(data.columns[index])));
    const showAll = () => {
      draw(found.length);
      list.children[upTo].tabIndex = -1;
      list.children[upTo].focus();
    };
    const shown = found.slice(0, most);
    fill(list, shown.map((c) => distribution(node, c.index, c.parts, compare)),
      found.length > most && button(`Show all ${count(found.length)} columns`, showAll),
      shown.some(({ index }) => !data.columns[index].labels.length) && notQuoted());
    element.hidden = !found.length;
  }

  /** With `first`, that column leads. */
  function show(chosen, first, upTo) {
    [node, leading] = [chosen, first];
    columns = data.columns.map((_, index) => {
      const parts = partsOf(node, root, index);
      return { index, parts, rank: index === first ? 9 : sum(parts.map((p) => Math.abs(p.here - p.whole))) };
    }).sort((a, b) => b.rank - a.rank);
    fill(title, node === root ? "Values" : "Values, the most distinctive first");
    legend.hidden = node === root;
    draw(upTo);
  }

  return { element, show, save: () => [leading, most] };
}
