// The page of `report`: the nodes, and the choice of one, which all views follow.
const roleOf = (node) => (node.children.length ? "branch" : "segment");
const rowsOf = (node) => (node.parent ? about : "") + plural(node.rows, "row");
const dot = (node) => html(`i.dot.${roleOf(node)}`, { style: { "--hue": node.hue } });

function linked(nodes) {
  for (const node of nodes) {
    const parent = nodes[node.parent];
    Object.assign(node, { parent, children: [], depth: parent ? parent.depth + 1 : 0, hue: 0 });
    node.path = [...(parent?.path ?? []), node];
    parent?.children.push(node);
  }
  for (const node of [...nodes].reverse()) {
    node.leaves = sum(node.children.map((child) => child.leaves)) || 1;
    node.height = Math.max(0, ...node.children.map((child) => child.height + 1));
  }
  nodes.filter((node) => !node.children.length).forEach((leaf, i) => { leaf.hue = 255 - 53 * i; });
  return nodes;
}

function growthCard(nodes) {
  const title = "Homogeneity as segments are added";
  const line = (name, key, style) =>
    ({ name, style, points: data.growth.map((step) => [step.segments, step[key]]) });
  const remark = (segments) => {
    const node = nodes[data.growth.find((step) => step.segments === segments)?.split];
    return node ? ["The last split parts ", isolated(node.name), " by ", isolated(node.children[0].label)]
      : "The table as a whole";
  };
  const series = [line("weighted by rows", "weighted", 0), line("plain mean", "mean", 1)];
  return card("growth", title, null,
    lineChart({ title, xName: "segments", series, format: score, remark }));
}

function jumps(sections) {
  return html("nav.buttons.jumps", { "aria-label": "Parts of this page" }, sections.map((section) =>
    button(section.ariaLabel, () => {
      section.tabIndex = -1;
      section.focus({ preventScroll: true });
      section.scrollIntoView();
    })));
}

function start(nodes) {
  const [root] = nodes;
  const sides = sideBySide(nodes, select, () => place.save(address(chosen)));
  const segments = segmentTable(nodes, select, sides.list);
  const details = detail(nodes, select, compare);
  const pictures = root.leaves > 1 ? [icicle(nodes, select), heatMap(nodes, select)] : [];
  const notice = html("p.caution.unknown", { role: "alert", hidden: "" });
  const place = bookmarks([segments, sides, details]);
  const address = (node) => addressOf(node, sides.named());
  let chosen = root;

  function show(node, column) {
    chosen = node;
    notice.hidden = true;
    for (const view of [segments, sides, details, ...pictures]) view.show(node, column);
  }

  /** A choice made in `passing`, with an arrow key, is no stop for the Back button. */
  function select(node, { column, passing, enter } = {}) {
    const isStop = addressed(nodes).node !== node && !(passing && location.hash);
    if (isStop) place.save();
    show(node, column);
    if (enter) details.element.focus({ preventScroll: true });
    if (isStop) place.add(address(node));
    else place.save(address(node));
  }

  /** A sheet would cover the result, so it closes, and Back returns to it. */
  function compare(column) {
    place.save();
    if (details.isSheet()) show(root);
    sides.open(column);
    place.add(address(chosen));
  }

  function showAddressed() {
    const { name, node, column } = addressed(nodes);
    show(node ?? root);
    sides.showNamed(column);
    if (!place.restore()) {
      if (node?.parent) segments.reveal(node, details.isSheet());
      else if (node && column) sides.element.scrollIntoView();
    }
    if (node || !name) return;
    fill(notice, "This report has no segment named “", isolated(name), "”. All segments are listed below.");
    notice.hidden = false;
    notice.scrollIntoView({ block: "center" });
  }

  const views = document.querySelector(".views");
  segments.element.after(sides.element);
  views.append(...pictures.map((view) => view.element), data.growth.length > 2 ? growthCard(nodes) : "");
  views.after(details.element);
  document.querySelector("header").append(notice, root.leaves > 1 ? jumps([...views.children].slice(1)) : "");
  const { root: unsplit, weighted } = data.homogeneity;
  document.body.append(pageFooter(data.setAside,
    `The method ${data.method} read ${plural(data.columns.length, "column")}, and made segments of at least ` +
    `${about}${plural(data.minSize, "row")}. Homogeneity went from ${score(unsplit)} to ${score(weighted)}.`));
  addEventListener("popstate", showAddressed);
  addEventListener("beforeprint", () => {
    for (const list of document.querySelectorAll(".sole details, header details")) list.open = true;
  });
  showAddressed();
}

start(linked(data.nodes));
