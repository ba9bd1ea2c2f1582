// The details of what is in a picture, for mouse, finger and keyboard alike.
import {html, part} from "./dom.js";
import {clamp} from "./format.js";

/** @type {Record<string, number[] | undefined>} */
export const ARROWS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};

/** @param {Tip} tip */
export function tipContent({title, rows}) {
  const cells = rows.flatMap(([key, value]) => [html("dt", {}, [key]), html("dd", {}, [value])]);
  return [html("b", {}, [title]), html("dl", {}, cells)];
}

export function hideTip() {
  part("#tip").hidden = true;
}

/** @param {Tip | null} content @param {{clientX: number, clientY: number}} point */
export function showTip(content, {clientX, clientY}) {
  const tip = part("#tip");
  tip.hidden = !content;
  if (!content) return;
  tip.replaceChildren(...tipContent(content));
  tip.style.left = tip.style.top = "0";
  /** @type {(at: number, size: number, room: number) => number} */
  const place = (at, size, room) => Math.max(0, at + size + 30 < room ? at + 14 : at - size - 10);
  const {offsetWidth, offsetHeight} = tip;
  const {clientWidth, clientHeight} = document.documentElement;
  tip.style.left = `${scrollX + place(clientX, offsetWidth, clientWidth)}px`;
  tip.style.top = `${scrollY + place(clientY, offsetHeight, clientHeight)}px`;
}

/**
 * A picture that takes the focus and the arrow keys.
 * @param {string} label
 * @param {Node[]} children
 */
export function plot(label, children) {
  const node = html("div", {class: "plot", tabindex: 0, role: "application", "aria-label": label},
    children);
  node.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hideTip());
  node.addEventListener("blur", hideTip);
  return node;
}

/**
 * Its items are numbers, and places are shares of the picture's width and height.
 * @typedef {object} Explorer
 * @property {(x: number, y: number) => number | null} at
 * @property {(item: number | null, right: number, down: number) => number} step
 * @property {(item: number) => {left: number, top: number, width: number, height: number}} box
 * @property {(item: number) => Tip} describe
 * @property {(item: number) => void} follow
 */

/**
 * A click or Enter follows an item. A finger cannot hover, so its first tap only describes.
 * @param {string} label
 * @param {Node} picture
 * @param {Explorer} explorer
 */
export function explorable(label, picture, explorer) {
  const cursor = html("div", {class: "cursor", hidden: ""});
  const node = plot(`${label}. The arrow keys move, and Enter follows.`, [picture, cursor]);
  /** @type {number | null} */
  let current = null;
  let isTouched = false;

  /** @param {MouseEvent} event */
  const itemAt = ({clientX, clientY}) => {
    const {left, top, width, height} = node.getBoundingClientRect();
    const inside = (/** @type {number} */ share) => clamp(share, 0, 1 - 1e-9);
    return explorer.at(inside((clientX - left) / width), inside((clientY - top) / height));
  };
  /** @param {number} item */
  const choose = (item) => {
    current = item;
    for (const [side, share] of Object.entries(explorer.box(item)))
      cursor.style.setProperty(side, `${100 * share}%`);
    cursor.hidden = false;
    cursor.scrollIntoView({block: "nearest"});
    const {left, bottom} = cursor.getBoundingClientRect();
    showTip(explorer.describe(item), {clientX: left, clientY: bottom});
  };
  /** @param {number} item */
  const follow = (item) => {
    cursor.hidden = true;
    hideTip();
    explorer.follow(item);
  };

  node.addEventListener("pointerdown", (event) => (isTouched = event.pointerType === "touch"));
  node.addEventListener("pointermove", (event) => {
    const item = itemAt(event);
    if (event.pointerType === "touch") return;
    showTip(item === null ? null : explorer.describe(item), event);
  });
  node.addEventListener("click", (event) => {
    const item = itemAt(event);
    if (item !== null) (isTouched && item !== current ? choose : follow)(item);
  });
  node.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    const pace = event.shiftKey ? 10 : 1;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (arrow) choose(explorer.step(current, pace * arrow[0], pace * arrow[1]));
    else if (event.key === "Enter" && current !== null) follow(current);
    else if (event.key === "Escape") hideTip();
    else return;
    event.preventDefault();
  });
  node.addEventListener("blur", () => (cursor.hidden = true));
  return node;
}
