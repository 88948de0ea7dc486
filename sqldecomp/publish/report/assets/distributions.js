// A node's columns against the whole table, those that differ most first.
const LISTED_BARS = 6;
const LISTED_COLUMNS = 10;

/** Shares of rows under each of the column's labels, then in unnamed values, then in NULL. */
function sharesOf(node, column) {
  const [present, , ...named] = node.tallies[column];
  const counts = [...named, Math.max(0, present - sum(named)), node.rows - present];
  return counts.map((rows) => ratio(rows, node.rows));
}

function partsOf(node, root, column) {
  const { labels } = data.columns[column];
  const names = [...labels, labels.length ? "other values" : "any value", "NULL"];
  const whole = sharesOf(root, column);
  return sharesOf(node, column).map((here, i) => ({ name: names[i], here, whole: whole[i] }));
}

const widthOf = (share) => (share ? `max(1px,${100 * share}%)` : "0");

const shareRow = ({ name, here, whole }, selector) => html(selector, {},
  html("span.clip", { title: name }, isolated(name)),
  html("span.track", {}, html("i.here", { style: { width: widthOf(here) } }),
    html("i.whole", { style: { width: widthOf(whole) } })),
  html("span", {}, percent(here)), html("span.soft", {}, percent(whole)));

/** Heights leave NULL out, so that a column that is mostly NULL still shows its shape. */
function histogram(bins, edges) {
  const [here, whole] = ["here", "whole"].map((side) => {
    const shares = bins.map((bin) => bin[side]);
    return shares.map((share) => ratio(share, sum(shares)));
  });
  const highest = Math.max(...here, ...whole);
  const bar = (selector, share) => html(selector, { style: { height: widthOf(ratio(share, highest)) } });
  const texts = bins.map((b) => `${b.name}: ${percent(b.here)}, whole table ${percent(b.whole)}`);
  const middle = Math.floor(edges.length / 2);
  return [
    html("div.histogram", { role: "img", "aria-label": texts.join("; ") }, bins.map((_, i) =>
      html("span", { title: texts[i] }, bar("i.here", here[i]), bar("i.whole", whole[i])))),
    html("div.edges.soft", {}, html("span", {}, `≤ ${edges[0]}`),
      html("span.middle", { style: { left: `${(100 * (middle + 1)) / bins.length}%` } }, edges[middle]),
      html("span", {}, `> ${edges.at(-1)}`)),
  ];
}

function distribution(node, column, parts) {
  const { name, kind, edges } = data.columns[column];
  const [other, nulls] = parts.slice(-2);
  const named = parts.slice(0, -2);
  const binned = edges.length >= LISTED_BARS;
  const weight = ({ here, whole }) => here + whole / 4;
  const ranked = edges.length ? named : [...named].sort((a, b) => weight(b) - weight(a));
  const rest = binned ? [] : [other, ...ranked.slice(LISTED_BARS)];
  const pooled = { name: other.name, here: sum(rest.map((p) => p.here)), whole: sum(rest.map((p) => p.whole)) };
  return html("div.column", {},
    html("div.bar", {}, html("b", {}, name),
      html("span.soft", {}, `${kind} · homogeneity ${score(ratio(node.tallies[column][1], node.rows))}`)),
    nulls.here < 1 && (binned ? histogram(named, edges)
      : ranked.slice(0, LISTED_BARS).map((part) => shareRow(part, "div.share"))),
    [nulls.here < 1 && pooled, nulls].filter((part) => part && weight(part))
      .map((part) => shareRow(part, "div.share.unnamed")));
}

/** With `first`, that column leads. */
function distributions(node, root, first) {
  const columns = data.columns.map(({ name }, index) => {
    const parts = partsOf(node, root, index);
    // An empty column is already among the facts.
    const difference = node.tallies[index][0] ? sum(parts.map((p) => Math.abs(p.here - p.whole))) : -1;
    return { name, index, parts, rank: index === first ? 9 : difference };
  }).sort((a, b) => b.rank - a.rank);
  const list = html("div");
  const search = html("input", {
    type: "search", placeholder: "Find a column", "aria-label": "Find a column",
    oninput: () => draw(LISTED_COLUMNS),
  });

  function draw(most) {
    const found = columns.filter((c) => c.name.toLowerCase().includes(search.value.toLowerCase()));
    const showAll = () => {
      draw(Infinity);
      list.children[most].tabIndex = -1;
      list.children[most].focus();
    };
    fill(list, found.slice(0, most).map((c) => distribution(node, c.index, c.parts)),
      found.length > most && button(`Show all ${count(found.length)} columns`, showAll),
      !found.length && html("p.soft", {}, "No column has that in its name."));
  }

  draw(LISTED_COLUMNS);
  const title = node === root ? "Columns" : "Columns, the most distinctive first";
  return html(`section.stack.columns${node === root ? ".alone" : ""}`, {},
    html("h3", {}, title),
    html("div.bar", {}, search, node !== root && html("div.legend", {},
      swatch("var(--accent)", "here"), swatch("var(--whole)", "whole table"))),
    list);
}
