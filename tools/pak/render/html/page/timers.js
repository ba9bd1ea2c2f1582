// Each component's call tree, or all timers in one flat list, with a search.
import {changeState, stateOf, watch} from "./address.js";
import {colourOf, swatchOf} from "./colours.js";
import {addSection, choice, heading, html, legend, meter, note} from "./dom.js";
import {counted, formatCount, formatSeconds, formatShare, sentences} from "./format.js";
import {figureColumn, table} from "./table.js";

/** @typedef {Timer & {component: TimedComponent}} TimerRow */

/** @type {Column<TimerRow>} */
export const COMPONENT_COLUMN = {title: "Component", value: ({component}) => component.name};

const SEARCH = {key: "timers.find", text: (/** @type {TimerRow} */ {name}) => name};

/**
 * The summary lists the MPI functions among the timers, though their time is also within those.
 * @param {TimedComponent} component
 * @returns {{component: TimedComponent, tree: TimerRow[], flat: TimerRow[], mpi: TimerRow[]}}
 */
export function timersOf(component) {
  const [tree, flat] = [component.timers, component.flat]
    .map((timers) => timers.map((timer) => ({...timer, component})));
  const root = tree.findIndex(({name, parent}) => name === "[MPI]" && parent === null);
  const mpi = tree.filter(({parent}) => parent === root);
  const own = tree.filter(({parent}, index) => index !== root && parent !== root);
  const positions = new Map(own.map((timer, position) => [timer, position]));
  const names = new Set(own.map(({name}) => name));
  return {
    component,
    tree: own.map((timer) =>
      ({...timer, parent: timer.parent && Number(positions.get(tree[timer.parent]))})),
    flat: flat.filter(({name}) => names.has(name)),
    mpi,
  };
}

/** @param {TimerRow} row @param {string} type @returns {import("./places.js").Place} */
export function placeOfTimer({name, component, slowest_rank}, type) {
  return {type, name, component: component.name, rank: slowest_rank};
}

/**
 * Threads run side by side, so their sum is no share of the run.
 * @param {Timer} timer
 */
export function timeTaken({threads, mean, thread_mean: each}) {
  return threads !== null && threads > 1 && each !== null ? each : mean;
}

/**
 * @param {string} title
 * @param {Exclude<keyof Timer, "name">} key
 * @param {(value: number | null) => string} format
 * @returns {Column<TimerRow>}
 */
export function timerColumn(title, key, format) {
  return figureColumn(title, (timer) => timer[key], format);
}

/** @param {TimerRow[]} rows @param {Summary} summary @param {Places} places */
function timerColumns(rows, {run_time}, places) {
  const label = (/** @type {TimerRow} */ {name, running}) => (running ? `${name} (running)` : name);
  const share = (/** @type {TimerRow} */ row) => timeTaken(row) / (run_time || 1);
  /** @type {Column<TimerRow>[]} */
  const columns = [
    {
      title: "Timer", value: label,
      link: (row) => places.link(label(row), placeOfTimer(row, "REGION")),
    },
    {
      title: "Share", value: share,
      show: (row) => [formatShare(share(row)), meter([[share(row), colourOf("region", row.name)]])],
    },
    timerColumn("Exclusive", "exclusive_mean", formatSeconds),
    timerColumn("Calls", "calls", formatCount),
    timerColumn("Ranks", "ranks", formatCount),
    timerColumn("Min", "min", formatSeconds),
    timerColumn("Mean", "mean", formatSeconds),
    timerColumn("Max", "max", formatSeconds),
    timerColumn("Slowest rank", "slowest_rank", (rank) => (rank === null ? "–" : `${rank}`)),
    timerColumn("Max / mean", "imbalance", (ratio) => (ratio === null ? "–" : ratio.toFixed(2))),
    timerColumn("Shortest", "shortest", formatSeconds),
    timerColumn("Longest", "longest", formatSeconds),
  ];
  if (rows.some(({threads}) => threads !== null && threads > 1))
    columns.push(timerColumn("Threads", "threads", formatCount),
      timerColumn("Thread mean", "thread_mean", formatSeconds),
      timerColumn("Thread max", "thread_max", formatSeconds));
  return columns;
}

/** @param {TimedComponent} component */
function remarks({name, paused, overhead}) {
  return sentences([
    paused && `The timers of ${name} leave out pauses of up to ${formatSeconds(paused.max)} ` +
      `on ${counted(paused.ranks, "rank")}.`,
    overhead && `pak's own overhead in ${name} is about ${formatSeconds(overhead.mean)} a rank.`,
  ]);
}

function searchField() {
  const field = html("input", {type: "search"});
  field.addEventListener("input", () => changeState({[SEARCH.key]: field.value}, "typing"));
  watch([SEARCH.key], () => (field.value = stateOf(SEARCH.key) || ""));
  return html("label", {}, ["Find ", field]);
}

/** @param {Summary} summary @param {Timers[]} timers @param {Places} places */
export function addTimers(summary, timers, places) {
  const components = timers.filter(({tree}) => tree.length);
  if (!components.length) return;
  const trees = html("div", {class: "trees"}, components.flatMap(({component, tree: rows}, i) => {
    return [
      heading(component.name, counted(component.ranks, "rank")),
      table({
        key: `timers.${i}`, label: `Call tree of ${component.name}`, rows, search: SEARCH,
        columns: timerColumns(rows, summary, places), parentOf: ({parent}) => parent,
      }),
    ];
  }));
  const rows = components.flatMap((each) => each.flat);
  const columns = timerColumns(rows, summary, places);
  if (components.length > 1) columns.splice(1, 0, COMPONENT_COLUMN);
  const flat = html("div", {class: "flat"},
    [table({key: "timers", label: "Timers", rows, columns, sort: "-Exclusive", search: SEARCH})]);

  const view = choice("Show", "timers.view", [["tree", "call trees"], ["flat", "a flat list"]]);
  watch(["timers.view"], () => {
    trees.hidden = view.value() === "flat";
    flat.hidden = !trees.hidden;
  });
  addSection("timers", "Timers", [
    html("div", {class: "toolbar"}, [view.node, searchField()]), trees, flat,
    legend(rows.map(({name}) => swatchOf("region", name))),
    note(sentences([
      "Times are per rank, and inclusive but for Exclusive. Shares are of the run time.",
      "A heading sorts, and a name leads to its longest call on the slowest rank.",
      ...components.map(({component}) => remarks(component)),
    ])),
  ]);
}
