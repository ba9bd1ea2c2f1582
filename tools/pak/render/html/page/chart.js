// A picture of rows and columns with its axes. The labels are no part of the picture, so that they
// keep their size in a narrow window.
import {RAMP_BACKGROUND, rampChannels} from "./colours.js";
import {html} from "./dom.js";
import {clamp} from "./format.js";
import {explorable} from "./tip.js";

/**
 * @typedef {object} Grid
 * @property {string} label
 * @property {Element} picture which is stretched to fit
 * @property {number} rows
 * @property {number} columns
 * @property {string} size of the picture, as CSS
 * @property {[number, string][]} across labels, each at a share of the width
 * @property {[number, string][]} down
 * @property {(row: number, column: number) => Tip} describe
 * @property {(row: number, column: number) => void} follow
 */

/** @param {string} name @param {string} side @param {[number, string][]} labels */
function axisLabels(name, side, labels) {
  return html("div", {class: name}, labels.map(([share, text]) =>
    html("span", {style: `${side}: ${100 * share}%; --at: ${100 * share}%`}, [text])));
}

/** @param {Grid} grid */
export function gridChart(grid) {
  const {rows, columns} = grid;
  const rowOf = (/** @type {number} */ item) => Math.floor(item / columns);
  const node = explorable(grid.label, grid.picture, {
    at: (x, y) => Math.floor(y * rows) * columns + Math.floor(x * columns),
    step: (item, right, down) => (item === null ? 0
      : clamp(rowOf(item) + down, 0, rows - 1) * columns +
        clamp(item % columns + right, 0, columns - 1)),
    box: (item) => ({
      left: item % columns / columns, top: rowOf(item) / rows, width: 1 / columns, height: 1 / rows,
    }),
    describe: (item) => grid.describe(rowOf(item), item % columns),
    follow: (item) => grid.follow(rowOf(item), item % columns),
  });
  node.setAttribute("style", grid.size);
  return html("div", {class: "chart"},
    [axisLabels("down", "top", grid.down), node, axisLabels("across", "left", grid.across)]);
}

/**
 * One pixel for each cell. NaN leaves it empty.
 * @param {HTMLCanvasElement} canvas
 * @param {number} columns
 * @param {ArrayLike<number>} shares of the colour scale, row by row
 */
export function paintCells(canvas, columns, shares) {
  const image = new ImageData(columns, shares.length / columns);
  for (let i = 0; i < shares.length; i++)
    if (!Number.isNaN(shares[i])) image.data.set([...rampChannels(shares[i]), 255], 4 * i);
  Object.assign(canvas, {width: image.width, height: image.height});
  /** @type {Pen} */ (canvas.getContext("2d")).putImageData(image, 0, 0);
}

/** @param {string} least @param {string} most @param {string} empty what an empty cell means */
export function colourScale(least, most, empty) {
  return html("div", {class: "legend scale"}, [
    html("span", {}, [least, html("i", {style: `background: ${RAMP_BACKGROUND}`}), most]),
    html("span", {}, [html("i", {class: "empty"}), empty]),
  ]);
}
