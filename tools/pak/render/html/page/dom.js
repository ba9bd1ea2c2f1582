// Builds the page. Strings only ever become text nodes, so names stay text.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  for (const child of children) node.append(child);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, children = []) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, children = []) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * An element that page.html has.
 * @param {string} selector
 */
export function part(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {string} id @param {string} title @param {(Node | string)[]} children */
export function addSection(id, title, children) {
  const section = html("section", {id}, [html("h2", {}, [title]), ...children]);
  part("main").append(section);
  part("nav").append(html("a", {href: `#${id}`}, [title]));
  return section;
}

/** @param {string} text */
export function note(text) {
  return html("p", {class: "note"}, [text]);
}

/**
 * A sentence of the tool's, whose `names` become code.
 * @param {string} text
 */
export function prose(text) {
  return text.split(/`([^`]*)`/).map((piece, i) => (i % 2 ? html("code", {}, [piece]) : piece));
}

/** @param {string} text @param {string} label @param {() => void} action */
export function button(text, label, action) {
  const node = html("button", {type: "button", title: label, "aria-label": label}, [text]);
  node.addEventListener("click", action);
  return node;
}

/** @param {string[][]} entries each a label and its colour */
export function legend(entries) {
  return html("div", {class: "legend"}, entries.map(([label, colour]) =>
    html("span", {title: label}, [html("i", {style: `background: ${colour}`}), label])));
}

export function hideTip() {
  part("#tip").hidden = true;
}

/** @param {Tip} content @param {MouseEvent} event */
function showTip({title, rows}, {clientX, clientY}) {
  const tip = part("#tip");
  const cells = rows.flatMap(([key, value]) => [html("dt", {}, [key]), html("dd", {}, [value])]);
  tip.replaceChildren(html("b", {}, [title]), html("dl", {}, cells));
  tip.hidden = false;
  tip.style.left = tip.style.top = "0";
  /** @type {(at: number, size: number, room: number) => string} */
  const place = (at, size, room) =>
    `${Math.max(0, at + size + 30 < room ? at + 14 : at - size - 10)}px`;
  const {offsetWidth, offsetHeight} = tip;
  tip.style.left = place(clientX, offsetWidth, innerWidth);
  tip.style.top = place(clientY, offsetHeight, innerHeight);
}

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} node
 * @param {(event: MouseEvent) => Tip | null} describe
 */
export function withTip(node, describe) {
  node.addEventListener("pointermove", (event) => {
    const pointer = /** @type {MouseEvent} */ (event);
    const content = describe(pointer);
    if (content) showTip(content, pointer);
    else hideTip();
  });
  node.addEventListener("pointerleave", hideTip);
  return node;
}
