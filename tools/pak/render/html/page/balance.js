// Computing against waiting, by component, and the calls in which the waiting is done.
import {FAMILIES, colourOf} from "./colours.js";
import {componentPicture} from "./components.js";
import {addSection, html, legend, meter, note} from "./dom.js";
import {counted, formatCount, formatSeconds, formatShare} from "./format.js";
import {figureColumn, table} from "./table.js";

/** @typedef {{label: string, seconds: number, colour: string, spread?: Spread}} Portion */

/**
 * @typedef {object} WaitRow
 * @property {string} component
 * @property {string[]} partners
 * @property {number} seconds
 * @property {Field | null} field null for waiting in MPI
 */

/**
 * An uncoupled program waits, if at all, in MPI.
 * @param {Component} component
 * @param {boolean} isCoupled
 * @returns {Portion[]}
 */
function portionsOf({elapsed, computing, waits_for, mpi}, isCoupled) {
  if (!elapsed || !computing) return [];
  const {colour} = FAMILIES.region;
  if (mpi && !isCoupled)
    return [
      {label: "outside MPI", seconds: mpi.outside.mean, colour, spread: mpi.outside},
      {
        label: "in MPI", seconds: Math.max(0, elapsed.mean - mpi.outside.mean),
        colour: FAMILIES.mpi.colour,
      },
    ];
  return [
    {label: "computing", seconds: computing.mean, colour, spread: computing},
    ...waits_for.map(({components, seconds}) => ({
      label: components.length ? `waiting for ${components.join(" and ")}` : "waiting", seconds,
      colour: colourOf("component", components.length === 1 ? components[0] : null),
    })),
  ];
}

/** @param {Component} component @param {Summary} summary */
function componentBar(component, {components, fields, run_time}) {
  const runTime = run_time || 1;
  const isCoupled = fields.length > 0 || components.some(({waits_for}) => waits_for.length);
  const portions = portionsOf(component, isCoupled);
  const key = portions.map(({label, seconds, colour, spread}) => [
    `${label} ${component.exact ? "" : "≈ "}${formatSeconds(seconds)}, ` +
    formatShare(seconds / runTime) +
    (spread && spread.min < spread.max
      ? ` (${formatSeconds(spread.min)} to ${formatSeconds(spread.max)}, ` +
        `on rank ${spread.max_rank})` : ""),
    colour,
  ]);
  return html("div", {},
    [meter(portions.map(({seconds, colour}) => [seconds / runTime, colour])), legend(key)]);
}

/**
 * The parts of each component's waiting, and then the fields in which nobody waits.
 * @param {Summary} summary
 * @returns {WaitRow[]}
 */
function waitRows({components, fields}) {
  const rows = components.flatMap(({name, waits_for}) => waits_for.flatMap((wait) =>
    wait.parts.map(({index, seconds}) => ({
      component: name, partners: wait.components, seconds,
      field: index === null ? null : fields[index],
    }))));
  const waitedIn = new Set(rows.map(({field}) => field));
  return [...rows, ...fields.filter((field) => !waitedIn.has(field))
    .map((field) => ({component: field.component, partners: field.partners, seconds: 0, field}))];
}

/** @param {WaitRow[]} rows @param {Summary} summary @param {Places} places */
function waitTable(rows, summary, places) {
  /** @type {(title: string, value: (field: Field) => number | null) => Column<WaitRow>} */
  const fieldSeconds = (title, value) =>
    figureColumn(title, ({field}) => field && value(field), formatSeconds);
  /** @type {Column<WaitRow>[]} */
  const columns = [
    {title: "Component", value: ({component}) => component},
    {
      title: "In",
      value: ({field}) => (field ? `${field.type} ${field.name}` : "MPI"),
      link: ({component, field}) => (field
        ? places.link(`${field.type} ${field.name}`,
          {...field, rank: field.seconds && field.seconds.max_rank})
        : places.link("MPI", {component, type: "MPI"})),
    },
    {title: "Other side", value: ({partners}) => partners.join(" and ")},
    figureColumn("Waited", ({seconds}) => seconds, formatSeconds),
    figureColumn("Share", ({seconds}) => seconds / (summary.run_time || 1), formatShare),
    figureColumn("Not ended on", ({field}) => field && field.open,
      (ranks) => (ranks ? counted(ranks, "rank") : "–")),
    {
      title: "Exchanges",
      value: ({field}) => field && field.exchanges.count,
      show: ({field}) => {
        const {matched, count} = field ? field.exchanges : {matched: null, count: null};
        return (matched === count ? "" : `${formatCount(matched)} of `) + formatCount(count);
      },
    },
    fieldSeconds("Slowest rank's time", ({seconds}) => seconds && seconds.max),
    fieldSeconds("Jitter", ({exchanges}) => exchanges.jitter),
    fieldSeconds("After the last arrival", ({exchanges}) => exchanges.waiting),
  ];
  return table({key: "balance", label: "Waits", columns, rows, sort: "-Waited"});
}

/** @param {Summary} summary @param {Places} places */
export function addBalance(summary, places) {
  const bars = summary.components.flatMap((component) => {
    const {name, ranks, measured} = component;
    const size = (measured < ranks ? `${formatCount(measured)} of ` : "") + counted(ranks, "rank");
    return [
      html("div", {}, [`${name} `, html("small", {}, [size])]),
      componentBar(component, summary),
    ];
  });
  const rows = waitRows(summary);
  const waits = rows.length ? [
    waitTable(rows, summary, places),
    note("A component's Waited adds up to its waiting above, with the calls that have not ended. " +
      "The last two columns cover only the finished exchanges that all ranks have a row for: " +
      "from the first rank’s arrival to the last one’s, and from there to the end."),
  ] : [];
  addSection("balance", "Components", [
    html("div", {class: "balance"}, bars),
    note("Times are the mean rank's, and shares are of the run time."),
    ...componentPicture(summary),
    ...waits,
  ]);
}
