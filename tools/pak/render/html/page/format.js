// Numbers as text. What is unknown is a dash.

/** @typedef {number | null | undefined} Figure */

/** @param {number} value */
function threeDigits(value) {
  return Math.abs(value) >= 99.95 ? value.toFixed(0) : value.toPrecision(3);
}

/**
 * With the digits that the findings give, so that one time reads the same everywhere.
 * @param {Figure} seconds
 */
export function formatSeconds(seconds) {
  if (typeof seconds !== "number") return "–";
  if (seconds === 0) return "0";
  if (seconds >= 9999.5) return `${seconds.toFixed(0)} s`;
  if (seconds >= 1e-3) return `${Number(seconds.toPrecision(4))} s`;
  if (seconds >= 1e-6) return `${Number((seconds * 1e6).toPrecision(4))} µs`;
  return `${Math.round(seconds * 1e9)} ns`;
}

/**
 * A moment, with the digits that tell it from one `step` later. Both are nanoseconds.
 * @param {number} time
 * @param {number} step
 */
export function formatMoment(time, step) {
  const decimals = clamp(Math.ceil(9 - Math.log10(step) - 1e-9), 0, 9);
  return `${(time / 1e9).toFixed(decimals).replace(/^-(?=[0.]*$)/, "")} s`;
}

/** @param {Span} span */
export function formatSpan({from, to}) {
  return [from, to].map((time) => formatMoment(time, Math.max(1, (to - from) / 100))).join(" to ");
}

/** @param {string} noun @param {string | number} first @param {string | number} last */
export function formatRange(noun, first, last) {
  return first === last ? `${noun} ${first}` : `${noun}s ${first} to ${last}`;
}

/** @param {Figure} count */
export function formatCount(count) {
  return typeof count === "number" ? count.toLocaleString("en-US") : "–";
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {Figure} share */
export function formatShare(share) {
  return typeof share === "number" ? `${(100 * share).toFixed(1)} %` : "–";
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  if (bytes < 1000) return `${Math.round(bytes)} B`;
  const power = Math.min(5, Math.floor(Math.log10(bytes) / 3));
  return `${threeDigits(bytes / 1000 ** power)} ${"kMGTP"[power - 1]}B`;
}

/** @param {string} text @param {number} length */
export function shortened(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/**
 * The least of 1, 2, 5, 10, 20... that is no less than `least`.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => power * factor >= least) || 10);
}

/**
 * The multiples of `step` in the span.
 * @param {Span} span
 * @param {number} step
 */
export function ticksIn({from, to}, step) {
  const first = Math.ceil(from / step);
  const length = Math.floor(to / step + 1e-9) - first + 1;
  return Array.from({length}, (_, i) => (first + i) * step);
}

/** @param {number} value @param {number} lowest @param {number} highest */
export function clamp(value, lowest, highest) {
  return Math.max(lowest, Math.min(value, highest));
}

/** @param {(string | number | boolean | null)[]} texts of which the false ones are left out */
export function sentences(texts) {
  return texts.filter(Boolean).join(" ");
}
