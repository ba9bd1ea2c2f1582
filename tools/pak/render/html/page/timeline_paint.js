// Draws the timeline's rows. Each column of pixels is divided among the innermost events by their
// time in it, so the picture has the true shares at every zoom.
import {FAMILIES, channels, inkOn, resolved, swatchOf} from "./colours.js";
import {shortened} from "./format.js";
import {cellAt, linksOf, sharesIn, soleKind, spanOfCell} from "./lanes.js";

/** @typedef {import("./timeline_frame.js").Frame} Frame */

/**
 * The kinds of event that look alike form a group.
 * @typedef {object} Colouring
 * @property {{label: string, colour: string, hatch: string | null}[]} looks by group
 * @property {number[]} groupOf by kind
 * @property {number} count
 */

/** @typedef {{kinds: Kind[], frame: Frame, colouring: Colouring}} Scene */

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;
const MOST_ARROWS = 64;

/** @param {Kind} kind @param {string} scheme "name", "family" or "component" */
function lookOf({family, type, name, component, open}, scheme) {
  const [label, colour] = scheme === "name" ? swatchOf(family, name)
    : scheme === "component" && type ? swatchOf("component", component)
      : [FAMILIES[family].title, FAMILIES[family].colour];
  const hatch = family === "dropped" ? "var(--hatch)" : open ? inkOn(colour) : null;
  return {label, colour, hatch};
}

/**
 * The groups are stacked in the order of the families, from the bottom.
 * @param {Kind[]} kinds
 * @param {string} scheme
 * @returns {Colouring}
 */
export function colouringOf(kinds, scheme) {
  const all = kinds.map((kind, index) => ({...lookOf(kind, scheme), index}));
  const colours = Object.values(FAMILIES).flatMap(({spare, colour}) => [...spare, colour]);
  all.sort((a, b) => colours.indexOf(a.colour) - colours.indexOf(b.colour));
  const looks = [...new Map(all.map((look) => [`${look.colour} ${look.hatch}`, look])).values()];
  const groupOf = kinds.map(() => 0);
  for (const {index, colour, hatch} of all)
    groupOf[index] = looks.findIndex((look) => look.colour === colour && look.hatch === hatch);
  return {looks, groupOf, count: looks.length};
}

/** @param {string} colour */
function pixelOf(colour) {
  return new Uint32Array(new Uint8Array([...channels(colour), 255]).buffer)[0];
}

/**
 * Colours are never blended, as a mixture would look like a third. The boundaries fall on whole
 * pixels, and each column rounds them differently, so that the rounding evens out.
 * @param {Pen} pen
 * @param {Scene} scene
 */
function paintShares(pen, {frame, colouring}) {
  const device = (/** @type {number} */ length) => Math.round(length * devicePixelRatio);
  const image = new ImageData(Math.max(1, device(frame.width)), device(frame.height));
  const [pixels, {width}, {looks, count}] = [new Uint32Array(image.data.buffer), image, colouring];
  const plain = looks.map(({colour}) => pixelOf(colour));
  const hatched = looks.map(({colour, hatch}) => pixelOf(hatch || colour));
  const period = device(9);
  for (const {lanes, body, bottom} of frame.rows) {
    const shares = sharesIn(lanes, frame.view, width, colouring);
    const [base, height] = [device(bottom) - 1, device(bottom) - device(body)];
    for (let x = 0; x < width; x++) {
      let level = -(((x + body) * GOLDEN_RATIO) % 1) * 0.998 - 0.001;
      for (let group = 0, filled = 0; group < count; group++)
        for (level += height * shares[x * count + group]; filled < Math.min(level, height);
          filled++) {
          const y = base - filled;
          pixels[y * width + x] = ((x + y) % period < devicePixelRatio ? hatched : plain)[group];
        }
    }
  }
  pen.putImageData(image, device(frame.gutter), device(frame.axis));
}

/**
 * @param {Pen} pen
 * @param {string} text
 * @param {{left: number, width: number}} room
 * @param {number} y
 */
function paintLabel(pen, text, {left, width}, y) {
  if (width < 44) return;
  const label = shortened(text, Math.floor((width - 8) / 6.2));
  pen.strokeText(label, left + 4, y, width - 8);
  pen.fillText(label, left + 4, y, width - 8);
}

