// Zooming, panning and selecting in the timeline, by mouse, finger and keyboard.
import {html} from "./dom.js";
import {ARROWS, showTip} from "./tip.js";

/** @typedef {import("./timeline.js").TimelinePlot} TimelinePlot */
/** @typedef {{x: number, y: number}} Spot in the frame */

const LEAST_DRAG = 5;

/**
 * A level drag keeps all the lanes, and a plumb one all the time.
 * @param {import("./timeline_frame.js").Frame} frame
 * @param {Spot[]} corners
 * @returns {View | null}
 */
function draggedView(frame, [a, b]) {
  const isWide = Math.abs(a.x - b.x) >= LEAST_DRAG;
  const isTall = Math.abs(a.y - b.y) > 16;
  const times = {from: frame.timeAt(Math.min(a.x, b.x)), to: frame.timeAt(Math.max(a.x, b.x))};
  const [upper, lower] = [Math.min, Math.max].map((pick) => frame.rowAt(pick(a.y, b.y)).lanes);
  const lanes = {first: upper[0].index, last: lower[0].index + lower.length};
  return isWide || isTall ? {...frame.view, ...(isWide && times), ...(isTall && lanes)} : null;
}

/**
 * A drag zooms to its box, and a click selects.
 * @param {TimelinePlot} timeline
 */
function listenToMouse(timeline) {
  const {node, viewport} = timeline;
  const box = html("div", {class: "selection", hidden: ""});
  node.append(box);
  /** @type {Spot | null} */
  let anchor = null;
  /** @param {MouseEvent} event */
  const dragged = (event) =>
    anchor && draggedView(timeline.frame, [anchor, timeline.locate(event)]);

  node.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || event.pointerType === "touch") return;
    anchor = timeline.locate(event);
    node.setPointerCapture(event.pointerId);
  });
  node.addEventListener("pointermove", (event) => {
    const [view, {frame}] = [dragged(event), timeline];
    if (event.pointerType !== "touch")
      showTip(anchor ? null : timeline.describeAt(timeline.locate(event)), event);
    box.hidden = !view;
    if (!view) return;
    const [upper, lower] = [view.first, view.last - 1].map((index) =>
      frame.rowOf(viewport.lanes[index]) || frame.rows[0]);
    Object.assign(box.style, {
      left: `${frame.gutter + frame.x(view.from)}px`, width: `${frame.extent(view).width}px`,
      top: `${frame.axis + upper.top}px`, height: `${lower.bottom - upper.top}px`,
    });
  });
  node.addEventListener("pointerup", (event) => {
    const view = dragged(event);
    if (view) viewport.show(view);
    else if (anchor) timeline.selectAt(anchor);
  });
  node.addEventListener("lostpointercapture", () => {
    anchor = null;
    box.hidden = true;
  });
  node.addEventListener("dblclick", () => viewport.show(viewport.whole));
}

/**
 * One finger pans and two zoom, so that each stays on its time. A tap selects.
 * @param {TimelinePlot} timeline
 */
function listenToFingers(timeline) {
  const {node, viewport} = timeline;
  /** @type {Map<number, {x: number, time: number}>} */
  const fingers = new Map();
  let hasMoved = false;

  node.addEventListener("pointerdown", (event) => {
    if (event.pointerType !== "touch") return;
    const {x} = timeline.locate(event);
    hasMoved = fingers.size > 0;
    fingers.set(event.pointerId, {x, time: timeline.frame.timeAt(x)});
  });
  node.addEventListener("pointermove", (event) => {
    const [finger, {x}] = [fingers.get(event.pointerId), timeline.locate(event)];
    if (!finger || (!hasMoved && Math.abs(x - finger.x) < LEAST_DRAG)) return;
    [finger.x, hasMoved] = [x, true];
    const [a, b] = fingers.values();
    const pinched = b && Math.abs(b.x - a.x) >= LEAST_DRAG ? (b.time - a.time) / (b.x - a.x) : 0;
    const pixel = pinched > 0 ? pinched : timeline.frame.pixel;
    const from = a.time - a.x * pixel;
    viewport.show({from, to: from + timeline.frame.width * pixel}, "fingers");
  });
  node.addEventListener("pointerup", (event) => {
    if (fingers.delete(event.pointerId) && !hasMoved) timeline.selectAt(timeline.locate(event));
  });
  node.addEventListener("pointercancel", (event) => fingers.delete(event.pointerId));
}

/**
 * The plain wheel is left to scroll the page.
 * @param {TimelinePlot} timeline
 */
function listenToWheel(timeline) {
  timeline.node.addEventListener("wheel", (event) => {
    const {frame, viewport} = timeline;
    const unit = event.deltaMode ? 30 : 1;
    if (event.ctrlKey || event.metaKey) {
      const time = frame.timeAt(timeline.locate(event).x);
      viewport.show(viewport.zoomed(2 ** (-event.deltaY * unit / 200), time), "wheel");
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      const right = (event.deltaX || event.deltaY) * unit / frame.width;
      viewport.show(viewport.panned(right, 0), "wheel");
    } else {
      return;
    }
    event.preventDefault();
  }, {passive: false});
}

/** @param {TimelinePlot} timeline */
function listenToKeys(timeline) {
  const {viewport} = timeline;
  const keys = new Map([
    ["+", () => viewport.show(viewport.zoomed(2), "keys")],
    ["=", () => viewport.show(viewport.zoomed(2), "keys")],
    ["-", () => viewport.show(viewport.zoomed(0.5), "keys")],
    ["]", () => viewport.show(viewport.zoomedLanes(2), "keys")],
    ["[", () => viewport.show(viewport.zoomedLanes(0.5), "keys")],
    ["0", () => viewport.show(viewport.whole)],
    ["Enter", () => timeline.zoomToSelection()],
    ["Escape", () => timeline.select(null)],
  ]);
  timeline.node.addEventListener("keydown", (event) => {
    const [action, arrow] = [keys.get(event.key), ARROWS[event.key]];
    const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) &&
      !event.getModifierState("AltGraph");
    if (isShortcut || !(action || arrow)) return;
    event.preventDefault();
    if (action) action();
    else if (arrow && event.shiftKey) timeline.moveSelection(arrow[0], arrow[1]);
    else if (arrow) viewport.show(viewport.panned(0.2 * arrow[0], 0.2 * arrow[1]), "keys");
  });
}

/** @param {TimelinePlot} timeline */
export function listenForInput(timeline) {
  for (const listen of [listenToMouse, listenToFingers, listenToWheel, listenToKeys])
    listen(timeline);
}
