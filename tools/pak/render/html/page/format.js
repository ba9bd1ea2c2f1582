// Numbers as text. What is unknown is a dash.

/** @typedef {number | null | undefined} Figure */

/** @param {number} value */
function threeDigits(value) {
  return Math.abs(value) >= 99.95 ? value.toFixed(0) : value.toPrecision(3);
}

/** @param {Figure} seconds */
export function formatSeconds(seconds) {
  if (typeof seconds !== "number") return "–";
  if (seconds === 0) return "0";
  if (seconds >= 0.9995) return `${threeDigits(seconds)} s`;
  if (seconds >= 0.9995e-3) return `${threeDigits(seconds * 1e3)} ms`;
  if (seconds >= 0.9995e-6) return `${threeDigits(seconds * 1e6)} µs`;
  return `${Math.round(seconds * 1e9)} ns`;
}

/**
 * A moment, with the digits that tell it from one `step` later. Both are nanoseconds.
 * @param {number} time
 * @param {number} step
 */
export function formatMoment(time, step) {
  const decimals = Math.min(9, Math.max(0, Math.ceil(9 - Math.log10(step) - 1e-9)));
  return `${(time / 1e9).toFixed(decimals)} s`;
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
  if (bytes < 1000) return `${bytes} B`;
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
