// The table of segments is in the page already. This makes it sort, search and choose.
const LISTED_FIELDS = 3;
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

const hasLine = (fields) => ["Has ", fields.slice(0, LISTED_FIELDS).map((field, i) => [i && "; ",
  html("code", {}, breakable(field.path)), ` (${field.type}`,
  field.filled && `, ${filledOf(field)}${field.inItems ? " of items" : ""} filled`, ")"]),
fields.length > LISTED_FIELDS && `; and ${count(fields.length - LISTED_FIELDS)} more`];

/** `listed` is told the segments' order. */
function segmentTable(nodes, select, listed) {
  const element = document.querySelector(".segments");
  const [body] = element.querySelector("table").tBodies;
  const headings = [...element.querySelectorAll("thead th")];
  const nodeOf = (row) => nodes[row.dataset.node];
  const found = html("span.soft.found", { "aria-live": "polite" });
  const search = searchBox("Find a segment or a field", filter);

  let sorted = [1, false];

  function filter() {
    const rows = [...body.rows];
    const typed = search.value.trim();
    const fields = fieldsFound(search, rows.map((row) => (typed ? nodeOf(row).fields : [])));
    rows.forEach((row, i) => {
      const { name, sentence, rule } = nodeOf(row);
      // A sentence or a rule may name a field to say that the segment lacks it.
      const words = fields.exact ? name : [name, sentence, ...rule].join(" ");
      row.hidden = !fields.found[i].length && !matches(search, words);
      fill(row.querySelector(".has"), fields.found[i].length && hasLine(fields.found[i]));
    });
    fill(found, typed && `${count(rows.filter((row) => !row.hidden).length)} of ${count(rows.length)} match`);
  }

  function sort(place, rising) {
    sorted = [place, rising];
    const key = (row) => row.cells[place].dataset.sort;
    const order = place ? (a, b) => key(a) - key(b) : (a, b) => byName(nodeOf(a).name, nodeOf(b).name);
    // A figure that is withheld or missing comes last either way.
    body.append(...[...body.rows].sort((a, b) =>
      (key(a) === "") - (key(b) === "") || (rising ? order(a, b) : order(b, a))));
    for (const heading of headings) heading.ariaSort = null;
    headings[place].ariaSort = rising ? "ascending" : "descending";
    listed([...body.rows].map(nodeOf));
  }

  const rowsIn = (node) => [...body.rows].filter((row) => node.parent && nodeOf(row).path.includes(node));

  function show(node) {
    const chosen = new Set(rowsIn(node));
    for (const row of body.rows) row.classList.toggle("chosen", chosen.has(row));
  }

  function reveal(node, underSheet) {
    const [row] = rowsIn(node);
    if (row.hidden) {
      search.value = "";
      filter();
    }
    const { top, bottom } = row.getBoundingClientRect();
    if (top < 0 || bottom > innerHeight || underSheet) row.scrollIntoView();
  }

  for (const row of body.rows) {
    fill(row.querySelector(".name"), nodeLink(nodeOf(row), select));
    row.cells[0].append(html("p.has"));
    // Dragging over a sentence to copy it is no choice.
    row.addEventListener("click", () => getSelection().isCollapsed && select(nodeOf(row), { enter: true }));
  }
  headings.forEach((heading, place) =>
    fill(heading, html("button", { onclick: () => sort(place, place === sorted[0] ? !sorted[1] : place === 0) }, heading.textContent)));
  headings[1].ariaSort = "descending";
  if (body.rows.length > 1) element.querySelector(".bar").append(html("div", {}, found, " ", search));
  listed([...body.rows].map(nodeOf));

  function restore(saved) {
    search.value = saved.text;
    if (String(saved.sorted) !== String(sorted)) sort(...saved.sorted);
    filter();
  }

  return { element, show, reveal, restore, save: () => ({ text: search.value, sorted }) };
}
