// The rank-by-time picture: it draws the view, and knows what lies where.
import {changeState} from "./address.js";
import {html} from "./dom.js";
import {clamp} from "./format.js";
import {cellAt, spanOfCell} from "./lanes.js";
import {withMargin} from "./places.js";
import {paintAxes} from "./timeline_axes.js";
import {describeSubject, subjectAt, subjectOf} from "./timeline_describe.js";
import {AXIS_LINE, Frame} from "./timeline_frame.js";
import {describeMark, markAt, marksFor} from "./timeline_marks.js";
import {paintRows} from "./timeline_paint.js";
import {selectionState} from "./timeline_view.js";
import {hideTip, plot} from "./tip.js";

/** @typedef {import("./timeline_input.js").Spot} Spot */

export class TimelinePlot {
  /** @param {import("./timeline_view.js").Viewport} viewport @param {MarkList[]} lists */
  constructor(viewport, lists) {
    this.viewport = viewport;
    this.lists = lists;
    this.kinds = viewport.timeline.kinds;
    this.canvas = html("canvas");
    this.node = plot("Timeline. The note below it lists the keys.", [this.canvas]);
    this.frame = new Frame(viewport, 0, lists.length > 0);
  }

  /** @param {import("./timeline_paint.js").Colouring} colouring */
  draw(colouring) {
    const {canvas, kinds} = this;
    const width = this.node.clientWidth;
    const frame = this.frame = new Frame(this.viewport, width, this.lists.length > 0);
    canvas.style.height = `${frame.axis + frame.height}px`;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round((frame.axis + frame.height) * devicePixelRatio);
    const pen = /** @type {Pen} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(frame.gutter, frame.axis);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    paintRows(pen, {kinds, frame, colouring}, this.selectedSubject());
    paintAxes(pen, frame, this.marks());
    hideTip();
  }

  marks() {
    const {selected} = this.viewport;
    return marksFor(this.lists, selected ? selected.lane : this.frame.rows[0].lanes[0]);
  }

  /** @param {MouseEvent} event @returns {Spot} */
  locate({clientX, clientY}) {
    const {left, top} = this.canvas.getBoundingClientRect();
    return {x: clientX - left - this.frame.gutter, y: clientY - top - this.frame.axis};
  }

  /** @param {Spot} spot */
  markUnder({x, y}) {
    const list = this.marks();
    return list && x >= 0 && y < 0 && y > -AXIS_LINE ? markAt(list, this.frame.timeAt(x)) : null;
  }

  /** @param {Spot} spot */
  subjectUnder({x, y}) {
    const {frame} = this;
    if (x < 0 || y < 0) return null;
    const [row, time] = [frame.rowAt(y), frame.timeAt(Math.min(x, frame.width - 0.01))];
    if (y >= row.body) return subjectAt(this.kinds, frame, row.lanes, time);
    const found = row.rims.find(({event, level}) =>
      level === Math.floor((y - row.top) / frame.rim) && event.from <= time && time < event.to);
    return found ? subjectOf(row.lanes[0], found.event) : null;
  }

  /** @param {Spot} spot */
  describeAt(spot) {
    const [list, mark, subject] = [this.marks(), this.markUnder(spot), this.subjectUnder(spot)];
    if (list && mark) return describeMark(list, mark);
    return subject && describeSubject(this.kinds, this.frame, subject);
  }

  selectedSubject() {
    const {selected} = this.viewport;
    if (!selected) return null;
    const {lane, time, event} = selected;
    const {lanes} = this.frame.rowOf(lane) || {lanes: [lane]};
    return event ? subjectOf(lane, event) : subjectAt(this.kinds, this.frame, lanes, time);
  }

  /** @param {Selected | null} selected @param {string} [gesture] */
  select(selected, gesture) {
    changeState(selected ? this.viewport.stateRevealing(selected) : selectionState(null), gesture);
  }

  /** @param {Spot} spot */
  selectAt(spot) {
    const [mark, subject] = [this.markUnder(spot), this.subjectUnder(spot)];
    const time = this.frame.timeAt(Math.min(spot.x, this.frame.width - 0.01));
    if (mark) this.viewport.show({from: mark.from, to: mark.to});
    else this.select(subject && {lane: subject.lanes[0], time, event: subject.event});
  }

  /**
   * To the next cell or row. Zoomed out, where that would not be seen, it goes a few pixels.
   * @param {number} right
   * @param {number} down
   */
  moveSelection(right, down) {
    const {frame, viewport: {selected, lanes, whole}} = this;
    const middle = frame.timeAt(frame.width / 2);
    if (!selected) return this.select({lane: frame.rows[0].lanes[0], time: middle, event: null});
    const block = (frame.rowOf(selected.lane) || {lanes: [selected.lane]}).lanes;
    const index = down > 0 ? block[0].index + block.length : down < 0 ? block[0].index - 1
      : selected.lane.index;
    const lane = lanes[clamp(index, 0, lanes.length - 1)];
    const {from, to} = spanOfCell(lane, cellAt(lane, selected.time));
    const near = selected.time + 2 * right * frame.pixel;
    const time =
      right > 0 ? Math.max(to, near) : right < 0 ? Math.min(from - 1, near) : selected.time;
    return this.select({lane, time: clamp(time, whole.from, whole.to - 1), event: null}, "keys");
  }

  zoomToSelection() {
    const [subject, {viewport}] = [this.selectedSubject(), this];
    if (!subject) return;
    const {lanes: [{index}], lanes: {length}, span, kind} = subject;
    const times = kind ? withMargin(span) : viewport.zoomed(8);
    viewport.show(length > 1 ? {first: index, last: index + length} : times);
  }
}
