// The matrix of point-to-point bytes, and its heaviest entries.
import {colourScale, gridChart, paintCells} from "./chart.js";
import {addSection, heading, html, note} from "./dom.js";
import {formatBytes, formatCount, roundStep, sentences, ticksIn} from "./format.js";
import {figureColumn, table} from "./table.js";

const HEAVIEST_FLOWS = 12;

/** @typedef {{from: number, to: number, bytes: number, messages: number}} Flow by blocks */

/** @param {Traffic} traffic @param {number} index */
function blockName({block, ranks}, index) {
  const [first, last] = [index * block, Math.min(ranks, (index + 1) * block) - 1];
  return first === last ? `${first}` : `${first}-${last}`;
}

/** @param {Traffic} traffic @param {number} heaviest @param {Places} places */
function trafficMatrix(traffic, heaviest, places) {
  const {ranks, block, bytes, messages} = traffic;
  const side = Math.sqrt(bytes.length);
  const canvas = html("canvas");
  // The root keeps light flows visible beside heavy ones.
  paintCells(canvas, side,
    bytes.map((size, i) => (messages[i] ? Math.sqrt(size / (heaviest || 1)) : NaN)));
  /** @type {[number, string][]} */
  const labels = ticksIn({from: 0, to: ranks - 1}, Math.max(1, roundStep(ranks / 6)))
    .map((rank) => [(rank + 0.5) / block / side, `${rank}`]);
  return gridChart({
    label: "Bytes by sender and receiver", picture: canvas, rows: side, columns: side,
    size: "aspect-ratio: 1", across: labels, down: labels,
    describe: (from, to) => ({
      title: `${blockName(traffic, from)} → ${blockName(traffic, to)}`,
      rows: [["bytes", formatBytes(bytes[from * side + to])],
        ["messages", formatCount(messages[from * side + to])]],
    }),
    follow: (from) => places.go({rank: from * block}),
  });
}

/** @param {Traffic} traffic @param {Flow[]} rows @param {Places} places */
function flowTable(traffic, rows, places) {
  /** @type {(title: string, end: "from" | "to") => Column<Flow>} */
  const endColumn = (title, end) => ({
    title, value: (flow) => flow[end],
    show: (flow) => [places.link(blockName(traffic, flow[end]), {rank: flow[end] * traffic.block})],
  });
  /** @type {Column<Flow>[]} */
  const columns = [
    endColumn("Sender", "from"), endColumn("Receiver", "to"),
    {title: "Bytes", value: ({bytes}) => bytes, show: ({bytes}) => formatBytes(bytes)},
    figureColumn("Messages", ({messages}) => messages, formatCount),
  ];
  return table({key: "traffic", label: "The heaviest traffic", columns, rows});
}

/** @param {ReportData} data @param {Places} places */
export function addTraffic({traffic, summary}, places) {
  const side = Math.sqrt(traffic.bytes.length);
  const flows = traffic.bytes
    .map((bytes, i) =>
      ({from: Math.floor(i / side), to: i % side, bytes, messages: traffic.messages[i]}))
    .filter(({messages}) => messages)
    .sort((a, b) => b.bytes - a.bytes);
  if (!flows.length) return;
  addSection("traffic", "Traffic", [
    html("div", {class: "columns"}, [
      html("div", {class: "matrix"}, [
        heading("Bytes", "senders down, receivers across"),
        trafficMatrix(traffic, flows[0].bytes, places),
        colourScale("0", formatBytes(flows[0].bytes), "no message"),
      ]),
      html("div", {},
        [heading("Heaviest", ""), flowTable(traffic, flows.slice(0, HEAVIEST_FLOWS), places)]),
    ]),
    note(sentences([
      "Point-to-point messages between world ranks; collectives are not included. The colour " +
        "follows the square root.",
      traffic.block > 1 && `A cell adds up ${traffic.block} senders and as many receivers.`,
      summary.traffic && !summary.traffic.exact && "The files do not show all messages.",
    ])),
  ]);
}
