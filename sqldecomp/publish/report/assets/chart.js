// A line chart, with a cursor for the pointer and the arrow keys.
const CHART = { height: 230, left: 58, right: 24, top: 10, bottom: 38 };
const DASHES = ["none", "7 4", "2 4", "10 3 2 3"];

/** Round steps that enclose the values. */
function roundTicks(values, most, whole) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const rough = (high - low || Math.abs(high) / 5 || 1) / most;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(whole ? 1 : 0, unit * [1, 2, 5, 10].find((m) => m * unit >= rough));
  const first = Math.floor(low / step + 1e-9);
  const last = Math.max(first + 1, Math.ceil(high / step - 1e-9));
  const digits = clamp(-Math.floor(Math.log10(step)), 0, 12);
  return Array.from({ length: last - first + 1 }, (_, index) => {
    const value = (first + index) * step;
    return { value, text: value.toLocaleString("en-US", { minimumFractionDigits: digits }) };
  });
}

/** A single tick stands in the middle. */
const scale = (ticks, from, to) => (value) => from + (to - from) *
  (ticks.length > 1 ? (value - ticks[0].value) / (ticks.at(-1).value - ticks[0].value) : 0.5);

const lineKey = (style) => svg("svg",
  { class: "key", width: 30, height: 8, "aria-hidden": true, style: { "--colour": `var(--series-${style})` } },
  svg("line", { x2: 30, y1: 4, y2: 4, "stroke-dasharray": DASHES[style] }));

/** Each series has a `name`, a `style` number, and `points` of [x, y]. */
function lineChart({ title, xName, series, format, fromZero, remark = () => [] }) {
  const points = series.flatMap((line) => line.points);
  const xs = [...new Set(points.map(([x]) => x))].sort((a, b) => a - b);
  const ys = [...points.map(([, y]) => y), ...(fromZero ? [0] : [])];
  const colour = (line) => `var(--series-${line.style})`;
  const valueAt = (line, x) =>
    line.points.filter((point) => point[0] === x).map(([, y]) => format(y)).join(", ");
  const cursor = svg("line", { class: "cursor", y1: CHART.top, y2: CHART.height - CHART.bottom });
  const readout = html("div.readout", { "aria-live": "polite" });
  let at = xs.length - 1;
  let toX = () => 0;

  function point(index) {
    at = clamp(index, 0, xs.length - 1);
    dress(cursor, { x1: toX(xs[at]), x2: toX(xs[at]) }, []);
    const values = series.map((line) => html("span", {}, lineKey(line.style),
      `${line.name} `, html("b", {}, valueAt(line, xs[at]) || "–")));
    fill(readout, html("div.legend", {}, html("b", {}, `${xName}: ${count(xs[at])}`), values),
      remark(xs[at]));
  }

  function pointAt(event) {
    const gaps = xs.map((x) => Math.abs(toX(x) - event.clientX + plot.getBoundingClientRect().x));
    point(gaps.indexOf(Math.min(...gaps)));
  }

  const plot = svg("svg", {
    class: "chart", role: "img", tabindex: 0, "aria-label": `${title}, against ${xName}`,
    onkeydown: onKeys({ ArrowLeft: () => point(at - 1), ArrowRight: () => point(at + 1) }),
    // A finger that taps does not move.
    onpointermove: pointAt, onpointerdown: pointAt,
  });

  function draw() {
    const [right, bottom] = [plot.clientWidth - CHART.right, CHART.height - CHART.bottom];
    const across = xs.length === 1 ? [{ value: xs[0], text: count(xs[0]) }]
      : roundTicks(xs, Math.max(2, right / 70), xs.every(Number.isInteger));
    const up = roundTicks(ys, 5, fromZero && ys.every(Number.isInteger));
    plot.setAttribute("viewBox", `0 0 ${plot.clientWidth} ${CHART.height}`); // Paper is narrower.
    const toY = scale(up, bottom, CHART.top);
    toX = scale(across, CHART.left, right);
    const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
    fill(plot,
      up.map(({ value, text }) => [
        svg("line", { class: "rule", x1: CHART.left, x2: right, y1: toY(value), y2: toY(value) }),
        label(CHART.left - 8, toY(value) + 4, "end", text),
      ]),
      across.map(({ value, text }) => label(toX(value), bottom + 17, "middle", text)),
      label((CHART.left + right) / 2, CHART.height - 4, "middle", xName),
      cursor,
      series.map((line) => {
        const path = line.points.map(([x, y]) => [toX(x), toY(y)]).sort(([a], [b]) => a - b);
        const roomy = path.length * 10 < right;
        return svg("g", { style: { "--colour": colour(line) } },
          svg("polyline", { points: path.join(" "), "stroke-dasharray": DASHES[line.style] }),
          roomy && path.map(([cx, cy]) => svg("circle", { cx, cy, r: 3 })));
      }));
    point(at);
  }

  const numbers = table([xName, ...series.map((line) => line.name)],
    xs.map((x) => [count(x), ...series.map((line) => valueAt(line, x))]));
  const chart = html("div.stack", {}, plot, readout,
    html("details", {}, html("summary", {}, "As a table"), numbers));
  onWidth(chart, draw);
  return chart;
}
