// Building and updating the page. Strings only ever become text nodes, never markup.

const SVG = "http://www.w3.org/2000/svg";
const HANDLERS = ["onclick", "onchange", "oninput", "onsubmit"];

/** Make an element. `name` is a tag with any classes, such as "p.meta". */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  return fill(document.createElement(tag), classes, attributes, children);
}

export function svg(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  return fill(document.createElementNS(SVG, tag), classes, attributes, children);
}

function fill(element, classes, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === null || value === undefined || value === false) continue;
    if (HANDLERS.includes(name)) element[name] = value;
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Give `parent` these children, keeping the nodes that stay, and so focus and open details. */
export function update(parent, ...children) {
  const focused = document.activeElement;
  updateChildren(parent, h("div", null, children));
  if (focused?.isConnected && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}

function updateChildren(parent, wanted) {
  const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
  const spare = Map.groupBy(parent.childNodes, keyOf);
  const nodes = [...wanted.childNodes].map((node) => {
    const old = spare.get(keyOf(node))?.shift();
    if (old) return updateNode(old, node);
    if (node.dataset?.key && node.matches("li")) announce(node);
    return node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  nodes.forEach((node, index) => {
    if (parent.childNodes[index] !== node)
      parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

function updateNode(old, node) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== node.data) old.data = node.data;
    return old;
  }
  for (const name of new Set([...old.getAttributeNames(), ...node.getAttributeNames()])) {
    const value = node.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (name === "style") old.style.cssText = node.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
    // What the reader has typed stands until the page asks for a different value.
    if (name === "value" && old.value !== node.value) old.value = node.value;
  }
  for (const name of HANDLERS) old[name] = node[name];
  if (old.type === "checkbox") old.checked = node.checked;
  // A reader's own choice in a list stands until the page asks for a different one.
  const [before, after] = [old, node].map((each) => each.matches("select") && presetOf(each));
  updateChildren(old, node);
  if (before !== after) old.value = after;
  return old;
}

const presetOf = (select) => (select.querySelector("[selected]") ?? select.options[0]).value;

function announce(row) {
  row.classList.add("arrived");
  row.addEventListener("animationend", () => row.classList.remove("arrived"), { once: true });
}
