// Where the time in MPI goes: by call site, and by the region that it is spent in.
import {FAMILIES, colourOf, swatchOf} from "./colours.js";
import {addSection, heading, legend, meter, note} from "./dom.js";
import {formatBytes, formatCount, formatSeconds, formatShare, sentences} from "./format.js";
import {figureColumn, table} from "./table.js";
import {COMPONENT_COLUMN, placeOfTimer, timerColumn} from "./timers.js";

/** @typedef {Site & {component: string}} SiteRow */
/** @typedef {import("./timers.js").TimerRow} TimerRow */

/** @param {Summary} summary @param {Places} places */
function siteParts({sites, components}, places) {
  const rows = sites.flatMap(({component, costliest}) =>
    costliest.map((site) => ({...site, component})));
  if (!rows.length) return [];
  /** @type {Column<SiteRow>[]} */
  const columns = [
    {
      title: "Function", value: (site) => site.function,
      link: (site) => places.link(site.function,
        {type: "MPI", name: site.function, component: site.component, rank: site.seconds.max_rank}),
    },
    {title: "Called in", value: ({place, open}) => (open ? `${place}, open on ${open}` : place)},
    {
      title: "Share", value: ({share}) => share,
      show: (site) =>
        [formatShare(site.share), meter([[site.share || 0, colourOf("mpi", site.function)]])],
    },
    figureColumn("Min", ({seconds}) => seconds.min, formatSeconds),
    figureColumn("Mean", ({seconds}) => seconds.mean, formatSeconds),
    figureColumn("Max", ({seconds}) => seconds.max, formatSeconds),
    figureColumn("Slowest rank", ({seconds}) => seconds.max_rank, String),
    figureColumn("Ranks", ({ranks}) => ranks, formatCount),
    figureColumn("Calls", ({calls}) => calls, formatCount),
    figureColumn("Bytes", ({bytes}) => bytes, (bytes) => formatBytes(bytes || 0)),
  ];
  if (components.length > 1)
    columns.splice(2, 0, {title: "Component", value: ({component}) => component});
  const age = Math.max(...sites.map((each) => each.age));
  return [
    heading("By site", "seconds per rank"),
    table({key: "mpi.sites", label: "MPI by site", columns, rows, sort: "-Share"}),
    legend(rows.map((site) => swatchOf("mpi", site.function))),
    note(sentences([
      "A share is of the elapsed time of the component's ranks. A function leads to its longest " +
        "call, from any site, on the slowest rank.",
      sites.some(({exact}) => !exact) && "The files do not show all calls.",
      age && `These figures are up to ${formatSeconds(age)} older than the other totals.`,
      ...new Set(rows.map(({why_no_line: why}) => why && `Sites lack their lines: ${why}.`)),
    ])),
  ];
}

/**
 * For files that are too old to have sites.
 * @param {Timers[]} timers
 * @param {Places} places
 */
function functionParts(timers, places) {
  const rows = timers.flatMap(({mpi}) => mpi);
  /** @type {Column<TimerRow>[]} */
  const columns = [
    {
      title: "Function", value: ({name}) => name,
      link: (row) => places.link(row.name, placeOfTimer(row, "MPI")),
    },
    COMPONENT_COLUMN,
    timerColumn("Min", "min", formatSeconds),
    timerColumn("Mean", "mean", formatSeconds),
    timerColumn("Max", "max", formatSeconds),
    timerColumn("Calls", "calls", formatCount),
  ];
  return rows.length ? [
    heading("By function", "seconds per rank"),
    table({key: "mpi.functions", label: "MPI by function", columns, rows, sort: "-Mean"}),
    note("Only calls that have ended count. MPI_Init and MPI_Finalize lie outside the run time."),
  ] : [];
}

/** @param {Summary} summary @param {Timers[]} timers @param {Places} places */
function regionParts({run_time}, timers, places) {
  const rows = timers.flatMap(({flat}) => flat).filter(({mpi_mean}) => mpi_mean !== null);
  if (!rows.some(({mpi_mean}) => mpi_mean)) return [];
  const [inMpi, outside] = [FAMILIES.mpi.colour, FAMILIES.region.colour];
  const longest = rows.reduce((most, {mean}) => Math.max(most, mean), run_time || 0);
  /** @type {Column<TimerRow>[]} */
  const columns = [
    {
      title: "Region", value: ({name}) => name,
      link: (row) => places.link(row.name, placeOfTimer(row, "REGION")),
    },
    {
      title: "Mean", value: ({mean}) => mean,
      show: ({mean, mpi_mean, work_mean}) => [formatSeconds(mean),
        meter([[Number(mpi_mean) / longest, inMpi], [Number(work_mean) / longest, outside]])],
    },
    timerColumn("In MPI", "mpi_mean", formatSeconds),
    timerColumn("Work", "work_mean", formatSeconds),
    figureColumn("Part in MPI", ({mean, mpi_mean}) => Number(mpi_mean) / (mean || 1), formatShare),
  ];
  if (timers.length > 1) columns.splice(1, 0, COMPONENT_COLUMN);
  return [
    heading("By region", "seconds per rank, with the regions within"),
    table({key: "mpi.regions", label: "MPI by region", columns, rows, sort: "-In MPI"}),
    legend([["in MPI", inMpi], ["work", outside]]),
  ];
}

/** @param {Summary} summary @param {Timers[]} timers @param {Places} places */
export function addMpi(summary, timers, places) {
  const byCall = summary.sites.length ? siteParts(summary, places) : functionParts(timers, places);
  const parts = [...byCall, ...regionParts(summary, timers, places)];
  if (parts.length) addSection("mpi", "MPI", parts);
}
