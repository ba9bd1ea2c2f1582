// Throughout the page the model's work is cool, time in the coupler or MPI warm, and setup grey.

export const COOL = [
  "#3f7cb8", "#58b3a4", "#9cc3e6", "#7d76bd", "#8cc084", "#27527f", "#b9aede", "#2c8577",
];
export const WARM = [
  "#ee8f45", "#d6564f", "#f2c14e", "#c9699e", "#a9683a", "#f4b3a0", "#93313f", "#c4a56a",
];
const GREY = ["#aab4bf", "#7c8894", "#c5ccd4", "#5a6673", "#3d4854"];
export const IDLE = "#e9edf2";

/** @type {Record<string, string>} */
const TYPE_COLOURS = {
  REGION: COOL[0], GET: WARM[0], WAIT: WARM[1], PUT: WARM[2], MPI: WARM[3], AGET: WARM[5],
  UPDATE: WARM[4], INIT: GREY[0], DEF_COMP: GREY[1], SYNC_DEF: GREY[2], ENDDEF: GREY[3],
  FINALIZE: GREY[4],
};
const SETUP = /^(INIT|DEF_COMP|SYNC_DEF|ENDDEF|FINALIZE) |^MPI MPI_(Init|Finalize)/;

const MIXED = COOL.flatMap((colour, i) => [colour, WARM[i]]);

/**
 * Hands out colours in the order of asking, and the same again for the same label.
 * @param {string[]} colours
 */
function palette(colours) {
  /** @type {Map<string, string>} */
  const given = new Map();
  return (/** @type {string} */ label) => {
    const colour = given.get(label) || colours[given.size % colours.length];
    given.set(label, colour);
    return colour;
  };
}

export const regionColour = palette(COOL);
const callColour = palette(WARM);
const setupColour = palette(GREY);
export const componentColour = palette(MIXED);

/**
 * The label and colour of a kind of event.
 * @param {Kind} kind
 * @param {string} scheme "name", "type" or "component"
 */
export function colouring({type, name, component}, scheme) {
  if (scheme === "type") return [type, TYPE_COLOURS[type] || WARM[6]];
  if (scheme === "component") return [component, componentColour(component)];
  if (SETUP.test(`${type} ${name}`)) return [name, setupColour(name)];
  return [name, type === "REGION" ? regionColour(name) : callColour(name)];
}

/**
 * Red, green and blue.
 * @param {string} colour as #rrggbb
 */
export function channels(colour) {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

/** @param {string} background */
export function inkOn(background) {
  const [red, green, blue] = channels(background);
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "#1c2733" : "#ffffff";
}
