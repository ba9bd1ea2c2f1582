// What the timeline shows and what is selected in it, as the address has them.
import {changeState, numbersOf} from "./address.js";
import {clamp} from "./format.js";
import {kindShares, unpackLanes} from "./lanes.js";

export const VIEW_KEYS = ["timeline.time", "timeline.lanes", "timeline.pick"];

// A link to a rank shows so many lanes.
const LANES_AROUND = 16;

/** @param {number} time */
function inSeconds(time) {
  return Number((time / 1e9).toFixed(9));
}

/** @param {Selected | null} selected @returns {StateChanges} */
export function selectionState(selected) {
  if (!selected) return {"timeline.pick": null};
  const {lane, time, event} = selected;
  return {"timeline.pick": [lane.index, inSeconds(time), ...(event ? [event.id] : [])]};
}

export class Viewport {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    const {begin, end, last_change} = timeline;
    this.timeline = timeline;
    this.lanes = unpackLanes(timeline);
    /** @type {View} */
    this.whole = {from: begin, to: end, first: 0, last: this.lanes.length};
    this.shares = kindShares(timeline.kinds, this.lanes, this.whole);
    // A long hang would squeeze all that led to it into a sliver.
    const active = last_change - begin;
    this.opening = {...this.whole, to: active > 0 ? Math.min(end, begin + 1.3 * active) : end};
    // Late in a long run, doubles no longer tell nanoseconds apart.
    this.shortest = Math.max(100, end * 1e-12);
  }

  /** @param {View} wanted @returns {View} */
  within(wanted) {
    const {whole} = this;
    const span = Math.min(whole.to - whole.from, Math.max(this.shortest, wanted.to - wanted.from));
    const from = clamp((wanted.from + wanted.to - span) / 2, whole.from, whole.to - span);
    const lanes = clamp(Math.round(wanted.last - wanted.first), 1, whole.last);
    const first = clamp(Math.round(wanted.first), 0, whole.last - lanes);
    return {from, to: from + span, first, last: first + lanes};
  }

  get view() {
    const {opening} = this;
    const [from = opening.from, to = opening.to] =
      numbersOf("timeline.time").map((time) => clamp(Math.round(1e9 * time), -1e19, 1e19));
    const [first = opening.first, last = opening.last] = numbersOf("timeline.lanes");
    return this.within({from, to, first, last});
  }

  /** @returns {Selected | null} */
  get selected() {
    const [index, seconds, id] = numbersOf("timeline.pick");
    const lane = this.lanes[index];
    if (!lane || seconds === undefined) return null;
    const time = clamp(Math.round(1e9 * seconds), this.whole.from, this.whole.to - 1);
    return {lane, time, event: lane.events.find((event) => event.id === id) || null};
  }

  /** @param {Partial<View>} change @returns {StateChanges} */
  stateFor(change) {
    const {from, to, first, last} = this.within({...this.view, ...change});
    return {"timeline.time": [from, to].map(inSeconds), "timeline.lanes": [first, last]};
  }

  /** @param {Partial<View>} change @param {string} [gesture] */
  show(change, gesture) {
    changeState(this.stateFor(change), gesture);
  }

  /**
   * @param {number} factor over 1 zooms in
   * @param {number} [time] what stays in place; by default the selection, if that is in view
   */
  zoomed(factor, time) {
    const {view: {from, to}, selected} = this;
    const isInView = selected && selected.time >= from && selected.time <= to;
    const fixed = time !== undefined ? time : isInView ? selected.time : (from + to) / 2;
    const scale = Math.max(1 / factor, this.shortest / (to - from));
    return {from: fixed - (fixed - from) * scale, to: fixed + (to - fixed) * scale};
  }

  /** @param {number} factor over 1 shows fewer */
  zoomedLanes(factor) {
    const {view: {first, last}, selected} = this;
    const count = Math.max(1, Math.round((last - first) / factor));
    const middle = selected ? selected.lane.index + 0.5 : (first + last) / 2;
    const start = Math.round(middle - count / 2);
    return {first: start, last: start + count};
  }

  /**
   * By shares of the view.
   * @param {number} right
   * @param {number} down
   */
  panned(right, down) {
    const {from, to, first, last} = this.view;
    const time = right * (to - from);
    const lanes = Math.sign(down) * Math.ceil(Math.abs(down) * (last - first));
    return {from: from + time, to: to + time, first: first + lanes, last: last + lanes};
  }

  /**
   * Few enough to tell apart.
   * @param {Lane} lane
   */
  lanesAround({index}) {
    return {first: index - LANES_AROUND / 2, last: index + LANES_AROUND / 2};
  }

  /**
   * Selects, and moves the view only if it must.
   * @param {Selected} selected
   * @returns {StateChanges}
   */
  stateRevealing(selected) {
    const {from, to, first, last} = this.view;
    const {time, lane: {index}} = selected;
    const later = time < from || time >= to ? time - (from + to) / 2 : 0;
    const down = index - clamp(index, first, last - 1);
    return {
      ...this.stateFor(
        {from: from + later, to: to + later, first: first + down, last: last + down}),
      ...selectionState(selected),
    };
  }
}
