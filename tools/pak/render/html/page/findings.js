// The headline figures, and what `pak summary` concludes.
import {addSection, html, link, prose} from "./dom.js";
import {formatCount, formatSeconds, formatShare} from "./format.js";
import {measureFor} from "./history.js";

/**
 * Each is a label and its value.
 * @param {Summary} summary
 */
function headlineFigures({run_time, coverage, coupling_cost, mpi, components}) {
  /** @type {(share: number | null, exact: boolean) => string} */
  const marked = (share, exact) => (exact ? "" : "≈ ") + formatShare(share);
  const figures = [
    ["run time", formatSeconds(run_time)],
    coverage.measured === coverage.ranks ? ["ranks", formatCount(coverage.ranks)]
      : [`of ${formatCount(coverage.ranks)} ranks measured`, formatCount(coverage.measured)],
  ];
  if (coupling_cost)
    figures.push(["coupling cost", marked(coupling_cost.value, coupling_cost.exact)]);
  if (mpi) figures.push(["parallel efficiency", marked(mpi.parallel_efficiency, mpi.exact)]);
  if (mpi && !coupling_cost) figures.push(["load balance", marked(mpi.load_balance, mpi.exact)]);
  if (figures.length % 2) figures.push(["components", formatCount(components.length)]);
  return figures;
}

/** @param {Finding} finding @returns {import("./places.js").Place | null} */
function placeOfFinding({kind, place, component, ranks, evidence}) {
  if (ranks && evidence) {
    const {region, since} = evidence;
    return {
      component, rank: ranks[0], type: "REGION", name: region && region.split(" > ").pop(),
      from: since === null ? undefined : 1e9 * since,
    };
  }
  if (!place) return null;
  const {stretch, field, region} = place;
  return {
    ...place, type: place.type || (kind === "waiting" ? "MPI" : "REGION"), name: field || region,
    ...(stretch && {from: 1e9 * stretch.from, to: 1e9 * stretch.to}),
  };
}

/** @param {Finding} finding @param {ReportData} data @param {Places} places */
function findingItem(finding, data, places) {
  const [place, measure] = [placeOfFinding(finding), measureFor(finding, data.history)];
  const shown = place && [place, {...place, name: null}].find((each) => places.has(each));
  const links = [
    ...(shown ? [places.link("Show in the timeline", shown)] : []),
    ...(measure
      ? [link("Show in the history", "history", () => ({"history.measure": measure}))] : []),
  ];
  return html("li", {class: finding.kind},
    [html("span", {}, prose(finding.text)), ...links.flatMap((node) => [" ", node])]);
}

/** @param {ReportData} data @param {Places} places */
export function addFindings(data, places) {
  const figures = headlineFigures(data.summary).map(([label, value]) =>
    html("div", {}, [html("b", {}, [value]), html("small", {}, [label])]));
  const findings = data.summary.findings.map((finding) => findingItem(finding, data, places));
  if (!findings.length) findings.push(html("li", {}, ["Nothing stands out."]));
  addSection("findings", "Findings", [html("div", {class: "overview"}, [
    html("div", {class: "figures"}, figures), html("ul", {class: "findings"}, findings),
  ])]);
}
