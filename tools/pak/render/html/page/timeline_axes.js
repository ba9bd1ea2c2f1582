// Draws what stands above and beside the timeline's rows.
import {colourOf, resolved} from "./colours.js";
import {formatMoment, roundStep, shortened, ticksIn} from "./format.js";
import {laneName} from "./lanes.js";
import {AXIS_LINE} from "./timeline_frame.js";
import {markLabel} from "./timeline_marks.js";

/** @typedef {import("./timeline_frame.js").Frame} Frame */

/**
 * Leaves out the labels that lack room.
 * @param {Pen} pen
 * @param {Frame} frame
 * @param {number} line
 * @param {{time: number, text: string}[]} ticks
 */
function paintTicks(pen, frame, line, ticks) {
  const top = line * AXIS_LINE - frame.axis + 3;
  let free = 0;
  ticks.forEach(({time, text}, i) => {
    const x = Math.max(0, Math.round(frame.x(time)));
    if (x < free) return;
    const end = x + 4 + pen.measureText(text).width;
    const isSqueezed = x === 0 && i + 1 < ticks.length && time < frame.view.from &&
      frame.x(ticks[i + 1].time) < end;
    if (isSqueezed) return;
    if (time >= frame.view.from) pen.fillRect(x, top, 1, 14);
    if (end <= frame.width) pen.fillText(text, x + 4, top + 7);
    free = end + 12;
  });
}

/** @param {Pen} pen @param {Frame} frame */
function paintGutter(pen, frame) {
  const {rows, gutter, pitch} = frame;
  const every = Math.ceil(14 / pitch);
  let first = rows[0];
  rows.forEach((row, i) => {
    const {lanes: [lane], top, bottom} = row;
    pen.fillStyle = resolved("var(--faint)");
    pen.textAlign = "right";
    if (i % every === 0) pen.fillText(laneName(lane), -12, Math.max(5, (top + bottom) / 2), 38);
    if (i + 1 < rows.length && rows[i + 1].lanes[0].component === lane.component) return;
    pen.fillStyle = resolved("var(--ink)");
    pen.textAlign = "left";
    if (gutter > 100 && bottom - first.top >= 11)
      pen.fillText(shortened(lane.component, 14), -gutter, (first.top + bottom) / 2, gutter - 54);
    pen.fillStyle = colourOf("component", lane.component);
    pen.fillRect(-8, first.top, 5, bottom - first.top);
    first = rows[i + 1];
  });
}

/** @param {Pen} pen @param {Frame} frame @param {MarkList | undefined} list */
export function paintAxes(pen, frame, list) {
  const {view, gutter, axis} = frame;
  const step = Math.max(1, roundStep(frame.pixel * 100));
  pen.fillStyle = resolved("var(--faint)");
  paintTicks(pen, frame, 0,
    ticksIn(view, step).map((time) => ({time, text: formatMoment(time, step)})));
  if (list) {
    paintTicks(pen, frame, 1, list.marks.filter(({from, to}) => to > view.from && from < view.to)
      .map((mark) => ({time: mark.from, text: markLabel(mark)})));
    const y = 1.5 * AXIS_LINE - axis;
    pen.fillText(shortened(list.component, gutter / 7), -gutter, y, gutter - 6);
  }
  paintGutter(pen, frame);
}
