// Says what is at a place in the timeline: one event, or the shares of many.
import {FAMILIES} from "./colours.js";
import {formatBytes, formatMoment, formatSeconds, formatShare, formatSpan} from "./format.js";
import {cellAt, eventAt, kindShares, soleKind, spanOfCell, withOuter} from "./lanes.js";
import {rangeOfLanes} from "./timeline_frame.js";

/** @typedef {import("./timeline_frame.js").Frame} Frame */

const NAMES_TOLD = 3;
const LEAST_SHARE_TOLD = 0.0005;

/** @param {Kind} kind */
export function kindName({family, type, name}) {
  if (name === null) return type ? `other ${type}` : FAMILIES[family].title;
  return type === "MPI" || family === "region" ? name : `${type} ${name}`;
}

/** @param {Lane[]} lanes */
function lanesRow(lanes) {
  const [{rank, thread, pak, component, host}] = lanes;
  if (lanes.length > 1) {
    const isOne = lanes.every((lane) => lane.component === component);
    return ["mean of", rangeOfLanes(lanes) + (isOne ? ` (${component})` : "")];
  }
  return ["rank",
    `${rank}${thread ? `, thread ${thread}` : ""}${pak > 1 ? `, pak-${pak}` : ""} ` +
    `(${component}) on ${host}`];
}

/** @param {Span} span @param {Kind | null} kind */
function lengthOf({from, to}, kind) {
  const length = formatSeconds((to - from) / 1e9);
  return kind && kind.open ? `at least ${length}; it has not ended` : length;
}

/** @param {Lane} lane @param {LaneEvent} event @param {number} pixel @returns {Tip} */
function describeEvent(lane, event, pixel) {
  const {kind, from, to, date, peer, bytes, outer} = event;
  const rows = [
    lanesRow([lane]),
    ["start", formatMoment(from, Math.max(1, Math.min((to - from) / 100, pixel)))],
    ["duration", lengthOf(event, kind)],
  ];
  if (date) rows.push(["model date", date]);
  if (peer >= 0) rows.push(["peer", `rank ${peer}`]);
  if (bytes >= 0) rows.push(["size", formatBytes(bytes)]);
  const around = withOuter(outer).map((each) => kindName(each.kind)).reverse();
  if (outer) rows.push(["inside", around.join(" > ")]);
  return {title: kindName(kind), rows};
}

/** @param {Kind[]} kinds @param {Lane[]} lanes @param {Span} span */
function shareRows(kinds, lanes, span) {
  const shares = kindShares(kinds, lanes, span);
  return Object.entries(FAMILIES).map(([family, {title}]) => {
    /** @type {Map<string, number>} */
    const byName = new Map();
    kinds.forEach((kind, i) => {
      if (kind.family === family)
        byName.set(kindName(kind), (byName.get(kindName(kind)) || 0) + shares[i]);
    });
    const sum = [...byName.values()].reduce((a, b) => a + b, 0);
    const names = [...byName].filter(([name, share]) => name !== title && share >= LEAST_SHARE_TOLD)
      .sort((a, b) => b[1] - a[1]).slice(0, NAMES_TOLD)
      .map(([name, share]) => `${name} ${formatShare(share)}`);
    return {sum, row: [title, formatShare(sum) + (names.length ? ` (${names.join(", ")})` : "")]};
  }).filter(({sum}) => sum >= LEAST_SHARE_TOLD).sort((a, b) => b.sum - a.sum).map(({row}) => row);
}

/**
 * What the picture shows at that time: a cell if it is as wide as a pixel, or else the pixel.
 * @param {Kind[]} kinds
 * @param {Frame} frame
 * @param {Lane[]} lanes those of a row
 * @param {number} time
 * @returns {Subject}
 */
export function subjectAt(kinds, frame, lanes, time) {
  const [lane] = lanes;
  const cell = cellAt(lane, time);
  const span = spanOfCell(lane, cell);
  if (lanes.length > 1 || span.to - span.from < frame.pixel)
    return {lanes, span: frame.pixelAround(time), kind: null, event: null};
  const kind = kinds[soleKind(lane, cell)] || null;
  const event = kind && kind.type ? eventAt(lane, time) : null;
  return {lanes, span: event || span, kind, event};
}

/** @param {Lane} lane @param {LaneEvent} event @returns {Subject} */
export function subjectOf(lane, event) {
  return {lanes: [lane], span: event, kind: event.kind, event};
}

/** @param {Kind[]} kinds @param {Frame} frame @param {Subject} subject @returns {Tip} */
export function describeSubject(kinds, frame, {lanes, span, kind, event}) {
  if (event) return describeEvent(lanes[0], event, frame.pixel);
  const length = lengthOf(span, kind);
  const rows = [lanesRow(lanes), ["time", formatSpan(span)]];
  if (!kind) rows.push(...shareRows(kinds, lanes, span));
  else rows.push(["length", length]);
  const {title} = FAMILIES.dropped;
  const lacking = lanes.find((lane) => lane.why_dropped);
  if (lacking && (kind ? kind.family === "dropped" : rows.some(([key]) => key === title)))
    rows.push(["why", `${lacking.why_dropped}`]);
  return {title: kind ? kindName(kind) : `Many events: their shares of ${length}`, rows};
}
