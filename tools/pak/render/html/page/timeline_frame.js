// Where things lie on the timeline's canvas, in CSS pixels:
//
//              |  seconds          |
//              |  steps and dates  |  axis
//     ---------+-------------------+---------  y = 0
//      gutter  |  rims             |  a row: the enclosing events, over the shares of the innermost
//              |  body             |
//              x = 0
import {clamp, formatRange} from "./format.js";
import {countBefore, laneName} from "./lanes.js";

export const AXIS_LINE = 20;
const MOST_RIMS = 3;

// Lanes that would be thinner than this share a row.
const LEAST_PITCH = 8;

/** @param {Lane[]} lanes @param {number} size @param {boolean} keepsComponents */
function blocksOf(lanes, size, keepsComponents) {
  /** @type {Lane[][]} */
  const blocks = [];
  for (const lane of lanes) {
    const block = blocks[blocks.length - 1];
    if (block && block.length < size && (!keepsComponents || block[0].component === lane.component))
      block.push(lane);
    else blocks.push([lane]);
  }
  return blocks;
}

/** @param {Lane[]} lanes @param {number} most */
function fittingBlocks(lanes, most) {
  const components = blocksOf(lanes, Infinity, true).length;
  const isKept = components <= most / 2;
  const room = most - (isKept ? components : 0);
  const size = lanes.length <= most ? 1 : Math.ceil(lanes.length / room);
  return blocksOf(lanes, size, isKept);
}

/** @param {Lane[]} lanes */
export function rangeOfLanes(lanes) {
  return formatRange("rank", laneName(lanes[0]), laneName(lanes[lanes.length - 1]));
}

export class Frame {
  /**
   * @param {import("./timeline_view.js").Viewport} viewport
   * @param {number} width of the canvas
   * @param {boolean} hasMarks
   */
  constructor({view, lanes}, width, hasMarks) {
    this.view = view;
    this.gutter = width < 600 ? 52 : 136;
    this.axis = AXIS_LINE * (hasMarks ? 2 : 1) + 2;
    this.width = Math.max(1, width - this.gutter);
    this.height = Math.min(560, 76 * lanes.length);
    this.pixel = (view.to - view.from) / this.width;

    const blocks = fittingBlocks(lanes.slice(view.first, view.last), this.height / LEAST_PITCH);
    this.pitch = this.height / blocks.length;
    this.rim = this.pitch >= 64 ? 12 : this.pitch >= 24 ? 3 : 0;
    const rims = blocks.map(([lane]) => (this.rim ? this.rimsOf(lane) : []));
    const levels = rims.flat().reduce((most, {level}) => Math.max(most, level + 1), 0);
    const gap = this.pitch >= 24 ? 4 : this.pitch >= 12 ? 2 : 1;
    /** @type {Row[]} */
    this.rows = blocks.map((block, i) => {
      const top = Math.round(i * this.pitch);
      const bottom = Math.round((i + 1) * this.pitch) - gap;
      return {lanes: block, rims: rims[i], top, body: top + levels * this.rim, bottom};
    });
  }

  /** @param {number} time */
  x(time) {
    return (time - this.view.from) / this.pixel;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.view.from + clamp(x, 0, this.width) * this.pixel;
  }

  /**
   * The span's part of the view.
   * @param {Span} span
   */
  extent({from, to}) {
    const left = Math.max(0, this.x(from));
    return {left, width: Math.min(this.width, this.x(to)) - left};
  }

  /** @param {number} time @returns {Span} */
  pixelAround(time) {
    const x = Math.min(this.width - 1, Math.floor(this.x(time)));
    return {from: this.view.from + x * this.pixel, to: this.view.from + (x + 1) * this.pixel};
  }

  /** @param {number} y */
  rowAt(y) {
    return this.rows[clamp(Math.floor(y / this.pitch), 0, this.rows.length - 1)];
  }

  /**
   * Null if it is out of view.
   * @param {Lane} lane
   */
  rowOf({index}) {
    const {rows, view} = this;
    if (index < view.first || index >= view.last) return null;
    return rows[countBefore(rows.length, (i) => rows[i].lanes[0].index <= index) - 1];
  }

  /**
   * The enclosing events that a row shows, with their levels. Of those that fill the view only the
   * innermost is kept, so that zooming in brings deeper ones to light.
   * @param {Lane} lane
   */
  rimsOf({events}) {
    const {from, to} = this.view;
    const enclosing = events.filter((event) => event.encloses && this.extent(event).width >= 3);
    const skipped = enclosing.reduce((most, event) =>
      (event.from <= from && event.to >= to ? Math.max(most, event.level) : most), 0);
    return enclosing.map((event) => ({event, level: event.level - skipped}))
      .filter(({level}) => level >= 0 && level < MOST_RIMS);
  }
}
