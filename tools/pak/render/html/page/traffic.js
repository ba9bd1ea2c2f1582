// The matrix of point-to-point bytes, and its heaviest entries.
import {addSection, html, legend, note, svg, withTip} from "./dom.js";
import {formatBytes, formatCount, roundStep} from "./format.js";
import {Table} from "./table.js";

const MATRIX = {margin: 46, size: 340};
const HEAVIEST_FLOWS = 12;

/** @typedef {{from: number, to: number, bytes: number, messages: number}} Flow by blocks */

/** @param {Traffic} traffic @param {number} index */
function blockName({block, ranks}, index) {
  const [first, last] = [index * block, Math.min(ranks, (index + 1) * block) - 1];
  return first === last ? `${first}` : `${first}-${last}`;
}

/**
 * The root keeps light flows visible beside heavy ones.
 * @param {number} share of the heaviest
 */
function flowColour(share) {
  return `hsl(210, 58%, ${86 - 60 * Math.sqrt(share)}%)`;
}

/** @param {Traffic} traffic @param {number} pitch */
function matrixLabels({ranks, block}, pitch) {
  const {margin, size} = MATRIX;
  const middle = margin + size / 2;
  const labels = [
    svg("text", {x: middle, y: 18}, ["receiver"]),
    svg("text", {transform: `translate(9 ${middle}) rotate(-90)`}, ["sender"]),
  ];
  const step = Math.max(1, roundStep(ranks / 10));
  for (let rank = 0; rank < ranks; rank += step) {
    const at = margin + (rank + 0.5) / block * pitch;
    labels.push(svg("text", {x: at, y: margin - 6}, [`${rank}`]),
      svg("text", {x: margin - 5, y: at + 3, "text-anchor": "end"}, [`${rank}`]));
  }
  return labels;
}

/** @param {Traffic} traffic @param {Flow[]} flows the heaviest first */
function trafficMatrix(traffic, flows) {
  const {margin, size} = MATRIX;
  const pitch = size / Math.sqrt(traffic.bytes.length);
  const side = pitch > 8 ? pitch - 1 : pitch;
  const cells = flows.map(({from, to, bytes, messages}) => withTip(svg("rect", {
    class: "flow", x: margin + to * pitch, y: margin + from * pitch, width: side, height: side,
    fill: flowColour(bytes / (flows[0].bytes || 1)),
  }), () => ({
    title: `${blockName(traffic, from)} → ${blockName(traffic, to)}`,
    rows: [["bytes", formatBytes(bytes)], ["messages", formatCount(messages)]],
  })));
  return svg("svg", {
    class: "chart", viewBox: `0 0 ${margin + size + 10} ${margin + size}`,
    style: "max-width: 420px", "text-anchor": "middle",
  }, [
    svg("rect", {x: margin, y: margin, width: size, height: size, fill: "#f3f5f8"}),
    ...matrixLabels(traffic, pitch),
    ...cells,
  ]);
}

/** @param {Traffic} traffic @param {Flow[]} flows */
function flowTable(traffic, flows) {
  return new Table([
    {title: "Sender", value: ({from}) => from, show: ({from}) => blockName(traffic, from)},
    {title: "Receiver", value: ({to}) => to, show: ({to}) => blockName(traffic, to)},
    {title: "Bytes", value: ({bytes}) => bytes, show: ({bytes}) => formatBytes(bytes)},
    {title: "Messages", value: (flow) => flow.messages, show: (flow) => formatCount(flow.messages)},
  ], flows).node;
}

/** @param {ReportData} data */
export function addTraffic({traffic, summary}) {
  const side = Math.sqrt(traffic.bytes.length);
  const flows = traffic.bytes
    .map((bytes, i) =>
      ({from: Math.floor(i / side), to: i % side, bytes, messages: traffic.messages[i]}))
    .filter(({messages}) => messages)
    .sort((a, b) => b.bytes - a.bytes);
  if (!flows.length) return;
  const scale = [0.01, 0.1, 0.5, 1].map((share) =>
    [formatBytes(Math.round(share * flows[0].bytes)), flowColour(share)]);
  const caveats = [
    "Point-to-point messages between world ranks; collectives are not included.",
    traffic.block > 1 && `A cell adds up ${traffic.block} senders and as many receivers.`,
    summary.traffic && !summary.traffic.exact && "The files do not show all messages.",
  ];
  addSection("traffic", "Traffic", [
    html("div", {class: "columns"}, [
      html("div", {}, [trafficMatrix(traffic, flows), legend(scale)]),
      html("div", {},
        [html("h3", {}, ["Heaviest"]), flowTable(traffic, flows.slice(0, HEAVIEST_FLOWS))]),
    ]),
    note(caveats.filter(Boolean).join(" ")),
  ]);
}
