// Reads the lists of numbers that packed.h describes.

const DIGIT_VALUES = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"]
  .forEach((digit, value) => (DIGIT_VALUES[digit.charCodeAt(0)] = value));

export class Unpacker {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.at = 0;
  }

  hasMore() {
    return this.at < this.text.length;
  }

  // Times pass 32 bits, so this multiplies where C shifts.
  next() {
    let digit = DIGIT_VALUES[this.text.charCodeAt(this.at++)];
    const sign = digit & 1 ? -1 : 1;
    let size = (digit & 31) >> 1;
    for (let weight = 16; digit >= 32; weight *= 32) {
      digit = DIGIT_VALUES[this.text.charCodeAt(this.at++)];
      size += (digit & 31) * weight;
    }
    return sign * size;
  }
}
