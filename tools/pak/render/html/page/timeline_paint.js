// Draws a view of the timeline on a canvas.
import {IDLE, channels, componentColour, inkOn} from "./colours.js";
import {formatMoment, roundStep, shortened} from "./format.js";
import {CALLS, REGIONS, commonestKind, laneName, samplesIn} from "./lanes.js";

export const GUTTER = 128;
export const AXIS = 22;
const MOST_INSETS = 3;

/** Where things lie in the plot, which is the canvas less its gutter and axis. */
export class Frame {
  /** @param {View} view @param {HTMLCanvasElement} canvas */
  constructor(view, canvas) {
    this.view = view;
    this.width = Math.max(1, canvas.clientWidth - GUTTER);
    this.height = canvas.clientHeight - AXIS;
    this.pixel = (view.to - view.from) / this.width;
    this.pitch = this.height / (view.last - view.first);
    this.laneHeight = this.pitch - (this.pitch >= 20 ? 3 : this.pitch >= 6 ? 1 : 0);
    // An event leaves this much of the one around it visible, above itself.
    this.inset = this.pitch >= 20 ? Math.min(4, this.pitch / 10) : 0;
  }

  /** @param {number} time */
  x(time) {
    return (time - this.view.from) / this.pixel;
  }

  /** @param {number} lane */
  y(lane) {
    return (lane - this.view.first) * this.pitch;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.view.from + Math.max(0, Math.min(x, this.width)) * this.pixel;
  }

  /** @param {number} y */
  laneAt(y) {
    const {first, last} = this.view;
    return Math.max(first, Math.min(last - 1, first + Math.floor(y / this.pitch)));
  }

  /**
   * The deepest nesting that shows at that height.
   * @param {number} y
   */
  depthAt(y) {
    const depth = Math.floor((y - this.y(this.laneAt(y))) / this.inset);
    return depth < MOST_INSETS ? depth : Infinity;
  }
}

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {{timeline: Timeline, frame: Frame, colours: string[]}} Scene */

/**
 * Stripes for an event that has not ended.
 * @param {Pen} pen
 */
function stripesFor(pen) {
  const tile = Object.assign(document.createElement("canvas"), {width: 8, height: 8});
  const tilePen = /** @type {Pen} */ (tile.getContext("2d"));
  tilePen.fillStyle = "#ffffff60";
  for (let i = 0; i < 16; i++) tilePen.fillRect((7 - (i % 8) + (i >> 3)) % 8, i % 8, 1, 1);
  return /** @type {CanvasPattern} */ (pen.createPattern(tile, "repeat"));
}

/** @param {Pen} pen @param {Scene} scene @param {number} index @param {CanvasPattern} stripes */
function paintEvents(pen, {timeline, frame, colours}, index, stripes) {
  const {events} = timeline.lanes[index];
  // On a fraction of a pixel, outer events would shine through.
  const snap = frame.pitch >= 1 ? Math.round : Number;
  const [laneTop, bottom] = [snap(frame.y(index)), snap(frame.y(index) + frame.laneHeight)];
  pen.fillStyle = IDLE;
  pen.fillRect(0, laneTop, frame.width, bottom - laneTop);
  events.forEach(([kind, start, duration, depth, open], i) => {
    if (start > frame.view.to || start + duration < frame.view.from) return;
    const left = Math.max(0, frame.x(start));
    // The canvas blends what is thinner than a pixel, so short events weigh as they should.
    const width = Math.max(open ? 2 : 0.2, Math.min(frame.width, frame.x(start + duration)) - left);
    const inset = frame.inset * Math.max(0, Math.min(depth, MOST_INSETS));
    const [top, height] = [laneTop + inset, bottom - laneTop - inset];
    pen.fillStyle = colours[kind];
    pen.fillRect(left, top, width, height);
    if (open) {
      pen.fillStyle = stripes;
      pen.fillRect(left, top, width, height);
    }
    if (width < 8) return;
    pen.fillStyle = "#ffffff90";
    pen.fillRect(left, top, 0.7, height);
    const next = events[i + 1];
    const room = Math.min(width, next ? frame.x(next[1]) - left : width);
    if (room < 44 || height < 13) return;
    pen.fillStyle = inkOn(colours[kind]);
    pen.fillText(shortened(timeline.kinds[kind].name, Math.floor((room - 8) / 6.2)), left + 4,
      top + height / 2, room - 8);
  });
}

/**
 * A tall lane stacks a cell's shares.
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {number[]} span
 */
