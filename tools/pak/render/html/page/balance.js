// Computing against waiting, by component, and the exchanges in which the waiting is done.
import {COOL, WARM} from "./colours.js";
import {addSection, html, legend, note, withTip} from "./dom.js";
import {counted, formatCount, formatSeconds, formatShare} from "./format.js";
import {Table} from "./table.js";

const WAIT_COLOURS = [WARM[0], WARM[2], WARM[5], WARM[7]];

/** @typedef {{label: string, seconds: number, spread?: Spread}} Portion */

/**
 * An uncoupled program waits, if at all, in MPI.
 * @param {Component} component
 * @returns {Portion[]}
 */
function portionsOf({elapsed, computing, waits_for, mpi}) {
  if (!elapsed || !computing) return [];
  if (mpi && !waits_for.length)
    return [
      {label: "outside MPI", seconds: mpi.outside.mean, spread: mpi.outside},
      {label: "in MPI", seconds: Math.max(0, elapsed.mean - mpi.outside.mean)},
    ];
  return [
    {label: "computing", seconds: computing.mean, spread: computing},
    ...waits_for.map(({components, seconds}) =>
      ({label: components.length ? `waiting for ${components.join(", ")}` : "waiting", seconds})),
  ];
}

/** @param {Component} component @param {number} longest the time of a full bar */
function componentBar(component, longest) {
  const portions = portionsOf(component);
  const total = portions.reduce((sum, {seconds}) => sum + seconds, 0);
  /** @type {string[][]} */
  const key = [];
  const stack = html("div", {class: "stack"}, portions.map(({label, seconds, spread}, i) => {
    const colour = i ? WAIT_COLOURS[(i - 1) % WAIT_COLOURS.length] : COOL[0];
    const title = `${label} ${component.exact ? "" : "≈ "}${formatShare(seconds / (total || 1))}`;
    const rows = [["mean rank", formatSeconds(seconds)]];
    if (spread)
      rows.push(["least", formatSeconds(spread.min)],
        ["most", `${formatSeconds(spread.max)}, on rank ${spread.max_rank}`]);
    const style = `width: ${100 * seconds / longest}%; background: ${colour}`;
    key.push([title, colour]);
    return withTip(html("div", {style}), () => ({title, rows}));
  }));
  return html("div", {}, [stack, legend(key)]);
}

/** @param {string} title @param {(field: Field) => number | null} value */
function fieldSeconds(title, value) {
  return {title, value, show: (/** @type {Field} */ field) => formatSeconds(value(field))};
}

/** @param {Field[]} fields */
function fieldTable(fields) {
  return new Table([
    {title: "Component", value: (field) => field.component},
    {title: "Call", value: (field) => field.type},
    {title: "Field", value: (field) => field.name},
    {title: "Other side", value: (field) => field.partners.join(", ")},
    {
      title: "Exchanges",
      value: ({exchanges}) => exchanges.count,
      show: ({exchanges: {matched, count}}) =>
        (matched < count ? `${formatCount(matched)} of ` : "") + formatCount(count),
    },
    fieldSeconds("Mean time", ({seconds}) => seconds && seconds.mean),
    fieldSeconds("Max time", ({seconds}) => seconds && seconds.max),
    fieldSeconds("Waiting", ({exchanges}) => exchanges.waiting),
    fieldSeconds("Jitter", ({exchanges}) => exchanges.jitter),
  ], fields).node;
}

/** @param {Summary} summary */
export function addBalance({components, fields, run_time}) {
  const bars = components.flatMap((component) => {
    const {name, ranks, measured} = component;
    const size = (measured < ranks ? `${formatCount(measured)} of ` : "") + counted(ranks, "rank");
    return [
      html("div", {class: "name", title: name}, [`${name} `, html("small", {}, [size])]),
      componentBar(component, run_time || 1),
    ];
  });
  const table = fields.length ? [
    fieldTable(fields),
    note("Jitter runs from the first rank’s arrival at an exchange to the last one’s, and " +
      "waiting from there to its end. Both cover the exchanges that all ranks have a row for."),
  ] : [];
  addSection("balance", "Computing and waiting", [html("div", {class: "balance"}, bars), ...table]);
}
