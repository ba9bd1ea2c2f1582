import {followAddress} from "./address.js";
import {addBalance} from "./balance.js";
import {assignColours} from "./colours.js";
import {addDiagnosis} from "./diagnosis.js";
import {part} from "./dom.js";
import {addFindings} from "./findings.js";
import {addFlames} from "./flames.js";
import {addHistory} from "./history.js";
import {addMpi} from "./mpi.js";
import {Places} from "./places.js";
import {addStacks} from "./stacks.js";
import {addSteps} from "./steps.js";
import {addTimeline} from "./timeline_section.js";
import {Viewport} from "./timeline_view.js";
import {addTimers, timersOf} from "./timers.js";
import {addTraffic} from "./traffic.js";

/**
 * All that may get a colour, by its share of a rank's time. The totals cover what rows do not.
 * @param {Summary} summary
 * @param {Timers[]} timers
 * @param {Viewport} viewport
 * @returns {{family: Family, name: string, weight: number}[]}
 */
function namedThings(summary, timers, {timeline: {kinds}, lanes, shares}) {
  const {components, fields, sites, run_time} = summary;
  /** @type {(family: Family, name: string, weight: number) => ReturnType<typeof namedThings>[0]} */
  const thing = (family, name, weight) => ({family, name, weight});
  return [
    ...components.map(({name, ranks}) => thing("component", name, ranks)),
    ...lanes.map(({component}) => thing("component", component, 0)),
    ...kinds.flatMap(({family, name}, i) => (name ? [thing(family, name, shares[i])] : [])),
    ...fields.map(({name, seconds}) =>
      thing("exchange", name, seconds ? seconds.mean / (run_time || 1) : 0)),
    ...timers.flatMap(({flat}) => flat)
      .map(({name, exclusive_mean}) => thing("region", name, exclusive_mean / (run_time || 1))),
    ...sites.flatMap(({costliest}) => costliest)
      .map((site) => thing("mpi", site.function, site.share || 0)),
  ];
}

/** @param {ReportData} data */
function showReport(data) {
  const {id, start_time, version} = data.run;
  const started = start_time.replace(/T(\d\d:\d\d).*Z/, " $1 UTC");
  document.title = `${id}: pak report`;
  part("#run").append([id, started, data.diagnosis.verdict].filter(Boolean).join(" · "));
  part("footer").append(`Written by pak ${version}.`);
  const viewport = new Viewport(data.timeline);
  const places = new Places(viewport);
  const timers = data.summary.timers.components.map(timersOf);
  assignColours(namedThings(data.summary, timers, viewport));
  addDiagnosis(data, places);
  addStacks(data, places);
  addFindings(data, places);
  addTimeline(data, places);
  addHistory(data, places);
  addBalance(data.summary, places);
  addSteps(data.steps, places);
  addTimers(data.summary, timers, places);
  addFlames(data, timers);
  addMpi(data.summary, timers, places);
  addTraffic(data, places);
  followAddress();
}

showReport(JSON.parse(part("#data").textContent || ""));
