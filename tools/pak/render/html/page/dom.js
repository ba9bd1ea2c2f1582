// Builds the page. Strings only ever become text nodes, so names stay text.
import {addressWith, changeState, goTo, stateOf, watch} from "./address.js";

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
  const section = html("section", {id, tabindex: -1, "aria-label": title},
    [html("h2", {}, [title]), ...children]);
  part("main").append(section);
  part("nav").append(link(title, id, () => ({})));
  return section;
}

/** @param {string} title @param {string} detail */
export function heading(title, detail) {
  return html("h3", {}, [`${title} `, html("small", {}, [detail])]);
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

/**
 * What may be larger than its room, and so must scroll by keyboard too.
 * @param {string} label
 * @param {Node} content
 */
export function scroller(label, content) {
  return html("div", {class: "scroll", tabindex: 0, role: "group", "aria-label": label}, [content]);
}

/** @param {string} text @param {string} label @param {() => void} action */
export function button(text, label, action) {
  const node = html("button", {type: "button", title: label, "aria-label": label}, [text]);
  node.addEventListener("click", action);
  return node;
}

/**
 * Finding the view may take a search, so that waits until the link is about to be used.
 * @param {string} text
 * @param {string} section
 * @param {() => StateChanges} view
 */
export function link(text, section, view) {
  const node = html("a", {href: addressWith({at: section})}, [text]);
  for (const type of ["pointerenter", "focus"])
    node.addEventListener(type, () => (node.href = addressWith({...view(), at: section})));
  node.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(section, view());
  });
  return node;
}

/**
 * A menu for a key of the address, whose first option is the default.
 * @param {string} label
 * @param {string} key
 * @param {string[][]} options each a value and its text
 */
export function choice(label, key, options) {
  const menu = html("select", {name: key}, options.map(([value, text]) => new Option(text, value)));
  menu.addEventListener("change", () => changeState({[key]: menu.value}));
  const value = () => (options.find(([each]) => each === stateOf(key)) || options[0])[0];
  watch([key], () => (menu.value = value()));
  return {node: html("label", {}, [`${label} `, menu]), value};
}

/**
 * Gives the focus back to the new element with the old one's data-key, or else to `fallback`.
 * @param {HTMLElement} node
 * @param {(Node | string)[]} children
 * @param {HTMLElement} fallback
 */
export function refill(node, children, fallback) {
  const focused = node.contains(document.activeElement) ? document.activeElement : null;
  node.replaceChildren();
  for (const child of children) node.append(child);
  if (!focused) return;
  const key = focused.getAttribute("data-key");
  const heir = [...node.querySelectorAll("[data-key]")]
    .find((each) => each.getAttribute("data-key") === key);
  /** @type {HTMLElement} */ (heir || fallback).focus({preventScroll: true});
}

/** @param {string[][]} entries each a label and its background */
export function legend(entries) {
  return html("div", {class: "legend"}, [...new Map(entries.map((each) => [each.join(), each]))]
    .map(([, [label, background]]) =>
      html("span", {}, [html("i", {style: `background: ${background}`}), label])));
}

/** @param {[number, string][]} portions each a share of the bar and its colour */
export function meter(portions) {
  return html("span", {class: "meter"}, portions.map(([share, colour]) =>
    html("i", {style: `width: ${100 * share}%; background: ${colour}`})));
}
