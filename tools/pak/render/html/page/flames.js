// Flame graphs of the samples and of the timers, with the outermost calls at the top.
import {changeState, numbersOf, watch} from "./address.js";
import {FAMILIES, inkOn, swatchOf} from "./colours.js";
import {addSection, heading, html, legend, note} from "./dom.js";
import {clamp, counted, formatCount, formatSeconds, formatShare} from "./format.js";
import {timeTaken} from "./timers.js";
import {explorable} from "./tip.js";
import {childrenIn} from "./tree.js";

/**
 * @typedef {object} Flame
 * @property {string} name
 * @property {number} parent an earlier flame, or -1 for the first, which holds all
 * @property {number} size
 * @property {string[]} swatch
 * @property {string[][]} rows of its tip
 */

/** @typedef {{index: number, depth: number, left: number, width: number}} Placed */

const FLAME_HEIGHT = 24;
const THINNEST_FLAME = 0.001;

/**
 * The chosen flame and those above it fill the width. Threads may add up to more than their caller.
 * @param {Flame[]} flames
 * @param {number} chosen
 */
function layOutFlames(flames, chosen) {
  const childrenOf = childrenIn(flames.map(({parent}) => parent));
  const path = [];
  for (let index = chosen; index >= 0; index = flames[index].parent) path.unshift(index);
  /** @type {Placed[]} */
  const placed = path.map((index, depth) => ({index, depth, left: 0, width: 1}));
  for (let next = placed.length - 1; next < placed.length; next++) {
    const above = placed[next];
    const below = childrenOf(above.index).sort((a, b) => flames[b].size - flames[a].size);
    const sum = below.reduce((total, index) => total + flames[index].size, 0);
    let {left} = above;
    for (const index of below) {
      const width = above.width * flames[index].size / Math.max(flames[above.index].size, sum);
      if (width >= THINNEST_FLAME) placed.push({index, depth: above.depth + 1, left, width});
      left += width;
    }
  }
  return placed.sort((a, b) => a.depth - b.depth || a.left - b.left);
}

/** @param {string} key @param {string} label @param {Flame[]} flames */
function flameGraph(key, label, flames) {
  const [picture, colours] = [html("div", {class: "flames"}), html("div")];
  /** @type {Placed[]} */
  let placed = [];
  let levels = 1;
  watch([key], () => {
    const [chosen] = numbersOf(key);
    placed = layOutFlames(flames, flames[chosen] ? chosen : 0);
    levels = placed[placed.length - 1].depth + 1;
    picture.style.height = `${levels * FLAME_HEIGHT}px`;
    picture.replaceChildren(...placed.map(({index, depth, left, width}) => {
      const {name, swatch: [, colour]} = flames[index];
      const ink = colour.startsWith("var") ? "var(--ink)" : inkOn(colour);
      return html("div", {
        style: `top: ${depth * FLAME_HEIGHT}px; left: ${100 * left}%; width: ${100 * width}%; ` +
          `background: ${colour}; color: ${ink}`,
      }, width > 0.02 ? [name] : []);
    }));
    colours.replaceChildren(legend(placed.slice(1).map(({index}) => flames[index].swatch)));
  });

  const placeOf = (/** @type {number | null} */ item) =>
    placed.find(({index}) => index === item) || placed[0];
  return [explorable(label, picture, {
    at: (x, y) => {
      const found = placed.find(({depth, left, width}) =>
        depth === Math.floor(y * levels) && left <= x && x < left + width);
      return found ? found.index : null;
    },
    step: (item, right, down) => {
      const from = placeOf(item);
      if (item === null) return from.index;
      if (down < 0) return Math.max(0, flames[from.index].parent);
      if (down > 0)
        return (placed.find(({index}) => flames[index].parent === from.index) || from).index;
      const level = placed.filter(({depth}) => depth === from.depth);
      return level[clamp(level.indexOf(from) + right, 0, level.length - 1)].index;
    },
    box: (item) => {
      const {left, width, depth} = placeOf(item);
      return {left, width, top: depth / levels, height: 1 / levels};
    },
    describe: (item) => ({title: flames[item].name, rows: flames[item].rows}),
    follow: (item) => changeState({[key]: item || null}),
  }), colours];
}

/** @param {Flame[]} flames all but the first, which this adds @returns {Flame[]} */
function underOne(flames) {
  const size = flames.reduce((sum, flame) => sum + (flame.parent === 0 ? flame.size : 0), 0);
  return [{name: "all", parent: -1, size, swatch: ["all", "var(--rim)"], rows: []}, ...flames];
}

/** @param {Timers[]} timers */
function timerFlames(timers) {
  /** @type {Flame[]} */
  const flames = [];
  for (const {component: {name, ranks, elapsed}, tree: rows} of timers) {
    if (!rows.length) continue;
    const root = flames.push({
      name, parent: 0, size: ranks * elapsed, swatch: swatchOf("component", name),
      rows: [["elapsed", formatSeconds(elapsed)], ["ranks", formatCount(ranks)]],
    });
    for (const timer of rows)
      flames.push({
        name: timer.name, parent: timer.parent === null ? root : root + 1 + timer.parent,
        size: timer.ranks * timeTaken(timer), swatch: swatchOf("region", timer.name),
        rows: [["mean", `${formatSeconds(timer.mean)} on ${counted(timer.ranks, "rank")}`],
          ["exclusive", formatSeconds(timer.exclusive_mean)], ["calls", formatCount(timer.calls)]],
      });
  }
  return flames;
}

/** @param {ReportData} data @returns {Flame[]} */
function sampleFlames({sampled_paths, summary: {samples}}) {
  const components = samples ? samples.components : [];
  const kinds = new Map(components.flatMap(({functions}) =>
    functions.map(({name, kind}) => [name, kind])));
  /** @type {SampledPath[]} */
  const roots = [];
  return sampled_paths.map((path) => {
    const {name, parent, total, self} = path;
    const root = parent === null ? path : roots[parent];
    roots.push(root);
    const {ranks} = components.find((each) => each.name === root.name) || {ranks: 1};
    const told = (/** @type {number} */ seconds) =>
      `${formatSeconds(seconds / ranks)} a rank, ${formatShare(seconds / root.total)}`;
    const kind = kinds.get(name);
    return {
      name, parent: parent === null ? 0 : parent + 1, size: total,
      swatch: parent === null ? swatchOf("component", name) : kind === "mpi" ? swatchOf("mpi", name)
        : kind === "own" ? ["the model's functions", FAMILIES.region.colour]
          : ["libraries and system", FAMILIES.setup.colour],
      rows: [["total", told(total)], ["self", told(self)]],
    };
  });
}

/** @param {ReportData} data @param {Timers[]} timers */
export function addFlames(data, timers) {
  const {samples} = data.summary;
  const [sampled, timed] = [sampleFlames(data), timerFlames(timers)];
  const graphs = [];
  if (samples && sampled.length)
    graphs.push(heading("Samples", "CPU time"),
      ...flameGraph("flames.samples", "Flame graph of the samples", underOne(sampled)),
      ...samples.notes.map(note));
  if (timed.length)
    graphs.push(heading("Timers", "elapsed time"),
      ...flameGraph("flames.timers", "Flame graph of the timers", underOne(timed)));
  if (graphs.length)
    addSection("flames", "Flame graphs", [...graphs, note("A call is below its caller, and is " +
      "as wide as its time on all ranks. Choose one to zoom in, and one above it to zoom out.")]);
}
