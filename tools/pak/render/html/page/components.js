// A picture of the components, their fields, and who waits for whom.
import {colourOf} from "./colours.js";
import {note} from "./dom.js";
import {counted, formatSeconds, formatShare, sentences} from "./format.js";
import {graph} from "./graph.js";

const MOST_BOXES = 10;
const UNKNOWN_COMPONENT = "an unknown component";

/** @param {string} verb @param {(string | null)[]} names */
function listed(verb, names) {
  return names.length ? [`${verb} ${[...new Set(names)].join(", ")}`] : [];
}

/** @param {Component} component @param {Summary} summary @returns {import("./graph.js").Box} */
function componentBox({name, ranks, computing}, {fields}) {
  /** @type {(types: string[]) => string[]} */
  const fieldsOf = (types) => fields
    .filter((field) => field.component === name && types.includes(field.type))
    .map((field) => field.name);
  return {
    lines: [
      name, `${counted(ranks, "rank")}, computing ${formatSeconds(computing && computing.mean)}`,
      ...listed("puts", fieldsOf(["PUT"])), ...listed("gets", fieldsOf(["GET", "AGET"])),
    ],
    style: "", colour: colourOf("component", name),
  };
}

/**
 * One for each component that it waits for. A wait for several has a dashed one to each.
 * @param {Component} component
 * @param {string[]} names of the boxes
 * @param {number} runTime
 */
function waitArrows({name, waits_for}, names, runTime) {
  /** @type {Map<number, import("./graph.js").Arrow>} */
  const arrows = new Map();
  for (const {components, seconds, parts} of waits_for)
    for (const other of components.length ? components : [UNKNOWN_COMPONENT]) {
      const to = names.indexOf(other);
      if (to < 0 || arrows.has(to)) continue;
      arrows.set(to, {
        from: names.indexOf(name), to, style: components.length > 1 ? "choice" : "",
        width: 1.3 + 6 * Math.min(1, seconds / runTime),
        lines: [
          `${formatSeconds(seconds)}, ${formatShare(seconds / runTime)}`,
          ...[...new Set(parts.map(({field}) => (field === null ? "in MPI" : field)))].slice(0, 2),
        ],
      });
    }
  return [...arrows.values()];
}

/** @param {Summary} summary */
export function componentPicture(summary) {
  const {fields, run_time} = summary;
  const all = summary.components;
  if (!all.some(({waits_for}) => waits_for.length) && (all.length < 2 || !fields.length)) return [];
  const largest = new Set([...all].sort((a, b) => b.ranks - a.ranks).slice(0, MOST_BOXES));
  const shown = all.filter((component) => largest.has(component));
  const boxes = shown.map((component) => componentBox(component, summary));
  if (shown.some(({waits_for}) => waits_for.some(({components}) => !components.length)))
    boxes.push({lines: [UNKNOWN_COMPONENT], style: ""});
  const names = boxes.map(({lines}) => lines[0]);
  return [
    graph("The components, and who waits for whom", boxes,
      shown.flatMap((component) => waitArrows(component, names, run_time || 1))),
    note(sentences([
      "An arrow means “waits for”, and names the fields that take longest. A dashed one is a " +
        "wait for several components.",
      all.length > shown.length && `Only the ${MOST_BOXES} with the most ranks are drawn.`,
    ])),
  ];
}
