// All that is known of the chosen node.
const FOLDED_LETTERS = 120;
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

function folded(text) {
  if (text.length < FOLDED_LETTERS * 1.3) return html("p", {}, text);
  const unfold = () => fill(line, text).focus();
  const line = html("p", { tabindex: -1 }, [...text].slice(0, FOLDED_LETTERS).join(""), "… ",
    html("button.link", { onclick: unfold }, "show all"));
  return line;
}

function exceptionsPart(node) {
  const usual = `at least ${100 * data.usual}% of these rows obey`;
  return part("Exceptions", copyButton("Copy exceptions query", node.exceptions),
    html("p.soft", {}, node.broken.length
      ? `Rows that break something that ${usual}:`
      : `${data.estimated ? "No sampled row" : "No row"} breaks anything that ${usual}.`),
    node.broken.length && html("ul.broken", {}, node.broken.map(({ exceptions, where }) =>
      html("li", {}, `${about}${plural(exceptions, "row")} without `, html("code", {}, isolated(where))))),
    html("details", {}, html("summary", {}, `The query tests ${plural(node.expected, "column")}`),
      sqlBlock(node.exceptions)));
}

function detail(nodes, select) {
  const [root] = nodes;
  const element = html("aside.card.detail", { "aria-label": "The chosen node", tabindex: -1 });

  const link = (node) => html("button.link", {
    onclick: () => { select(node); element.focus({ preventScroll: true }); },
  }, isolated(node.name));

  function show(node, column) {
    const above = node.path.slice(0, -1);
    const columns = distributions(node, root, column);
    fill(element,
      html("div.stack", {},
        above.length && html("nav.soft", { "aria-label": "Branches above" },
          above.length > LISTED_ANCESTORS && "… › ",
          above.slice(-LISTED_ANCESTORS).map((branch) => [link(branch), " › "])),
        html("h2", {}, dot(node), isolated(node.name)),
        figures([
          ["rows", (node.parent ? about : "") + count(node.rows)],
          node.parent && ["of the table", percent(node.rows / root.rows)],
          ["homogeneity", score(node.homogeneity)],
          node.children.length && ["segments", count(node.leaves)],
        ].filter(Boolean))),
      node.measures.length && part("Measures", [], node.measures.map((line) => html("p", {}, line))),
      part("Rule", [copyButton("Copy WHERE", node.where), copyButton("Copy query", node.query)],
        html("ul.rule", {}, (node.rule.length ? node.rule : ["all rows"]).map((condition) =>
          html("li", {}, html("code", {}, condition)))),
        html("details", {}, html("summary", {}, `The query, for ${data.engine}`), sqlBlock(node.query))),
      node.facts.length && part("Facts", [], html("dl.facts", {}, node.facts.map(([heading, lines]) =>
        [html("dt", {}, heading), html("dd", {}, lines.map(folded))]))),
      node.expected && exceptionsPart(node),
      columns);
    element.scrollTop = 0;
    if (column !== undefined) columns.querySelector(".column").scrollIntoView({ block: "nearest" });
  }

  return { element, show };
}
