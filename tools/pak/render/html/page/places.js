// Links from the rest of the page to a place in the timeline.
import {goTo} from "./address.js";
import {link} from "./dom.js";
import {selectionState} from "./timeline_view.js";

/** @typedef {import("./timeline_view.js").Viewport} Viewport */

/**
 * An event or a span of time, on a rank or a component. What it leaves out may be any.
 * @typedef {object} Place
 * @property {string | null} [component]
 * @property {number | null} [rank]
 * @property {string | null} [type]
 * @property {string | null} [name] its longest call is shown; MPI's needs no name
 * @property {number} [from] nanoseconds
 * @property {number} [to]
 * @property {number} [time] what to select; by default the middle
 */

/** @typedef {Span & {lane: Lane, event: LaneEvent | null}} Occurrence */

/** @param {Span} span */
export function withMargin({from, to}) {
  return {from: 2 * from - to, to: 2 * to - from};
}

/**
 * The time around the last start or stop of any rank, without the rows that were dropped before.
 * @param {ReportData} data
 * @param {number | null} rank
 * @returns {Place}
 */
export function lastMoments({timeline: {begin, end, last_change}, summary: {coverage}}, rank) {
  const kept = last_change - 1e9 * (coverage.only_totals ? coverage.only_totals.to : 0);
  const reach = Math.max(1e3, Math.min((last_change - begin) / 10, kept > 0 ? kept : Infinity));
  const to = Math.min(end, last_change + reach / 3);
  return {rank, from: last_change - reach, to, time: (last_change + to) / 2};
}

export class Places {
  /** @param {Viewport} viewport */
  constructor(viewport) {
    this.viewport = viewport;
    this.names = new Set(viewport.timeline.kinds.map(({type, name}) => `${type} ${name}`));
  }

  /** @param {Place} place */
  has({type, name, from = -Infinity, to = Infinity}) {
    const {lanes, whole} = this.viewport;
    return lanes.length > 0 && from < whole.to && to > whole.from &&
      (!name || this.names.has(`${type} ${name}`));
  }

  /**
   * Without events, the cell that has most of it.
   * @param {Lane[]} lanes
   * @param {Place} place
   * @returns {Occurrence | null}
   */
  longest(lanes, {type, name, from = -Infinity}) {
    const isWanted = (/** @type {Kind} */ kind) =>
      (name ? kind.type === type && kind.name === name : kind.family === "mpi");
    const wanted = this.viewport.timeline.kinds.map(isWanted);
    /** @type {Occurrence | null} */
    let best = null;
    let most = -1;
    for (const lane of lanes) {
      for (const event of lane.events)
        if (isWanted(event.kind) && event.to >= from && event.to - event.from > most)
          [best, most] = [{from: event.from, to: event.to, lane, event}, event.to - event.from];
      const {edges, firsts, kinds, shares} = lane.cells;
      for (let cell = 0; !lane.events.length && cell < edges.length - 1; cell++)
        for (let i = firsts[cell]; i < firsts[cell + 1]; i++) {
          const time = shares[i] * (edges[cell + 1] - edges[cell]);
          if (wanted[kinds[i]] && edges[cell + 1] >= from && time > most)
            [best, most] = [{from: edges[cell], to: edges[cell + 1], lane, event: null}, time];
        }
    }
    return best;
  }

  /** @param {Place} place @returns {StateChanges} */
  stateAt(place) {
    const {viewport} = this;
    const {lanes, whole, opening} = viewport;
    const ofRank = lanes.filter(({rank}) => rank === place.rank);
    const ofComponent = lanes.filter(({component}) => component === place.component);
    const found = (place.name || place.type === "MPI") && [ofRank, ofComponent, lanes]
      .reduce((/** @type {Occurrence | null} */ best, some) =>
        best || this.longest(some, place), null);
    if (found) {
      const {lane, event, from, to} = found;
      return {
        ...viewport.stateFor({...withMargin(found), ...viewport.lanesAround(lane)}),
        ...selectionState({lane, event, time: Math.max(whole.from, (from + to) / 2)}),
      };
    }
    const {from = opening.from, to = place.from === undefined ? opening.to : whole.to} = place;
    const shown = ofRank.length ? viewport.lanesAround(ofRank[0]) : whole;
    const [lane] = ofRank.length ? ofRank : ofComponent;
    const {time = (from + to) / 2} = place;
    return {
      ...viewport.stateFor({...shown, from, to}),
      ...selectionState(lane ? {lane, time, event: null} : null),
    };
  }

  /**
   * Just the text if the timeline lacks the place.
   * @param {string} text
   * @param {Place} place
   */
  link(text, place) {
    return text && this.has(place) ? link(text, "timeline", () => this.stateAt(place)) : text;
  }

  /** @param {Place} place */
  go(place) {
    if (this.has(place)) goTo("timeline", this.stateAt(place));
  }
}
