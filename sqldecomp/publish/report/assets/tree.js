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

function start(nodes) {
  const [root] = nodes;
  const views = [icicle, detail, heatMap].map((view) => view(nodes, select));
  const addressOf = (node) => `#${encodeURIComponent(node.name)}`;
  const show = (node, column) => views.forEach((view) => view.show(node, column));

  function select(node, column) {
    show(node, column);
    // A notebook's frame has no address to keep the choice in.
    if (location.protocol !== "about:") history.replaceState(null, "", addressOf(node));
  }

  function showAddressed() {
    show(nodes.find((node) => addressOf(node) === location.hash) ?? root);
  }

  const { root: unsplit, weighted } = data.homogeneity;
  const header = pageHeader(
    `${data.headline}. The method ${data.method} made segments of at least ${about}${plural(data.minSize, "row")}.`,
    [
      ["rows", count(root.rows)], ["columns", count(data.columns.length)],
      ["segments", count(root.leaves - nodes.filter((node) => node.rest).length)], ["homogeneity, unsplit → split", `${score(unsplit)} → ${score(weighted)}`],
    ]);
  const caution = html("p.caution", {}, html("b", {}, "Estimated. "),
    "Figures marked ~, and all that is drawn, are scaled up from a sample.");
  document.body.append(header, data.estimated ? caution : "",
    ...data.counted.map((line) => html("p.caution", {}, line)),
    html("main.report", {}, views.map((view) => view.element), data.growth.length > 2 && growthCard(nodes)),
    pageFooter(data.setAside));
  addEventListener("hashchange", showAddressed);
  showAddressed();
}

start(linked(data.nodes));
