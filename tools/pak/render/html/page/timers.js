// Each component's call tree.
import {addSection, html, note} from "./dom.js";
import {counted, formatCount, formatSeconds, formatShare} from "./format.js";
import {Table} from "./table.js";

/**
 * @param {string} title
 * @param {Exclude<keyof Timer, "name">} key
 * @param {(value: number | null) => string} format
 * @returns {import("./table.js").Column<Timer>}
 */
function timerColumn(title, key, format) {
  return {title, value: (timer) => timer[key], show: (timer) => format(timer[key])};
}

/** @param {number} share */
function meter(share) {
  const bar = html("i", {style: `width: ${100 * share}%`});
  return [formatShare(share), html("span", {class: "meter"}, [bar])];
}

/** @param {Timer[]} timers each after its parent @param {number} elapsed */
function callTree(timers, elapsed) {
  /** @type {Map<Timer | null, Timer[]>} */
  const families = new Map();
  for (const timer of timers) {
    const parent = timer.parent === null ? null : timers[timer.parent];
    const siblings = families.get(parent) || [];
    siblings.push(timer);
    families.set(parent, siblings);
  }
  const childrenOf = (/** @type {Timer | null} */ timer) => families.get(timer) || [];
  return new Table([
    {title: "Timer", value: ({name, running}) => (running ? `${name} (running)` : name)},
    {title: "Share", value: ({mean}) => mean, show: ({mean}) => meter(mean / (elapsed || 1))},
    timerColumn("Calls", "calls", formatCount),
    timerColumn("Ranks", "ranks", formatCount),
    timerColumn("Min", "min", formatSeconds),
    timerColumn("Mean", "mean", formatSeconds),
    timerColumn("Max", "max", formatSeconds),
    timerColumn("Slowest rank", "slowest_rank", (rank) => (rank === null ? "–" : `${rank}`)),
    timerColumn("Exclusive", "exclusive_mean", formatSeconds),
    timerColumn("Max / mean", "imbalance", (ratio) => (ratio === null ? "–" : ratio.toFixed(2))),
  ], childrenOf(null), childrenOf).node;
}

/** @param {Summary} summary */
export function addTimers(summary) {
  const trees = summary.timers.components.filter(({timers}) => timers.length)
    .flatMap(({name, ranks, elapsed, timers}) => [
      html("h3", {}, [`${name} `, html("small", {}, [counted(ranks, "rank")])]),
      callTree(timers, elapsed),
    ]);
  if (trees.length)
    addSection("timers", "Call tree",
      [...trees, note("Times are per rank, and inclusive but for Exclusive. A heading sorts.")]);
}