/**
 * Names the cells that have room, and notches their starts, since neighbours may look alike.
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Row} row
 */
function paintNames(pen, {kinds, frame, colouring}, {lanes: [lane], body, bottom}) {
  const papers = colouring.looks.map(({colour}) => resolved(colour));
  const inks = papers.map(inkOn);
  for (let cell = cellAt(lane, frame.view.from); cell <= cellAt(lane, frame.view.to); cell++) {
    const [number, room] = [soleKind(lane, cell), frame.extent(spanOfCell(lane, cell))];
    if (number < 0 || room.width < 12 || kinds[number].family === "idle") continue;
    const {name, family} = kinds[number];
    const group = colouring.groupOf[number];
    // The stroke clears any hatching from behind the letters.
    Object.assign(pen, {fillStyle: inks[group], strokeStyle: papers[group], lineWidth: 4});
    if (room.left > 0) pen.fillRect(Math.round(room.left), body, 1, 3);
    paintLabel(pen, name === null ? FAMILIES[family].title : name, room, (body + bottom) / 2);
  }
}

/**
 * They are grey, so that colour stands only for time that is an event's own.
 * @param {Pen} pen
 * @param {Frame} frame
 * @param {Row} row
 */
function paintRims(pen, frame, row) {
  const [paper, ink] = [resolved("var(--rim)"), resolved("var(--ink)")];
  for (const {event, level} of row.rims) {
    const [room, top] = [frame.extent(event), row.top + level * frame.rim];
    pen.fillStyle = paper;
    pen.fillRect(Math.round(room.left), top, Math.round(room.width) - 1, frame.rim - 1);
    Object.assign(pen, {fillStyle: ink, strokeStyle: paper, lineWidth: 1});
    if (frame.rim > 10) paintLabel(pen, event.kind.name || "", room, top + frame.rim / 2);
  }
}

/**
 * With a halo, as it lies on any colour.
 * @param {Pen} pen
 * @param {Path2D} path
 */
function strokeClearly(pen, path) {
  for (const [colour, lineWidth] of [["var(--card)", 4], ["var(--ink)", 2]]) {
    Object.assign(pen, {strokeStyle: resolved(`${colour}`), lineWidth});
    pen.stroke(path);
  }
}

/** @param {Frame} frame @param {LinkEnd[]} ends */
function arrowBetween(frame, ends) {
  const [from, to] = (ends[0].arrives ? [ends[1], ends[0]] : ends).map(({lane, time}) => {
    const row = frame.rowOf(lane);
    const beyond = lane.index < frame.view.first ? -8 : frame.height + 8;
    return {x: frame.x(time), y: row ? (row.body + row.bottom) / 2 : beyond};
  });
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const path = new Path2D(`M ${from.x} ${from.y} L ${to.x} ${to.y}`);
  for (const turn of [-0.5, 0.5]) {
    path.moveTo(to.x, to.y);
    path.lineTo(to.x - 9 * Math.cos(angle + turn), to.y - 9 * Math.sin(angle + turn));
  }
  return path;
}

/** @param {Pen} pen @param {Frame} frame @param {Subject} subject */
function paintSelection(pen, frame, {lanes: [lane], span, event}) {
  const [row, {left, width}] = [frame.rowOf(lane), frame.extent(span)];
  const path = new Path2D();
  if (row && width >= 0) path.rect(left - 1, row.top, width + 2, row.bottom - row.top);
  for (const ends of event ? linksOf(lane, event).slice(0, MOST_ARROWS) : [])
    path.addPath(arrowBetween(frame, ends));
  strokeClearly(pen, path);
}

/** @param {Pen} pen @param {Scene} scene @param {Subject | null} selected */
export function paintRows(pen, scene, selected) {
  const {frame} = scene;
  paintShares(pen, scene);
  pen.save();
  pen.lineJoin = "round";
  pen.clip(new Path2D(`M 0 -2 h ${frame.width} v ${frame.height + 2} H 0 z`));
  for (const row of frame.rows.filter(({lanes}) => lanes.length === 1)) {
    if (row.bottom - row.body >= 13) paintNames(pen, scene, row);
    paintRims(pen, frame, row);
  }
  if (selected) paintSelection(pen, frame, selected);
  pen.restore();
}
