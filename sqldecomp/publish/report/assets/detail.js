// All that is known of the chosen node.
const OPEN_UP_TO = 4;
const OPEN_EXCEPTIONS = 12;
const LISTED_ANCESTORS = 4;

function copyButton(text, sql) {
  const element = button(text, () => {
    // navigator.clipboard is refused in a notebook's frame, and on plain HTTP.
    const put = (event) => {
      event.clipboardData.setData("text/plain", sql.exact);
      event.preventDefault();
    };
    getSelection().selectAllChildren(element);
    document.addEventListener("copy", put);
    element.textContent = document.execCommand("copy") ? "Copied" : "Not copied";
    document.removeEventListener("copy", put);
    setTimeout(() => { element.textContent = text; }, 1500);
  });
  element.setAttribute("aria-live", "polite");
  return element;
}

const sqlBlock = (sql) => html("pre", { tabindex: 0 }, sql.shown);

const part = (title, tools, ...content) => html("section.stack", {},
  html("div.bar", {}, html("h3", {}, title), html("div.buttons", {}, tools)), content);

/** A list that says how long it is, and starts closed if that is long. */
const counted = (title, items, most = OPEN_UP_TO) => items.length &&
  html("details.counted", items.length <= most ? { open: "" } : {},
    html("summary", {}, `${title}${data.estimated ? " in the sample" : ""} (${count(items.length)})`),
    html("ul", {}, items.map((item) => html("li", {}, item))));

const loadNote = () => data.load && html("p.soft.load", {},
  "The queries read a table. If these rows came from a file, make that table first: ", html("code", {}, data.load));

function factsPart(node) {
  const lists = [
    counted("Typical", node.typical),
    counted("Found only here", node.sole),
    counted("The same in every row", node.constant),
    counted("Always empty", node.lacks),
  ];
  return lists.some(Boolean) && part("What stands out", [], lists);
}

function exceptionsPart(node) {
  const usual = `at least ${100 * data.usual}% of these rows follow`;
  return part("Exceptions", copyButton("Copy exceptions query", node.exceptions),
    node.broken.length ? html("div.broken", {}, counted(`Breaks in patterns that ${usual}`, node.broken, OPEN_EXCEPTIONS))
      : html("p.soft", {}, `${data.estimated ? "No sampled row" : "No row"} breaks a pattern that ${usual}.`),
    html("details", {}, html("summary", {}, `The query tests ${plural(node.expected, "column")}`),
      sqlBlock(node.exceptions)),
    !node.parent && loadNote());
}

const rulePart = (node) =>
  part("In SQL", [copyButton("Copy WHERE", node.where), copyButton("Copy query", node.query)],
    html("pre.rule", { tabindex: 0 }, node.rule.join("\nAND ")),
    html("details", {}, html("summary", {}, `The query, for ${data.engine}`), sqlBlock(node.query)),
    loadNote());

function detail(nodes, select, compare) {
  const [root] = nodes;
  // The search, and which fields are open, last from node to node.
  const search = searchBox("Find a field", () => find());
  const columns = distributions(root, search, compare);
  const fields = html("div.fields");
  let [chosen, opened, opener] = [root, Object.create(null)];

  function find(first, most) {
    const values = (index) => [distribution(chosen, index, partsOf(chosen, root, index), compare),
      !data.columns[index].labels.length && notQuoted()];
    fill(fields, fieldTree(chosen, search, opened, values));
    columns.show(chosen, first, most);
  }

  function close() {
    select(root);
    opener?.focus({ preventScroll: true });
  }

  const element = html("aside.card.detail", {
    "aria-label": "Details", tabindex: -1,
    onfocus: (event) => { opener = event.relatedTarget ?? opener; },
    onkeydown: (event) => event.target.type !== "search" && onKeys({ Escape: close })(event),
  });
  const link = (node) =>
    html("button.link", { onclick: () => select(node, { enter: true }) }, isolated(node.name));

  function show(node, column) {
    const above = node.path.slice(1, -1);
    chosen = node;
    if (column !== undefined) search.value = "";
    find(column);
    element.classList.toggle("alone", node === root);
    element.classList.toggle("open", Boolean(node.parent));
    fill(element,
      html("div.bar.title", {},
        html("h2", {}, node.parent ? [dot(node), isolated(node.name)] : `About ${data.whole}`),
        node.parent && button("Close", close)),
      html("div.stack", {},
        html("p", {}, node.parent ? node.sentence : root.leaves > 1 && "Choose a segment to see what sets it apart."),
        figures([
          [node.rows === 1 ? "row" : "rows", (node.parent ? about : "") + count(node.rows)],
          node.parent ? [`of ${data.whole}`, percent(node.rows / root.rows)] : ["fields", count(everyField(root.fields).length)],
          node.rows && ["homogeneity", score(node.homogeneity)],
        ].filter(Boolean)),
        above.length && html("nav.soft", { "aria-label": "Branches above" }, "Part of ",
          above.length > LISTED_ANCESTORS && "… › ",
          above.slice(-LISTED_ANCESTORS).map((branch, i) => [i && " › ", link(branch)]))),
      node.measures.length && part("Measures", [], node.measures.map((line) => html("p", {}, line))),
      factsPart(node),
      node.rows && part("Fields", search, fields),
      node.parent && rulePart(node),
      node.expected && exceptionsPart(node),
      node.rows && columns.element);
    element.scrollTop = 0;
    if (column !== undefined) columns.element.querySelector(".column")?.scrollIntoView({ block: "nearest" });
  }

  const save = () => ({ text: search.value, opened: { ...opened }, columns: columns.save(), top: element.scrollTop });

  function restore(saved) {
    search.value = saved.text;
    opened = Object.assign(Object.create(null), saved.opened);
    find(...saved.columns);
    element.scrollTop = saved.top;
  }

  /** On a narrow screen it lies over the page. */
  const isSheet = () => getComputedStyle(element).position === "fixed";

  return { element, show, save, restore, isSheet };
}
