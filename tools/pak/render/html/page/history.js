// A heat map of ranks against time, from the histories, which cover a run whatever rows it dropped.
import {watch} from "./address.js";
import {colourScale, gridChart, paintCells} from "./chart.js";
import {colourOf, swatchOf} from "./colours.js";
import {addSection, choice, html, legend, note} from "./dom.js";
import {clamp, counted, formatBytes, formatMoment, formatRange, formatShare} from "./format.js";
import {formatSpan, roundStep, sentences, ticksIn} from "./format.js";
import {Unpacker} from "./packed.js";

/**
 * The scale starts at `low` and reaches at least `high`, so that noise does not fill it.
 * @typedef {object} Measure
 * @property {string} title
 * @property {(value: number) => string} format
 * @property {number} low
 * @property {number} high
 * @property {string} about
 */

const BY_CHECKPOINTS = "A step is a call of pak_step, or else of a timer or MPI site that repeats.";

/** @type {Record<string, Measure>} */
const MEASURES = {
  outside: {
    title: "time outside MPI", format: formatShare, low: 0, high: 1,
    about: "A rank that the others wait for is bright.",
  },
  mpi: {
    title: "time in MPI", format: formatShare, low: 0, high: 1,
    about: "The times of threads add up.",
  },
  waiting: {
    title: "waiting for components", format: formatShare, low: 0, high: 1,
    about: "The times of threads add up.",
  },
  pace: {
    title: "time per step", format: (factor) => `${factor.toFixed(2)} times`, low: 1, high: 1.5,
    about: `It is compared with the rank's first tenth. ${BY_CHECKPOINTS}`,
  },
  work: {
    title: "extra work per step", format: formatShare, low: 0, high: 0.5,
    about: "It is the rank's own work beyond that of its first tenth, as a share of a step then. " +
      BY_CHECKPOINTS,
  },
  cpu: {
    title: "CPU use", format: (cores) => `${cores.toFixed(2)} cores`, low: 0, high: 1,
    about: "Polling in MPI counts too.",
  },
  memory: {title: "resident memory", format: formatBytes, low: 0, high: 1e6, about: ""},
  growth: {
    title: "memory growth", format: formatBytes, low: 0, high: 2e7,
    about: "It is counted from the end of the rank's first tenth.",
  },
};

/**
 * The measure in which a finding shows, if the history has it.
 * @param {Finding} finding
 * @param {RankHistory} history
 */
export function measureFor({kind, evidence}, {measures}) {
  const isInMpi = evidence && evidence.waiting_site && !evidence.region && !evidence.before_site;
  const wanted = new Map([
    ["slowdown", isInMpi ? "pace" : "work"], ["memory", "growth"], ["binding", "cpu"],
    ["imbalance", "outside"], ["slow_host", "outside"],
  ]).get(kind);
  return measures.map(({key}) => key).find((key) => key === wanted);
}

/**
 * history.c describes the cells.
 * @param {RankHistory} history
 * @param {string} key
 */
function unpackMeasure({measures, rows, columns}, key) {
  const [{cells, unit}] = measures.filter((measure) => measure.key === key);
  const [mean, min, max, rank] = Array.from({length: 4}, () =>
    new Float64Array(rows.length * columns).fill(NaN));
  for (let numbers = new Unpacker(cells), i = 0; numbers.hasMore(); i++) {
    const form = numbers.next();
    if (form === 0) continue;
    const further = () => (form > 1 ? numbers.next() : 0);
    mean[i] = unit * numbers.next();
    min[i] = mean[i] - unit * further();
    max[i] = mean[i] + unit * further();
    rank[i] = rows[Math.floor(i / columns)].first + further();
  }
  return {mean, min, max, rank};
}

/** @param {RankHistory} history @param {number} height @returns {[number, string][]} */
function rankLabels({rows}, height) {
  const every = Math.ceil(Math.max(rows.length / 10, 16 * rows.length / height));
  return [...rows.keys()].filter((i) => i % every === 0)
    .map((i) => [(i + 0.5) / rows.length, `${rows[i].first}`]);
}

/** @param {RankHistory} history */
function componentStripe({rows}) {
  const stops = rows.map(({component}, i) =>
    [colourOf("component", component), ...[i, i + 1].map((at) => `${100 * at / rows.length}%`)]
      .join(" "));
  return html("div", {class: "stripe", style: `background: linear-gradient(${stops.join(", ")})`});
}

/** @param {ReportData} data @param {Places} places */
export function addHistory({history, summary}, places) {
  const {rows, columns, end, without_history} = history;
  const telling = summary.findings.map((finding) => measureFor(finding, history)).find(Boolean);
  const keys = Object.keys(MEASURES)
    .filter((key) => history.measures.some((each) => each.key === key))
    .sort((a, b) => Number(b === telling) - Number(a === telling));
  if (!keys.length) return;
  const measure =
    choice("Measure", "history.measure", keys.map((key) => [key, MEASURES[key].title]));
  const statistic = choice("Of a row's ranks, show the", "history.of",
    [["max", "highest"], ["mean", "mean"], ["min", "lowest"]]);
  const hasBlocks = rows.some(({count}) => count > 1);
  /** @type {ReturnType<typeof unpackMeasure>} */
  let cells;
  watch(["history.measure"], () => (cells = unpackMeasure(history, measure.value())));

  const spanOf = (/** @type {number} */ column) =>
    ({from: end * column / columns, to: end * (column + 1) / columns});
  /** @type {(row: number, column: number) => Tip} */
  const describe = (row, column) => {
    const [{component, first, last, count}, at] = [rows[row], row * columns + column];
    const {title, format} = MEASURES[measure.value()];
    const figures = Number.isNaN(cells.mean[at]) ? [[title, "not known"]]
      : count === 1 ? [[title, format(cells.mean[at])]]
        : [["highest", `${format(cells.max[at])}, on rank ${cells.rank[at]}`],
          ["mean", format(cells.mean[at])], ["lowest", format(cells.min[at])]];
    return {
      title: formatRange("rank", first, last) + (component ? ` (${component})` : ""),
      rows: [["time", formatSpan(spanOf(column))], ...figures],
    };
  };
  const [canvas, key] = [html("canvas"), html("div")];
  const height = rows.length * clamp(Math.floor(520 / rows.length), 2, 28);
  const tick = roundStep(end / 5);
  const chart = gridChart({
    label: "Heat map of ranks against time", rows: rows.length, columns, describe,
    picture: html("div", {}, [componentStripe(history), canvas]),
    size: `height: ${height}px`,
    across: ticksIn({from: 0, to: end}, tick).map((time) => [time / end, formatMoment(time, tick)]),
    down: rankLabels(history, height),
    follow: (row, column) => places.go({
      component: rows[row].component, rank: cells.rank[row * columns + column], ...spanOf(column),
    }),
  });

  watch(["history.measure", "history.of"], () => {
    const {format, low, high, about} = MEASURES[measure.value()];
    const values = cells[/** @type {"max" | "mean" | "min"} */ (statistic.value())];
    const top = values.reduce((most, value) => (value > most ? value : most), high);
    paintCells(canvas, columns, values.map((value) => (value - low) / (top - low)));
    key.replaceChildren(colourScale(format(low), format(top), "not known"),
      legend(rows.map(({component}) => swatchOf("component", component))),
      note(sentences([
        about, "A cell leads to its place in the timeline.",
        without_history && `${counted(without_history, "rank")} left no history.`,
      ])));
  });
  addSection("history", "History", [
    html("div", {class: "toolbar"}, [measure.node, ...(hasBlocks ? [statistic.node] : [])]),
    chart, key,
  ]);
}
