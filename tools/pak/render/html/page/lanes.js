// Reads the timeline's lanes: what they hold, and what lies at a given time.
import {formatBytes, formatMoment, formatSeconds, formatShare} from "./format.js";

const DIGIT_VALUES = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"]
  .forEach((digit, value) => (DIGIT_VALUES[digit.charCodeAt(0)] = value));

// A cell has two halves: the samples that lie in regions, and those in the coupler or MPI.
export const REGIONS = 0;
export const CALLS = 1;

/** @param {Lane} lane @param {number} cell @param {number} half */
export function commonestKind({cells}, cell, half) {
  const at = 6 * cell + 3 * half;
  return 64 * DIGIT_VALUES[cells.charCodeAt(at)] + DIGIT_VALUES[cells.charCodeAt(at + 1)];
}

/** @param {Lane} lane @param {number} cell @param {number} half */
export function samplesIn({cells}, cell, half) {
  return DIGIT_VALUES[cells.charCodeAt(6 * cell + 3 * half + 2)];
}

/**
 * Lanes by rank, and events so that each comes after those around it.
 * @param {Timeline} timeline
 */
export function sortLanes({lanes}) {
  lanes.sort((a, b) => a.rank - b.rank);
  for (const {events} of lanes) events.sort((a, b) => a[1] - b[1] || a[3] - b[3]);
}

/**
 * The numbers of the kinds that show, those with the most time first.
 * @param {Timeline} timeline
 */
export function kindsByTime({kinds, lanes, cell_count}) {
  const times = new Float64Array(kinds.length);
  for (const lane of lanes) {
    for (const [kind, , duration] of lane.events) times[kind] += duration + 1;
    for (let cell = 0; cell < cell_count; cell++)
      for (let half = REGIONS; half <= CALLS; half++)
        times[commonestKind(lane, cell, half)] += samplesIn(lane, cell, half);
  }
  return [...kinds.keys()].filter((kind) => times[kind]).sort((a, b) => times[b] - times[a]);
}

/** @param {Lane} lane */
export function laneName({rank, thread}) {
  return thread ? `${rank}.${thread}` : `${rank}`;
}

/** @param {Lane} lane */
function laneRow({rank, thread, component, host}) {
  return ["rank", `${rank}${thread ? `, thread ${thread}` : ""} (${component}) on ${host}`];
}

/** @param {Kind} kind */
function kindName({type, name}) {
  return type === "MPI" ? name : `${type} ${name}`;
}

/** @param {Timeline} timeline @param {Lane} lane @param {number} time @returns {Tip} */
function describeCell({begin, end, cell_count, cell_samples, kinds}, lane, time) {
  const width = (end - begin) / cell_count;
  const cell = Math.min(cell_count - 1, Math.floor((time - begin) / width));
  const rows = [laneRow(lane)];
  ["in regions", "in coupler or MPI"].forEach((label, half) => {
    const percent = Math.round(100 * samplesIn(lane, cell, half) / cell_samples);
    if (percent)
      rows.push([label,
        `≈ ${percent} %, most in ${kindName(kinds[commonestKind(lane, cell, half)])}`]);
  });
  const start = formatMoment(begin + cell * width, width / 10);
  return {title: `${formatSeconds(width / 1e9)} from ${start}`, rows};
}

/**
 * The innermost event at that time, of those no deeper than `deepest`.
 * @param {Timeline} timeline
 * @param {Lane} lane
 * @param {{time: number, pixel: number, deepest: number}} place `pixel` is its width in time
 * @returns {Tip}
 */
export function describePlace(timeline, lane, {time, pixel, deepest}) {
  if (timeline.cell_count) return describeCell(timeline, lane, time);
  const around = lane.events.filter(([, start, duration, depth]) =>
    start <= time && time <= start + Math.max(duration, pixel) && depth <= deepest);
  const event = around.pop();
  if (!event) return {title: "No recorded event", rows: [laneRow(lane)]};
  const [kind, start, duration, depth, open, date, peer, bytes] = event;
  const outer = around.filter((each) => each[3] < depth).pop();
  const lasted = formatSeconds(duration / 1e9);
  const rows = [
    laneRow(lane),
    ["start", formatMoment(start, Math.max(1, Math.min(duration / 100, pixel)))],
    ["duration", open ? `at least ${lasted}; it has not ended` : lasted],
  ];
  if (timeline.dates[date]) rows.push(["model date", timeline.dates[date]]);
  if (peer >= 0) rows.push(["peer", `rank ${peer}`]);
  if (bytes >= 0) rows.push(["size", formatBytes(bytes)]);
  if (outer && outer[2] >= duration && duration)
    rows.push(["inside",
      `${kindName(timeline.kinds[outer[0]])} (${formatShare(duration / outer[2])} of it)`]);
  return {title: kindName(timeline.kinds[kind]), rows};
}
