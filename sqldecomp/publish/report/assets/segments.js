// The table of segments is in the page already. This makes it sort, search and choose.
const byName = new Intl.Collator("en", { numeric: true }).compare;

const nodeLink = (node, select) => html("a", {
  href: addressOf(node),
  onclick: (event) => {
    event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    select(node, { enter: true });
  },
}, isolated(node.name));

/** `listed` is told which segments show, in their order. */
function segmentTable(nodes, select, listed) {
  const element = document.querySelector(".segments");
  const [body] = element.querySelector("table").tBodies;
  const headings = [...element.querySelectorAll("thead th")];
  const nodeOf = (row) => nodes[row.dataset.node];
  const found = html("span.soft.found", { "aria-live": "polite" });
  const search = searchBox("Find a segment", filter);

  function filter() {
    const rows = [...body.rows];
    for (const row of rows) {
      const { name, sentence, rule, sole } = nodeOf(row);
      const columns = sole.map((column) => data.columns[column].name);
      row.hidden = !matches(search, [name, sentence, ...rule, ...columns].join(" "));
    }
    const shown = rows.filter((row) => !row.hidden);
    fill(found, search.value && `${count(shown.length)} of ${count(rows.length)} match`);
    listed(shown.map(nodeOf));
  }

  function sort(place) {
    const before = headings[place].ariaSort;
    const rising = before ? before === "descending" : place === 0;
    const key = (row) => row.cells[place].dataset.sort;
    const order = place ? (a, b) => key(a) - key(b) : (a, b) => byName(nodeOf(a).name, nodeOf(b).name);
    // A figure that is withheld or missing comes last either way.
    body.append(...[...body.rows].sort((a, b) =>
      (key(a) === "") - (key(b) === "") || (rising ? order(a, b) : order(b, a))));
    for (const heading of headings) heading.ariaSort = null;
    headings[place].ariaSort = rising ? "ascending" : "descending";
    filter();
  }

  const rowsIn = (node) => [...body.rows].filter((row) => node.parent && nodeOf(row).path.includes(node));

  function show(node) {
    const chosen = new Set(rowsIn(node));
    for (const row of body.rows) row.classList.toggle("chosen", chosen.has(row));
  }

  function reveal(node) {
    const [row] = rowsIn(node);
    if (row.hidden) {
      search.value = "";
      filter();
    }
    const { top, bottom } = row.getBoundingClientRect();
    const sheet = getComputedStyle(document.querySelector(".detail")).position === "fixed";
    if (top < 0 || bottom > innerHeight || sheet) row.scrollIntoView();
  }

  for (const row of body.rows) {
    fill(row.querySelector(".name"), nodeLink(nodeOf(row), select));
    // Dragging over a sentence to copy it is no choice.
    row.addEventListener("click", () => getSelection().isCollapsed && select(nodeOf(row), { enter: true }));
  }
  headings.forEach((heading, place) =>
    fill(heading, html("button", { onclick: () => sort(place) }, heading.textContent)));
  headings[1].ariaSort = "descending";
  if (body.rows.length > 1) element.querySelector(".bar").append(html("div", {}, found, " ", search));
  filter();
  return { element, show, reveal };
}
