// Time per step: a bar for each step, divided among the timers that took most of the time.
import {gridChart} from "./chart.js";
import {colourOf, swatchOf} from "./colours.js";
import {addSection, heading, html, legend, note, svg} from "./dom.js";
import {formatRange, formatSeconds, roundStep, shortened, ticksIn} from "./format.js";

const REST_COLOUR = "var(--rim)";

/** @param {StepChart} chart @param {StepBar} bar @returns {Tip} */
function stepTip({timers}, {first, last, date, mean, longest, exclusive}) {
  const rows = first === last ? [["length", formatSeconds(mean)]]
    : [["mean length", formatSeconds(mean)], ["longest", formatSeconds(longest)]];
  if (date) rows.push(["model date", date]);
  timers.forEach((name, i) => {
    if (exclusive[i]) rows.push([shortened(name, 32), formatSeconds(exclusive[i])]);
  });
  return {title: formatRange("Step", first, last), rows};
}

/**
 * In a picture that is as many units wide as it has bars, and one high.
 * @param {StepChart} chart
 * @param {number} index
 * @param {number} top the seconds at its upper edge
 */
function stepBar({bars, timers}, index, top) {
  const {mean, exclusive} = bars[index];
  const width = bars.length > 100 ? 1 : 0.85;
  /** @type {(low: number, high: number, fill: string) => SVGElement} */
  const block = (low, high, fill) => svg("rect", {
    x: index + (1 - width) / 2, width, y: 1 - high / top, height: Math.max(0, high - low) / top,
    style: `fill: ${fill}`,
  });
  // Threads' timers may add up to more than the step.
  const timed = exclusive.reduce((sum, seconds) => sum + seconds, 0);
  const scale = timed > mean ? mean / timed : 1;
  let level = 0;
  const blocks = exclusive.map((seconds, i) => {
    const low = level;
    level += seconds * scale;
    return block(low, level, colourOf("region", timers[i]));
  });
  return svg("g", {}, [block(level, mean, REST_COLOUR), ...blocks]);
}

/**
 * The first step includes the model's start, and may dwarf the others; it is then cut off.
 * @param {StepBar[]} bars
 */
function tallestShown(bars) {
  const later = Math.max(1e-9, ...bars.slice(1).map(({mean}) => mean));
  return bars.length > 1 && bars[0].mean > 3 * later ? 1.2 * later : Math.max(later, bars[0].mean);
}

/** @param {StepChart} chart @param {Places} places */
function stepPlot(chart, places) {
  const {bars, component, rank} = chart;
  const tick = roundStep(tallestShown(bars) / 4);
  const top = tick * Math.ceil(tallestShown(bars) / tick);
  const ticks = ticksIn({from: 0, to: top}, tick);
  const cut = bars[0].mean > top ? ` (cut off: ${formatSeconds(bars[0].mean)})` : "";
  return gridChart({
    label: `Time per step of ${component}`, rows: 1, columns: bars.length, size: "height: 140px",
    picture: svg("svg", {viewBox: `0 0 ${bars.length} 1`, preserveAspectRatio: "none"}, [
      ...ticks.map((seconds) => svg("path", {d: `M 0 ${1 - seconds / top} h ${bars.length}`})),
      ...bars.map((_, i) => stepBar(chart, i, top)),
    ]),
    across: [[0, `step ${bars[0].first}${cut}`], [1, `step ${bars[bars.length - 1].last}`]],
    down: ticks.map((seconds) => [1 - seconds / top, formatSeconds(seconds)]),
    describe: (_, column) => stepTip(chart, bars[column]),
    follow: (_, i) => places.go({component, rank, from: bars[i].from, to: bars[i].to}),
  });
}

/** @param {StepChart[]} charts @param {Places} places */
export function addSteps(charts, places) {
  if (!charts.length) return;
  addSection("steps", "Steps", [
    html("div", {class: "columns"}, charts.map((chart) => {
      const {component, rank, steps_per_bar, merged, timers} = chart;
      const count = merged ? `about ${steps_per_bar} merged` : steps_per_bar;
      return html("div", {}, [
        heading(component, `exclusive time${rank === null ? "" : ` on rank ${rank}`}` +
          (steps_per_bar > 1 ? `; a bar is the mean of ${count} steps` : "")),
        stepPlot(chart, places),
        legend([...timers.map((name) => swatchOf("region", name)), ["the rest", REST_COLOUR]]),
      ]);
    })),
    note("A bar leads to its place in the timeline."),
  ]);
}
