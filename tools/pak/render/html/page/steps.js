// Time per step: a bar for each step, divided among the timers that took most of the time.
import {regionColour} from "./colours.js";
import {addSection, html, legend, svg, withTip} from "./dom.js";
import {formatSeconds, roundStep, shortened} from "./format.js";

const STEP_PLOT = {left: 52, top: 8, width: 540, height: 130};
const REST_COLOUR = "#c9d1da";

/** @param {StepChart} chart @param {StepBar} bar @returns {Tip} */
function stepTip({timers}, {first, last, date, mean, longest, exclusive}) {
  const rows = first === last ? [["length", formatSeconds(mean)]]
    : [["mean length", formatSeconds(mean)], ["longest", formatSeconds(longest)]];
  if (date) rows.push(["model date", date]);
  timers.forEach((name, i) => {
    if (exclusive[i]) rows.push([shortened(name, 32), formatSeconds(exclusive[i])]);
  });
  return {title: first === last ? `Step ${first}` : `Steps ${first} to ${last}`, rows};
}

/** @param {StepChart} chart @param {number} index @param {(seconds: number) => number} yOf */
function stepBar(chart, index, yOf) {
  const bar = chart.bars[index];
  const pitch = STEP_PLOT.width / chart.bars.length;
  const [x, width] = [STEP_PLOT.left + index * pitch, pitch > 4 ? 0.85 * pitch : pitch];
  /** @type {(low: number, high: number, fill: string) => SVGElement} */
  const block = (low, high, fill) =>
    svg("rect", {x, width, y: yOf(high), height: Math.max(0, yOf(low) - yOf(high)), fill});
  // Threads' timers may add up to more than the step.
  const timed = bar.exclusive.reduce((sum, seconds) => sum + seconds, 0);
  const scale = timed > bar.mean ? bar.mean / timed : 1;
  let level = 0;
  const blocks = bar.exclusive.map((seconds, i) => {
    const low = level;
    level += seconds * scale;
    return block(low, level, regionColour(chart.timers[i]));
  });
  const target = svg("rect",
    {x, width: pitch, y: STEP_PLOT.top, height: STEP_PLOT.height, fill: "transparent"});
  return withTip(svg("g", {}, [target, block(level, bar.mean, REST_COLOUR), ...blocks]),
    () => stepTip(chart, bar));
}

/**
 * The first step includes the model's start, and may dwarf the others; it is then cut off.
 * @param {StepBar[]} bars
 */
function tallestShown(bars) {
  const later = Math.max(1e-9, ...bars.slice(1).map(({mean}) => mean));
  return bars.length > 1 && bars[0].mean > 3 * later ? 1.2 * later : Math.max(later, bars[0].mean);
}

/** @param {StepChart} chart */
function stepPlot(chart) {
  const {left, top, width, height} = STEP_PLOT;
  const {bars} = chart;
  const highest = tallestShown(bars);
  const tick = roundStep(highest / 4);
  const ticks = Math.ceil(highest / tick);
  const yOf = (/** @type {number} */ seconds) =>
    top + height * Math.max(0, 1 - seconds / (ticks * tick));
  const grid = Array.from({length: ticks + 1}, (_, i) => i * tick).flatMap((seconds) => [
    svg("line", {x1: left, x2: left + width, y1: yOf(seconds), y2: yOf(seconds)}),
    svg("text", {x: left - 6, y: yOf(seconds) + 3, "text-anchor": "end"}, [formatSeconds(seconds)]),
  ]);
  const y = top + height + 14;
  const cut = bars[0].mean > ticks * tick ? ` (cut off: ${formatSeconds(bars[0].mean)})` : "";
  return svg("svg", {class: "chart", viewBox: `0 0 ${left + width} ${y + 4}`}, [
    ...grid,
    ...bars.map((_, i) => stepBar(chart, i, yOf)),
    svg("text", {x: left, y}, [`step ${bars[0].first}${cut}`]),
    svg("text", {x: left + width, y, "text-anchor": "end"}, [`step ${bars[bars.length - 1].last}`]),
  ]);
}

/** @param {StepChart[]} charts */
export function addSteps(charts) {
  if (!charts.length) return;
  addSection("steps", "Time per step", [html("div", {class: "columns"}, charts.map((chart) => {
    const {component, rank, steps_per_bar, merged, timers} = chart;
    const count = merged ? `about ${steps_per_bar} merged` : steps_per_bar;
    const about = `exclusive time${rank === null ? "" : ` on rank ${rank}`}` +
      (steps_per_bar > 1 ? `; a bar is the mean of ${count} steps` : "");
    return html("div", {}, [
      html("h3", {}, [`${component} `, html("small", {}, [about])]),
      stepPlot(chart),
      legend([...timers.map((name) => [name, regionColour(name)]), ["the rest", REST_COLOUR]]),
    ]);
  }))]);
}
