// Each thing has one colour, in all views and both themes. Regions are cool, fields yellow and MPI
// red. All of a legend's colours stay apart for each kind of colour blindness, which allows only so
// many: the names with the most time get their own, and the others share their family's.
import {clamp} from "./format.js";

/** @type {Record<Family, {title: string, colour: string, spare: string[]}>} */
export const FAMILIES = {
  region: {
    title: "regions", colour: "#75a7d4",
    spare: ["#3978c3", "#59c7bb", "#a9d8f5", "#254782", "#a998f6", "#246d56"],
  },
  exchange: {title: "exchanges", colour: "#e7892c", spare: ["#f7c648", "#b5601a", "#fbe3a4"]},
  mpi: {title: "MPI", colour: "#c9476e", spare: ["#922a3c", "#e0918a"]},
  setup: {title: "start-up and end", colour: "#7a8c9b", spare: []},
  idle: {title: "no event", colour: "var(--idle)", spare: []},
  dropped: {title: "rows dropped", colour: "var(--dropped)", spare: []},
  component: {
    title: "components", colour: "#7a8c9b",
    spare: ["#8a5cc2", "#439b49", "#dfb5d4", "#79691a", "#b6db6d", "#5a2d6e"],
  },
};

// From little to much. The lightness alone orders it.
const RAMP = ["#1b1a4a", "#3c4f8f", "#2a8a8f", "#6cc464", "#fbe93f"];

/** @type {Map<string, string>} */
const ownColours = new Map();

/** @param {{family: Family, name: string, weight: number}[]} things which may repeat */
export function assignColours(things) {
  for (const [family, {spare}] of Object.entries(FAMILIES)) {
    const ranked = things.filter((thing) => thing.family === family)
      .sort((a, b) => b.weight - a.weight);
    [...new Set(ranked.map(({name}) => name))].slice(0, spare.length)
      .forEach((name, i) => ownColours.set(`${family} ${name}`, spare[i]));
  }
}

/**
 * A thing's entry in a legend: its label and its colour.
 * @param {Family} family
 * @param {string | null} name
 */
export function swatchOf(family, name) {
  const own = name !== null && ownColours.get(`${family} ${name}`);
  const {title, colour, spare} = FAMILIES[family];
  return own ? [name, own] : [spare.length ? `other ${title}` : title, colour];
}

/** @param {Family} family @param {string | null} name */
export function colourOf(family, name) {
  return swatchOf(family, name)[1];
}

/**
 * For a canvas, which knows nothing of the theme's variables.
 * @param {string} colour as #rrggbb or var(--name)
 */
export function resolved(colour) {
  return colour.replace(/var\((.*)\)/, (_, name) =>
    getComputedStyle(document.documentElement).getPropertyValue(name).trim());
}

/**
 * Red, green and blue.
 * @param {string} colour
 */
export function channels(colour) {
  const digits = resolved(colour);
  return [1, 3, 5].map((at) => parseInt(digits.slice(at, at + 2), 16));
}

/**
 * Black or white, whichever has more contrast.
 * @param {string} background
 */
export function inkOn(background) {
  const [red, green, blue] = channels(background).map((value) => (value / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 ? "#000000" : "#ffffff";
}

const RAMP_CHANNELS = RAMP.map(channels);
export const RAMP_BACKGROUND = `linear-gradient(to right, ${RAMP.join(", ")})`;

/** @param {number} share from 0 to 1 */
export function rampChannels(share) {
  const place = clamp(share, 0, 1) * (RAMP.length - 1);
  const low = Math.min(RAMP.length - 2, Math.floor(place));
  return RAMP_CHANNELS[low].map((value, c) =>
    value + (place - low) * (RAMP_CHANNELS[low + 1][c] - value));
}
