// Zooming and panning the timeline, by mouse and by keyboard.
import {hideTip, html} from "./dom.js";
import {AXIS, Frame, GUTTER} from "./timeline_paint.js";

/** The view, kept within the timeline. */
export class Viewport {
  /** @param {Timeline} timeline @param {HTMLCanvasElement} canvas @param {() => void} onChange */
  constructor({begin, end, lanes, cell_count}, canvas, onChange) {
    /** @type {View} */
    this.whole = {from: begin, to: end, first: 0, last: lanes.length};
    this.view = this.whole;
    // Late in a long run, doubles no longer tell nanoseconds apart.
    this.shortest = Math.max(100, end * 1e-12, cell_count ? 8 * (end - begin) / cell_count : 0);
    this.canvas = canvas;
    this.onChange = onChange;
  }

  frame() {
    return new Frame(this.view, this.canvas);
  }

  /** @param {Partial<View>} change */
  show(change) {
    const {whole} = this;
    const wanted = {...this.view, ...change};
    const span = Math.min(whole.to - whole.from, Math.max(this.shortest, wanted.to - wanted.from));
    const centred = (wanted.from + wanted.to - span) / 2;
    const from = Math.max(whole.from, Math.min(centred, whole.to - span));
    const lanes = Math.min(whole.last, wanted.last - wanted.first);
    const first = Math.max(0, Math.min(wanted.first, whole.last - lanes));
    this.view = {from, to: from + span, first, last: first + lanes};
    hideTip();
    this.onChange();
  }

  /** @param {number} factor over 1 zooms in @param {number} time what stays in place */
  zoom(factor, time = (this.view.from + this.view.to) / 2) {
    const {from, to} = this.view;
    const scale = Math.max(1 / factor, this.shortest / (to - from));
    this.show({from: time - (time - from) * scale, to: time + (to - time) * scale});
  }

  /**
   * By shares of the view.
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    const {from, to, first, last} = this.view;
    const time = right * (to - from);
    const lanes = Math.sign(down) * Math.ceil(Math.abs(down) * (last - first));
    this.show({from: from + time, to: to + time, first: first + lanes, last: last + lanes});
  }

  reset() {
    this.show(this.whole);
  }

  /**
   * Where in the plot the pointer is.
   * @param {MouseEvent} event
   */
  locate({clientX, clientY}) {
    const {left, top} = this.canvas.getBoundingClientRect();
    return {x: clientX - left - GUTTER, y: clientY - top - AXIS};
  }
}

/**
 * A level drag keeps all the lanes, and a plumb one all the time.
 * @param {Frame} frame
 * @param {{x: number, y: number}[]} corners
 * @returns {View | null}
 */
function draggedView(frame, [a, b]) {
  const isWide = Math.abs(a.x - b.x) > 4;
  const isTall = Math.abs(a.y - b.y) > 16;
  const times = {from: frame.timeAt(Math.min(a.x, b.x)), to: frame.timeAt(Math.max(a.x, b.x))};
  const lanes = {
    first: frame.laneAt(Math.min(a.y, b.y)), last: frame.laneAt(Math.max(a.y, b.y)) + 1,
  };
  return isWide || isTall ? {...frame.view, ...(isWide && times), ...(isTall && lanes)} : null;
}

/** @param {Viewport} viewport */
function listenForDrags(viewport) {
  const {canvas} = viewport;
  const box = html("div", {class: "selection", hidden: ""});
  canvas.after(box);
  /** @type {{x: number, y: number} | null} */
  let anchor = null;
  /** @param {MouseEvent} event */
  const dragged = (event) =>
    anchor && draggedView(viewport.frame(), [anchor, viewport.locate(event)]);

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    anchor = viewport.locate(event);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const [view, frame] = [dragged(event), viewport.frame()];
    box.hidden = !view;
    if (view)
      Object.assign(box.style, {
        left: `${GUTTER + frame.x(view.from)}px`,
        top: `${AXIS + frame.y(view.first)}px`,
        width: `${(view.to - view.from) / frame.pixel}px`,
        height: `${(view.last - view.first) * frame.pitch}px`,
      });
  });
  canvas.addEventListener("pointerup", (event) => {
    const view = dragged(event);
    if (view) viewport.show(view);
  });
  canvas.addEventListener("lostpointercapture", () => {
    anchor = null;
    box.hidden = true;
  });
}

/**
 * The plain wheel is left to scroll the page.
 * @param {Viewport} viewport
 */
function listenForWheel(viewport) {
  viewport.canvas.addEventListener("wheel", (event) => {
    const frame = viewport.frame();
    const unit = event.deltaMode ? 30 : 1;
    if (event.ctrlKey || event.metaKey)
      viewport.zoom(2 ** (-event.deltaY * unit / 200), frame.timeAt(viewport.locate(event).x));
    else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
      viewport.pan((event.deltaX || event.deltaY) * unit / frame.width, 0);
    else return;
    event.preventDefault();
  }, {passive: false});
}

/** @param {Viewport} viewport */
export function listenForInput(viewport) {
  const keys = new Map([
    ["+", () => viewport.zoom(2)],
    ["=", () => viewport.zoom(2)],
    ["-", () => viewport.zoom(0.5)],
    ["0", () => viewport.reset()],
    ["ArrowLeft", () => viewport.pan(-0.2, 0)],
    ["ArrowRight", () => viewport.pan(0.2, 0)],
    ["ArrowUp", () => viewport.pan(0, -0.2)],
    ["ArrowDown", () => viewport.pan(0, 0.2)],
  ]);
  viewport.canvas.addEventListener("keydown", (event) => {
    const action = keys.get(event.key);
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  viewport.canvas.addEventListener("dblclick", () => viewport.reset());
  listenForDrags(viewport);
  listenForWheel(viewport);
}
