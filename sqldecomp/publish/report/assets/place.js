// The reader's place. The address keeps the node and the compared column, and the history's entry
// keeps the rest, so that Back and a reload return to it.
const REST_BEFORE_SAVING = 200;
/** A notebook's frame has no address. */
const HAS_ADDRESS = location.protocol !== "about:";

const addressOf = (node, column) => `#${[node.name, column].filter(Boolean).map(encodeURIComponent).join("/")}`;

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Someone may have typed a name with its slashes. */
function addressed(nodes) {
  const whole = decoded(location.hash.slice(1));
  const [name, column] = nodes.some((node) => node.name === whole) ? [whole] : location.hash.slice(1).split("/").map(decoded);
  return { name, column, node: nodes.find((node) => node.name === name) };
}

/** Each of the `views` can `save` what it shows, and `restore` that. */
function bookmarks(views) {
  let timer;

  function save(address) {
    clearTimeout(timer);
    if (HAS_ADDRESS) history.replaceState({ top: scrollY, views: views.map((view) => view.save()) }, "", address);
  }

  function saveSoon() {
    clearTimeout(timer);
    timer = setTimeout(save, REST_BEFORE_SAVING);
  }

  /** Tells whether this entry of the history has been seen before. */
  function restore() {
    const { state } = history;
    if (!state) return false;
    views.forEach((view, i) => view.restore(state.views[i]));
    scrollTo(0, state.top);
    // The drawings take their height only once they know their width.
    requestAnimationFrame(() => requestAnimationFrame(() => scrollTo(0, state.top)));
    return true;
  }

  function add(address) {
    if (!HAS_ADDRESS) return;
    history.pushState(null, "", address);
    saveSoon();
  }

  history.scrollRestoration = "manual";
  for (const type of ["scroll", "input", "click"]) addEventListener(type, saveSoon, true);
  addEventListener("beforeunload", () => save());
  return { save, restore, add };
}
