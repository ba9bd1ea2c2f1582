// Boxes on a ring, and arrows between them.
import {scroller, svg} from "./dom.js";
import {shortened} from "./format.js";

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{lines: string[], style: string, colour?: string}} Box `style` is a CSS class */
/** @typedef {{from: number, to: number, style: string, width?: number, lines?: string[]}} Arrow */

const BOX_CHARACTERS = 44;
const LABEL_CHARACTERS = 26;
const CHARACTER_WIDTH = 7;
const LINE_HEIGHT = 16;

/**
 * Centres on an ellipse, at least `pitch` apart, so that cycles look round. In a narrow window
 * the first is at the top, which puts a pair one above the other.
 * @param {number} count
 * @param {Point} pitch
 * @returns {Point[]}
 */
function ringOf(count, pitch) {
  const turn = innerWidth < 700 ? 0 : 1;
  const angles = Array.from({length: count}, (_, i) => Math.PI * (2 * i - turn) / count);
  const unit = angles.map((angle) => ({x: Math.sin(angle), y: -Math.cos(angle)}));
  const apart = unit.map((point, i) => {
    const next = unit[(i + 1) % count];
    return Math.max(Math.abs(point.x - next.x), Math.abs(point.y - next.y));
  });
  const scale = count > 1 ? 1 / Math.min(...apart) : 0;
  return unit.map(({x, y}) => ({x: x * scale * pitch.x, y: y * scale * pitch.y}));
}

/**
 * Where the line from a box's centre towards `target` leaves it.
 * @param {Point} centre
 * @param {Point} target
 * @param {Point} size
 */
function rimOf(centre, target, size) {
  const [dx, dy] = [target.x - centre.x, target.y - centre.y];
  const share = Math.min((size.x / 2 + 3) / Math.abs(dx), (size.y / 2 + 3) / Math.abs(dy));
  return `${centre.x + dx * share} ${centre.y + dy * share}`;
}

/** @param {string[]} lines @param {Point} centre @param {number} characters */
function textLines(lines, {x, y}, characters) {
  return lines.map((line, i) => svg("text", {x, y: y + LINE_HEIGHT * (i + 0.75 - lines.length / 2)},
    [shortened(line, characters)]));
}

/**
 * Bent, so that the arrow back does not hide it. Its label lies on the outside of the bend.
 * @param {Arrow} arrow
 * @param {Point[]} centres
 * @param {Point} size
 */
function graphArrow(arrow, centres, size) {
  const {style, width = 1.3, lines = []} = arrow;
  const [from, to] = [centres[arrow.from], centres[arrow.to]];
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const out = length ? {x: (to.y - from.y) / length, y: (from.x - to.x) / length} : {x: 0, y: -1};
  const via = length ? {x: (from.x + to.x) / 2 + 18 * out.x, y: (from.y + to.y) / 2 + 18 * out.y}
    : {x: from.x, y: from.y - size.y / 2 - 20};
  const d = length ? `M ${rimOf(from, via, size)} Q ${via.x} ${via.y} ${rimOf(to, via, size)}`
    : `M ${from.x - 14} ${from.y - size.y / 2} c -12 -30 40 -30 28 -3`;
  const reach = Math.min(LABEL_CHARACTERS, Math.max(0, ...lines.map((line) => line.length)));
  const label = {
    x: via.x + out.x * (CHARACTER_WIDTH * reach / 2 + 4),
    y: via.y + out.y * (LINE_HEIGHT * lines.length / 2 + 4),
  };
  const head = style.includes("cycle") ? "url(#cycle-head)" : "url(#head)";
  return svg("g", {class: `arrow ${style}`}, [
    svg("title", {}, [lines.join("\n")]),
    svg("path", {d, "stroke-width": width, "marker-end": head}),
    ...textLines(lines, label, LABEL_CHARACTERS),
  ]);
}

/** @param {Box} box @param {Point} centre @param {Point} size */
function graphBox({lines, style, colour}, centre, size) {
  const corner = {x: centre.x - size.x / 2, y: centre.y - size.y / 2};
  return svg("g", {class: `box ${style}`}, [
    svg("title", {}, [lines.join("\n")]),
    svg("rect", {
      ...corner, width: size.x, height: size.y, rx: 7,
      style: colour ? `stroke: ${colour}; stroke-width: 4` : "",
    }),
    ...textLines(lines, centre, BOX_CHARACTERS),
  ]);
}

/** @param {string} label @param {Box[]} boxes @param {Arrow[]} arrows */
export function graph(label, boxes, arrows) {
  const longest = Math.max(...boxes.flatMap(({lines}) => lines.map((line) => line.length)));
  const size = {
    x: CHARACTER_WIDTH * Math.min(longest, BOX_CHARACTERS) + 20,
    y: LINE_HEIGHT * Math.max(...boxes.map(({lines}) => lines.length)) + 14,
  };
  const hasLabels = arrows.some(({lines}) => lines);
  const gap = hasLabels ? {x: CHARACTER_WIDTH * LABEL_CHARACTERS + 50, y: 110} : {x: 70, y: 50};
  const centres = ringOf(boxes.length, {x: size.x + gap.x, y: size.y + gap.y});
  const picture = /** @type {SVGSVGElement} */ (svg("svg",
    {class: "graph", role: "img", "aria-label": label}, [
      ...arrows.map((arrow) => graphArrow(arrow, centres, size)),
      ...boxes.map((box, i) => graphBox(box, centres[i], size)),
    ]));
  // Only the browser knows how far the texts reach.
  document.body.append(picture);
  const {x, y, width, height} = picture.getBBox();
  picture.setAttribute("viewBox", `${x - 6} ${y - 6} ${width + 12} ${height + 12}`);
  picture.style.width = `clamp(${0.8 * width}px, 100%, ${width + 12}px)`;
  return scroller(label, picture);
}
