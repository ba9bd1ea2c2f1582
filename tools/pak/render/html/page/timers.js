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

/**
 * Threads run side by side, so their sum is no share of the run.
 * @param {Timer} timer
 */
function timeTaken({threads, mean, thread_mean: each}) {
  return threads !== null && threads > 1 && each !== null ? each : mean;
}

/** @param {Timer[]} timers */
function threadColumns(timers) {
  return timers.some(({threads}) => threads !== null && threads > 1) ? [
    timerColumn("Threads", "threads", formatCount),
    timerColumn("Thread mean", "thread_mean", formatSeconds),
    timerColumn("Thread max", "thread_max", formatSeconds),
  ] : [];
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
    {title: "Share", value: timeTaken, show: (timer) => meter(timeTaken(timer) / (elapsed || 1))},
    timerColumn("Calls", "calls", formatCount),
    timerColumn("Ranks", "ranks", formatCount),
    timerColumn("Min", "min", formatSeconds),
    timerColumn("Mean", "mean", formatSeconds),
    timerColumn("Max", "max", formatSeconds),
    timerColumn("Slowest rank", "slowest_rank", (rank) => (rank === null ? "–" : `${rank}`)),
    timerColumn("Exclusive", "exclusive_mean", formatSeconds),
    timerColumn("Max / mean", "imbalance", (ratio) => (ratio === null ? "–" : ratio.toFixed(2))),
    timerColumn("Shortest", "shortest", formatSeconds),
    timerColumn("Longest", "longest", formatSeconds),
    ...threadColumns(timers),
  ], childrenOf(null), childrenOf).node;
}

/** @param {TimedComponent} component */
function remarks({paused, overhead}) {
  const texts = [];
  if (paused)
    texts.push(`The timers leave out pauses of up to ${formatSeconds(paused.max)}`
      + ` on ${counted(paused.ranks, "rank")}.`);
  if (overhead) texts.push(`pak's own overhead is about ${formatSeconds(overhead.mean)} a rank.`);
  return texts.length ? [note(texts.join(" "))] : [];
}

/** @param {Summary} summary */
export function addTimers(summary) {
  const trees = summary.timers.components.filter(({timers}) => timers.length)
    .flatMap((component) => [
      html("h3", {}, [`${component.name} `, html("small", {}, [counted(component.ranks, "rank")])]),
      callTree(component.timers, component.elapsed),
      ...remarks(component),
    ]);
  if (trees.length)
    addSection("timers", "Call tree",
      [...trees, note("Times are per rank, and inclusive but for Exclusive. A heading sorts.")]);
}
