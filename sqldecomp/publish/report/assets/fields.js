// A node's fields as a tree, and finding a field or a column by its name.
const UNFOLDED_UP_TO = 40;
const BY_WORDS = 6;
const NOT_FOUND = 8;

const everyField = (fields) => fields.flatMap((field) => [field, ...everyField(field.members)]);
const bare = (name) => `${name.trim().toLowerCase().replaceAll("[]", "")}.`;

/** How near a path is to what was typed: from its start, after its column, further in, or only by
    words. Each is one worse where the path goes on. */
function distance(box, path) {
  const [typed, name] = [bare(box.value), bare(path)];
  if (!`.${name}`.includes(`.${typed}`)) return matches(box, path) ? BY_WORDS : NOT_FOUND;
  const afterColumn = data.documents.some((column) => name.startsWith(bare(column) + typed));
  return (name.startsWith(typed) ? 0 : afterColumn ? 2 : 4) + !`.${name}`.endsWith(`.${typed}`);
}

/** Of each list of fields, the outermost that match. A whole name leaves out those that only contain it. */
function fieldsFound(box, lists) {
  const rank = (field) => Math.min(...[field.path, ...field.columns].map((name) => distance(box, name))) & ~1;
  const best = lists.flatMap(everyField).reduce((least, field) => Math.min(least, rank(field)), BY_WORDS);
  const outermost = (fields) => fields.flatMap((field) => (rank(field) === best ? [field] : outermost(field.members)));
  return { found: lists.map(outermost), exact: best < BY_WORDS };
}

const filledOf = ({ filled }) => (filled ? percent(ratio(...filled)) : "");

/** A long name breaks after a dot or an underscore, and not within a word. */
const breakable = (name) => isolated(name.split(/(?<=[._])/).map((part) => [part, html("wbr")]));

/** `values` draws the distribution of one of the tree's columns. `opened` lasts from node to node. */
function fieldTree(node, search, opened, values) {
  const searched = Boolean(search.value.trim());
  const isHit = (field) => matches(search, [field.path, ...field.columns].join(" "));
  const leadsToHit = (field) => isHit(field) || field.members.some(leadsToHit);
  const total = everyField(node.fields).length;

  function row(field, depth) {
    const { name, path, type, columns, members, counted, inItems } = field;
    const inside = everyField(members).length;
    const line = [
      html("span.key", { title: path }, breakable(name)),
      html("span.type", {}, type, inside && html("span.soft", {}, ` (${count(inside)})`)),
      html("span.filled", {}, filledOf(field)),
      columns.join() !== name && columns.length && html("code.typed", {}, breakable(columns.join(", "))),
      inItems && field.filled && html("span.among", {}, "of items"),
    ];
    if (!inside && counted === undefined) return html("div.field", {}, html("div.line", {}, line));
    const body = html("div.members");
    const draw = () => body.firstChild || fill(body, inside ? rows(members, depth + 1) : values(counted));
    // Of many fields, open the document, and the key that holds most of it.
    const usually = inside > 0 && (total <= UNFOLDED_UP_TO || !depth || (depth === 1 && 2 * inside > total));
    const element = html("details.field", {}, html("summary.line", {
      onclick: () => {
        draw();
        opened[path] = !element.open;
      },
    }, line), body);
    element.open = inside && searched ? true : opened[path] ?? usually;
    if (element.open) draw();
    return element;
  }

  const rows = (fields, depth) => fields.filter(leadsToHit).map((field) => row(field, depth));
  const found = rows(node.fields, 0);
  // A wide table's list would push all else out of sight.
  if (found.length > UNFOLDED_UP_TO + 1) {
    const rest = found.splice(UNFOLDED_UP_TO);
    found.push(html("details.more", { ...(opened[""] && { open: "" }), ontoggle: (event) => { opened[""] = event.target.open; } },
      html("summary", {}, `${count(rest.length)} more`), rest));
  }
  return found.length
    ? [html("div.line.heads", {}, html("span", {}, "Field, and its column"), html("span.type", {}, "Type"),
      html("span.filled", {}, "Filled")), found]
    : html("p.soft", {}, searched ? "No field here has that in its name." : "These rows fill no field.");
}
