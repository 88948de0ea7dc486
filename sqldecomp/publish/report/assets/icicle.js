// The tree from left to right. A box is as tall as its rows, and segments reach the right edge.
const NAME_HEIGHT = 17;

/** Heights by rows, except that small segments get room for a name while that leaves enough. */
function heightsOf(segments, total) {
  const least = Math.min(NAME_HEIGHT, (0.75 * total) / segments.length);
  const heights = new Map();
  let [room, rows] = [total, sum(segments.map((node) => node.rows))];
  for (const node of [...segments].sort((a, b) => a.rows - b.rows)) {
    heights.set(node, Math.max(least, room * ratio(node.rows, rows)));
    room -= heights.get(node);
    rows -= node.rows;
  }
  return heights;
}

function icicle(nodes, select) {
  const [root] = nodes;
  let [top, chosen] = [root, root];
  const shareOf = (node) => percent(node.rows / root.rows);
  const boxes = new Map(nodes.map((node) => [node, html(`div.box.${roleOf(node)}`, {
    role: "treeitem", "aria-level": node.depth + 1, style: { "--hue": node.hue },
    title: `${node.name}\n${node.label}\n${rowsOf(node)}, ${shareOf(node)}`,
    onclick: () => select(node), ondblclick: () => zoom(node === top ? node.parent : node),
  },
  !node.children.length && html("b.clip", {}, isolated(node.name)),
  html("span.size", {}, html("span", {}, `${rowsOf(node)} `), html("span", {}, shareOf(node))),
  html("span.split", {}, isolated(node.label.split(/(?<=\D\.)/).map((part) => [part, html("wbr")]))))]));

  function move(node) {
    if (!node) return;
    select(node, { passing: true });
    boxes.get(node).focus();
  }

  /** The next box up or down: a segment from a segment, else one at the same depth. */
  function step(by) {
    const depth = chosen.children.length ? chosen.depth : Infinity;
    const level = nodes.filter((n) => n.depth === depth || (n.depth < depth && !n.children.length));
    move(level[level.indexOf(chosen) + by]);
  }

  function zoom(node) {
    top = node ? (node.children.length ? node : node.parent ?? root) : root;
    if (!chosen.path.includes(top)) select(top);
    draw();
  }

  const area = html("div.icicle", {
    role: "tree", "aria-label": "Segments and branches",
    style: { height: `${Math.max(clamp(root.leaves * 30 + 130, 200, 600), (root.leaves * NAME_HEIGHT) / 0.75)}px` },
    onkeydown: onKeys({
      ArrowUp: () => step(-1), ArrowDown: () => step(1), Home: () => move(root),
      ArrowLeft: () => move(chosen.parent), ArrowRight: () => move(chosen.children[0]),
      Enter: () => zoom(chosen), Escape: () => zoom(root),
    }),
  }, [...boxes.values()]);
  const zoomIn = button("Zoom in", () => zoom(chosen));
  const zoomOut = button("Whole tree", () => zoom(root));

  function draw() {
    const [width, height] = [area.clientWidth, area.clientHeight];
    const level = Math.min(190, (width - clamp(width * 0.4, 210, 340)) / Math.max(top.height, 1));
    const shown = new Set(nodes.filter((node) => node.path[top.depth] === top));
    const heights = heightsOf([...shown].filter((node) => !node.children.length), height);
    for (const node of [...shown].reverse().filter((node) => node.children.length)) {
      heights.set(node, sum(node.children.map((child) => heights.get(child))));
    }
    (function place(node, x, y) {
      const tall = heights.get(node);
      const wide = node.children.length ? level : width - x;
      const box = boxes.get(node);
      setStyle(box, { left: `${x}px`, top: `${y}px`, width: `${wide}px`, height: `${tall}px` });
      box.dataset.fit = fitOf(wide, tall);
      box.classList.toggle("low", tall < 53);
      setStyle(box, { "--tall": `${tall}px`, "--lines": Math.max(1, Math.floor((tall - 40) / 15)) });
      for (const child of node.children) {
        place(child, x + wide, y);
        y += heights.get(child);
      }
    })(top, 0, 0);
    for (const [node, box] of boxes) box.hidden = !shown.has(node);
    zoomOut.setAttribute("aria-disabled", top === root);
  }

  function fitOf(wide, tall) {
    if (tall < 13 || wide < 14) return "none";
    if (wide < 84) return tall > 60 ? "upright" : "none";
    return tall < 40 ? "line" : "block";
  }

  function show(node) {
    chosen = node;
    const { path } = node;
    if (!path.includes(top)) zoom(root);
    for (const [other, box] of boxes) {
      box.setAttribute("aria-selected", other === node);
      box.classList.toggle("on-path", path.includes(other));
      box.tabIndex = other === node ? 0 : -1;
    }
  }

  onWidth(area, draw);
  const element = card("tree", "How the rows were split", html("div.buttons", {}, zoomIn, zoomOut),
    html("div.scroll.tall", {}, area),
    html("p.soft", {}, "Height shows rows; thin boxes grow to fit a name. ",
      "Click or use the arrow keys. Double-click or Enter zooms."));
  return { element, show };
}
