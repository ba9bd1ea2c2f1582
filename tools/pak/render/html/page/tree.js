// Trees that are kept as lists, in which an item names its parent by index.

/**
 * Gives the indexes below an item or, for null, those at the top.
 * @param {(number | null)[]} parents
 * @returns {(parent: number | null) => number[]}
 */
export function childrenIn(parents) {
  /** @type {Map<number | null, number[]>} */
  const children = new Map([null, ...parents.keys()].map((index) => [index, []]));
  const childrenOf = (/** @type {number | null} */ parent) => children.get(parent) || [];
  parents.forEach((parent, index) => childrenOf(parent).push(index));
  return childrenOf;
}
