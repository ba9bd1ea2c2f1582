// The headline figures, and what `pak summary` concludes.
import {addSection, html, prose} from "./dom.js";
import {formatCount, formatSeconds, formatShare} from "./format.js";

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

/** @param {Summary} summary */
export function addFindings(summary) {
  const figures = headlineFigures(summary).map(([label, value]) =>
    html("div", {}, [html("b", {}, [value]), html("small", {}, [label])]));
  const findings = summary.findings.map(({kind, text}) => html("li", {class: kind}, prose(text)));
  if (!findings.length) findings.push(html("li", {}, ["Nothing stands out."]));
  addSection("findings", "Findings", [html("div", {class: "overview"}, [
    html("div", {class: "figures"}, figures), html("ul", {class: "findings"}, findings),
  ])]);
}
