// The page of `compare`.
const EXPLAINED = {
  kinds: "Looks for a column that names each row's kind, then at which columns the rows fill, then at their values. The default.",
  treegrow: "Splits in two again and again, each time on the most common value of the most uniform column.",
  homogeneity: "Searches for the splits that make the rows of each segment most alike.",
  baseline: "k-means clustering, as a yardstick. Its groups have no short rule.",
};
const METHODS = Object.keys(EXPLAINED);
const seconds = (value) => `${value.toFixed(2)} s`;

function plot(title, explanation, xName, lines, format, fromZero) {
  const series = lines
    .map((line) => ({ ...line, points: line.points.filter((point) => !point.includes(null)) }))
    .filter((line) => line.points.length);
  return series.length && card("plot", title, null, html("p.soft", {}, explanation),
    lineChart({ title, xName, series, format, fromZero }));
}

const byMethod = (x, y) => METHODS.map((name, style) => ({
  name, style,
  points: data.runs.filter((run) => run.method === name).map((run) => [run[x], y(run)]),
}));

function methodPlots() {
  const asked = "segments asked for";
  const bySize = (title, explanation, y, format, fromZero) =>
    plot(title, explanation, asked, byMethod("size", y), format, fromZero);
  const mean = (run) => run.homogeneity.mean;
  const found = (run) => run.segments;
  const limit = "minimum size in rows";
  const limits = new Set(data.runs.map((run) => run.min_size).filter(Boolean));
  return [
    bySize("Homogeneity, weighted by rows", "Higher is better. Tiny segments can't flatter it.",
      (run) => run.homogeneity.weighted, score),
    bySize("Homogeneity, plain mean", "Each segment counts once, whatever its size.", mean, score),
    limits.size > 1 ? [
      plot("Homogeneity by minimum size", "The plain mean, at each hard limit.", limit,
        byMethod("min_size", mean), score),
      plot("Segments found", "The segments that each hard limit allows.", limit,
        byMethod("min_size", found), count, true),
    ] : bySize("Segments found", "A method stops short where it finds no further split.", found, count, true),
    bySize("Silhouette", "How well the k-means baseline's clusters stand apart.",
      (run) => run.silhouette, score),
    bySize("Time", "Seconds for each run.", (run) => run.seconds, seconds, true),
    bySize("Queries", "Statements sent to the database.", (run) => run.queries, count, true),
  ];
}

function weightPlots() {
  const weighings = data.structure_weights;
  const byWeight = (title, explanation, y, format, fromZero) =>
    plot(title, explanation, "structure weight",
      [{ name: "kinds", style: 0, points: weighings.map((w) => [w.structure_weight, y(w)]) }],
      format, fromZero);
  const rules = (w) => html("details", {},
    html("summary", {}, `Structure weight ${w.structure_weight}: ${plural(w.segments.length, "segment")}`),
    table(["segment", "rows", "rule"],
      w.segments.map((s) => [s.name, count(s.rows), html("code", {}, s.where)])));
  return [
    byWeight("Homogeneity by structure weight", "Weighted by rows.",
      (w) => w.homogeneity.weighted, score),
    byWeight("Segments by structure weight", "At 0, only values count.",
      (w) => w.segments.length, count, true),
    byWeight("Agreement with the weight before", "The adjusted Rand index. 1 is no change.",
      (w) => w.agreement, score, true),
    weighings.length && card("wide", "Segments at each weight", null, weighings.map(rules)),
  ];
}

function methodsCard() {
  const ran = (name) => data.runs.some((run) => run.method === name)
    || (name === "kinds" && data.structure_weights.length);
  return card("wide.methods", "The methods", null,
    html("dl", {}, METHODS.map((name, style) => ran(name) &&
      [html("dt", {}, lineKey(style), name), html("dd", {}, EXPLAINED[name])])),
    html("p.soft", {}, "Homogeneity says how alike the rows of a segment are, from 0 to 1. ",
      `Before any split it is ${score(data.homogeneity)}.`));
}

document.body.append(
  html("main.plots", {}, methodsCard(), methodPlots(), weightPlots()),
  pageFooter(data.set_aside),
);
