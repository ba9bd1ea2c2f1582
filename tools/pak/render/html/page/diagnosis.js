// What `pak hang` says of a run that has not finished, and its wait graph.
import {addSection, html, note, prose, svg} from "./dom.js";
import {shortened} from "./format.js";

/** @typedef {{x: number, y: number}} Point */

const BOX_CHARACTERS = 44;
const LINE_HEIGHT = 16;

/**
 * Centres on an ellipse, far enough apart for boxes of that size, so that cycles look round.
 * @param {number} count
 * @param {Point} size
 * @returns {Point[]}
 */
function ringOf(count, size) {
  const angles = Array.from({length: count}, (_, i) => Math.PI * (2 * i - 1) / count);
  const unit = angles.map((angle) => ({x: Math.sin(angle), y: -Math.cos(angle)}));
  const apart = unit.map((point, i) => {
    const next = unit[(i + 1) % count];
    return Math.max(Math.abs(point.x - next.x), Math.abs(point.y - next.y));
  });
  const scale = count > 1 ? 1 / Math.min(...apart) : 0;
  return unit.map(({x, y}) => ({x: x * scale * (size.x + 70), y: y * scale * (size.y + 50)}));
}

/**
 * Where the line from a box's centre towards `target` leaves it.
 * @param {Point} centre
 * @param {Point} target
 * @param {Point} size
 */
function rimOf(centre, target, size) {
  const [dx, dy] = [target.x - centre.x, target.y - centre.y];
  const share = Math.min((size.x / 2 + 3) / Math.abs(dx), (size.y / 2 + 3) / Math.abs(dy));
  return `${centre.x + dx * share} ${centre.y + dy * share}`;
}

/**
 * Bent, so that the arrow back does not hide it.
 * @param {Point} from
 * @param {Point} to
 * @param {Point} size
 */
function arrowPath(from, to, size) {
  if (from === to) return `M ${from.x - 14} ${from.y - size.y / 2} c -12 -30 40 -30 28 -3`;
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const bend = 18 / Math.hypot(dx, dy);
  const via = {x: from.x + dx / 2 + dy * bend, y: from.y + dy / 2 - dx * bend};
  return `M ${rimOf(from, via, size)} Q ${via.x} ${via.y} ${rimOf(to, via, size)}`;
}

/** @param {string} id @param {string} fill */
function arrowHead(id, fill) {
  return svg("marker", {id, refX: 7, refY: 3, markerWidth: 7, markerHeight: 6, orient: "auto"},
    [svg("path", {d: "M 0 0 L 7 3 L 0 6 z", fill})]);
}

/** @param {string} label */
function labelLines(label) {
  return label.replace(/` for /g, "`\nfor ").split("\n");
}

/** @param {Diagnosis["boxes"][0]} box @param {Point} centre @param {Point} size */
function graphBox({label, culprit}, {x, y}, size) {
  const lines = labelLines(label);
  return svg("g", {class: culprit ? "box culprit" : "box"}, [
    svg("title", {}, [label]),
    svg("rect", {x: x - size.x / 2, y: y - size.y / 2, width: size.x, height: size.y, rx: 7}),
    ...lines.map((line, i) => svg("text", {x, y: y + LINE_HEIGHT * (i + 0.75 - lines.length / 2)},
      [shortened(line, BOX_CHARACTERS)])),
  ]);
}

/** @param {Diagnosis} diagnosis */
function waitGraph({boxes, arrows}) {
  const labels = boxes.map(({label}) => labelLines(label));
  const longest = Math.max(...labels.flat().map((line) => line.length));
  const size = {
    x: 7 * Math.min(longest, BOX_CHARACTERS) + 20,
    y: LINE_HEIGHT * Math.max(...labels.map((lines) => lines.length)) + 14,
  };
  const centres = ringOf(boxes.length, size);
  const [xs, ys] = [centres.map(({x}) => x), centres.map(({y}) => y)];
  const headroom = arrows.some(({from, to}) => from === to) ? 28 : 4;
  const [left, top] = [Math.min(...xs) - size.x / 2 - 4, Math.min(...ys) - size.y / 2 - headroom];
  const width = Math.max(...xs) + size.x / 2 + 4 - left;
  const height = Math.max(...ys) + size.y / 2 + 4 - top;
  return svg("svg", {
    class: "graph", role: "img", "aria-label": "Wait graph",
    viewBox: `${left} ${top} ${width} ${height}`,
    style: `width: clamp(${0.7 * width}px, 100%, ${width}px)`,
  }, [
    arrowHead("head", "#7b8997"),
    arrowHead("cycle-head", "#b2182b"),
    ...arrows.map(({from, to, choice, cycle}) => svg("path", {
      class: `arrow${choice ? " choice" : ""}${cycle ? " cycle" : ""}`,
      d: arrowPath(centres[from], centres[to], size),
      "marker-end": cycle ? "url(#cycle-head)" : "url(#head)",
    })),
    ...boxes.map((box, i) => graphBox(box, centres[i], size)),
  ]);
}

/** @param {Diagnosis} diagnosis */
export function addDiagnosis(diagnosis) {
  if (diagnosis.verdict === "finished") return;
  const sentences = `${diagnosis.verdict}: ${diagnosis.reason}`.trim().split(/\n(?! )/);
  const columns = [html("div", {}, [
    html("div", {class: "reason"}, sentences.map((text) => html("p", {}, prose(text)))),
    ...diagnosis.notes.split("\n").filter(Boolean).map(note),
  ])];
  if (diagnosis.arrows.length)
    columns.push(html("div", {}, [
      html("div", {class: "scroll"}, [waitGraph(diagnosis)]),
      note("An arrow means “waits for”; a dashed one, for any one of them. Culprits are red."),
    ]));
  const section = addSection("diagnosis", "Diagnosis", [
    html("div", diagnosis.boxes.length > 6 ? {} : {class: "columns"}, columns),
    html("details", {}, [
      html("summary", {}, ["Where each rank stands"]), html("pre", {}, [diagnosis.text]),
    ]),
  ]);
  section.classList.toggle("alarm", diagnosis.finding);
}