function stackCells(pen, {timeline, frame, colours}, [first, last]) {
  const cellTime = (timeline.end - timeline.begin) / timeline.cell_count;
  for (let index = frame.view.first; index < frame.view.last; index++) {
    const lane = timeline.lanes[index];
    pen.fillStyle = IDLE;
    pen.fillRect(0, frame.y(index), frame.width, frame.laneHeight);
    for (let cell = first; cell < last; cell++) {
      const [left, right] = [cell, cell + 1].map((edge) =>
        Math.round(frame.x(timeline.begin + edge * cellTime)));
      let bottom = frame.y(index) + frame.laneHeight;
      for (const half of [REGIONS, CALLS]) {
        const height = frame.laneHeight * samplesIn(lane, cell, half) / timeline.cell_samples;
        bottom -= height;
        pen.fillStyle = colours[commonestKind(lane, cell, half)];
        pen.fillRect(left, bottom, right - left, height);
      }
    }
  }
}

/**
 * Elsewhere a cell mixes their colours.
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {number[]} span
 */
function blendCells(pen, {timeline, frame, colours}, [first, last]) {
  const {view} = frame;
  const image = new ImageData(last - first, view.last - view.first);
  const [idle, tints, pixels] = [channels(IDLE), colours.map(channels), image.data];
  let at = 0;
  for (const lane of timeline.lanes.slice(view.first, view.last))
    for (let cell = first; cell < last; cell++) {
      const region = tints[commonestKind(lane, cell, REGIONS)];
      const call = tints[commonestKind(lane, cell, CALLS)];
      const inRegions = samplesIn(lane, cell, REGIONS) / timeline.cell_samples;
      const inCalls = samplesIn(lane, cell, CALLS) / timeline.cell_samples;
      for (let c = 0; c < 3; c++)
        pixels[at++] = region[c] * inRegions + call[c] * inCalls +
          idle[c] * (1 - inRegions - inCalls);
      pixels[at++] = 255;
    }
  const sheet = Object.assign(document.createElement("canvas"),
    {width: image.width, height: image.height});
  /** @type {Pen} */ (sheet.getContext("2d")).putImageData(image, 0, 0);
  const cellTime = (timeline.end - timeline.begin) / timeline.cell_count;
  pen.imageSmoothingEnabled = frame.pitch < 1 || cellTime < frame.pixel;
  pen.imageSmoothingQuality = "medium";
  pen.drawImage(sheet, frame.x(timeline.begin + first * cellTime), 0,
    image.width * cellTime / frame.pixel, frame.height);
}

/** @param {Pen} pen @param {Scene} scene */
function paintLanes(pen, scene) {
  const {timeline: {begin, end, cell_count}, frame: {view, pitch, width}} = scene;
  if (!cell_count) {
    const stripes = stripesFor(pen);
    for (let lane = view.first; lane < view.last; lane++) paintEvents(pen, scene, lane, stripes);
    return;
  }
  const first = Math.max(0, Math.floor(cell_count * (view.from - begin) / (end - begin)));
  const last = Math.min(cell_count, Math.ceil(cell_count * (view.to - begin) / (end - begin)));
  (pitch >= 12 && last - first <= width ? stackCells : blendCells)(pen, scene, [first, last]);
}

/** @param {Pen} pen @param {Frame} frame */
function paintAxis(pen, frame) {
  const step = Math.max(1, roundStep(frame.pixel * 100));
  pen.fillStyle = "#5d6b7a";
  for (let tick = Math.ceil(frame.view.from / step); tick * step <= frame.view.to; tick++) {
    const x = Math.round(frame.x(tick * step));
    const text = formatMoment(tick * step, step);
    pen.fillRect(x, -16, 1, 14);
    if (x + 4 + pen.measureText(text).width < frame.width) pen.fillText(text, x + 4, -11);
  }
}

/**
 * Ranks where there is room, and each stretch of one component.
 * @param {Pen} pen
 * @param {Scene} scene
 */
function paintGutter(pen, {timeline: {lanes}, frame}) {
  const {first, last} = frame.view;
  const every = Math.max(1, roundStep(14 / frame.pitch));
  let stretch = first;
  for (let index = first; index < last; index++) {
    const {component} = lanes[index];
    pen.fillStyle = "#5d6b7a";
    pen.textAlign = "right";
    if (index % every === 0)
      pen.fillText(laneName(lanes[index]), -10, frame.y(index) + frame.laneHeight / 2, 36);
    if (index + 1 < last && lanes[index + 1].component === component) continue;
    const [top, bottom] = [frame.y(stretch), frame.y(index) + frame.laneHeight];
    pen.fillStyle = "#1c2733";
    pen.textAlign = "left";
    if (bottom - top >= 11) pen.fillText(shortened(component, 14), -GUTTER, (top + bottom) / 2, 80);
    pen.fillStyle = componentColour(component);
    pen.fillRect(-6, top, 3, bottom - top);
    stretch = index + 1;
  }
}

/** @param {HTMLCanvasElement} canvas @param {Scene} scene */
export function paintTimeline(canvas, scene) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.translate(GUTTER, AXIS);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  paintAxis(pen, scene.frame);
  pen.save();
  pen.beginPath();
  pen.rect(0, 0, scene.frame.width, scene.frame.height);
  pen.clip();
  paintLanes(pen, scene);
  pen.restore();
  paintGutter(pen, scene);
}
