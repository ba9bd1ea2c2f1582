// The timeline's data, unpacked: what a lane holds at a time, and in what shares over a span.
import {clamp} from "./format.js";
import {Unpacker} from "./packed.js";

/**
 * How many items come before the first that fails the test.
 * @param {number} length
 * @param {(index: number) => boolean} isBefore
 */
export function countBefore(length, isBefore) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {string} text @param {Timeline} timeline @returns {Cells} */
function unpackCells(text, {begin, share_steps}) {
  const [edges, firsts] = [[begin], [0]];
  const [kinds, shares] = [new Uint16Array(text.length), new Float32Array(text.length)];
  let count = 0;
  for (const numbers = new Unpacker(text); numbers.hasMore();) {
    edges.push(edges[edges.length - 1] + numbers.next());
    for (let left = numbers.next(), used = 0; left > 0; left--) {
      kinds[count] = numbers.next();
      const until = left > 1 ? numbers.next() / share_steps : 1;
      shares[count++] = until - used;
      used = until;
    }
    firsts.push(count);
  }
  return {edges, firsts, kinds: kinds.slice(0, count), shares: shares.slice(0, count)};
}

/** @param {string} text @param {Timeline} timeline */
function unpackEvents(text, {kinds, dates}) {
  /** @type {LaneEvent[]} */
  const events = [];
  /** @type {LaneEvent | null} */
  let outer = null;
  for (let numbers = new Unpacker(text), from = 0, id = 0; numbers.hasMore();) {
    const kind = kinds[numbers.next()];
    from += numbers.next();
    const to = from + numbers.next();
    id += numbers.next();
    const depth = numbers.next();
    while (outer && (outer.to < to || outer.depth >= depth)) outer = outer.outer;
    if (outer) outer.encloses = true;
    outer = {
      kind, from, to, id, depth, outer, level: outer ? outer.level + 1 : 0, encloses: false,
      date: dates[numbers.next()], peer: numbers.next(), bytes: numbers.next(),
    };
    events.push(outer);
  }
  return events;
}

/** @param {Timeline} timeline @param {Lane[]} lanes */
function unpackLinks({links}, lanes) {
  const byThread = new Map(lanes.map((lane) => [`${lane.file}.${lane.thread}`, lane]));
  /** @type {Map<number, LinkEnd>} */
  const lone = new Map();
  for (const numbers = new Unpacker(links || ""); numbers.hasMore();) {
    const [number, arrives, isMessage] = [numbers.next(), numbers.next(), numbers.next()];
    const lane = byThread.get(`${numbers.next()}.${numbers.next()}`);
    const [id, time] = [numbers.next(), numbers.next()];
    if (!lane) continue;
    const end = {lane, id, time, arrives: arrives > 0, isMessage: isMessage > 0};
    const other = lone.get(number);
    lone.set(number, end);
    if (!other) continue;
    lane.links.push([end, other]);
    other.lane.links.push([other, end]);
  }
}

/**
 * Each component's together, by rank.
 * @param {Timeline} timeline
 * @returns {Lane[]}
 */
export function unpackLanes(timeline) {
  const packed = [...timeline.lanes].sort((a, b) => a.rank - b.rank);
  const order = new Map([...new Set(packed.map(({component}) => component))]
    .map((component, index) => [component, index]));
  packed.sort((a, b) => Number(order.get(a.component)) - Number(order.get(b.component)));
  const lanes = packed.map((lane, index) => ({
    ...lane, index, links: [], cells: unpackCells(lane.cells, timeline),
    events: unpackEvents(lane.events, timeline),
  }));
  unpackLinks(timeline, lanes);
  return lanes;
}

/** @param {Lane} lane @param {number} time */
export function cellAt({cells: {edges}}, time) {
  return Math.max(0, countBefore(edges.length - 1, (i) => edges[i] <= time) - 1);
}

/** @param {Lane} lane @param {number} cell @returns {Span} */
export function spanOfCell({cells: {edges}}, cell) {
  return {from: edges[cell], to: edges[cell + 1]};
}

/**
 * The kind of a cell that has only one, or else -1.
 * @param {Lane} lane
 * @param {number} cell
 */
export function soleKind({cells: {firsts, kinds}}, cell) {
  return firsts[cell + 1] - firsts[cell] === 1 ? kinds[firsts[cell]] : -1;
}

/**
 * The innermost.
 * @param {Lane} lane
 * @param {number} time
 */
export function eventAt({events}, time) {
  let index = countBefore(events.length, (i) => events[i].from <= time) - 1;
  while (index >= 0 && events[index].to <= time) index--;
  return index >= 0 ? events[index] : null;
}

/**
 * The event and those around it, innermost first.
 * @param {LaneEvent | null} event
 */
export function withOuter(event) {
  const events = [];
  for (let each = event; each; each = each.outer) events.push(each);
  return events;
}

/**
 * The links of the event, or of the exchange that it is part of. A message arrives in the call that
 * waits for it, which need not be the one that asked for it.
 * @param {Lane} lane
 * @param {LaneEvent} event
 */
export function linksOf(lane, event) {
  const ids = withOuter(event).filter(({kind}) => kind.family !== "region").map(({id}) => id);
  return lane.links.filter(([{id, time, isMessage}]) => ids.includes(id) ||
    (isMessage && event.kind.family === "mpi" && event.from <= time && time < event.to));
}

/** @param {LinkEnd} end */
export function eventOfEnd({lane, id, time, isMessage}) {
  const inner = eventAt(lane, time);
  if (isMessage && inner && inner.kind.family === "mpi") return inner;
  return lane.events.find((event) => event.id === id) || inner;
}

/**
 * The share of each group of kinds in each of some equal columns of the span, as the mean over the
 * lanes. A cell adds a step at each of its edges, so a wide one costs no more than a narrow one.
 * @param {Lane[]} lanes
 * @param {Span} span
 * @param {number} columns
 * @param {{groupOf: number[], count: number}} groups
 */
export function sharesIn(lanes, {from, to}, columns, {groupOf, count}) {
  const sums = new Float64Array((columns + 2) * count);
  const scale = columns / (to - from);
  for (const lane of lanes) {
    const {edges, firsts, kinds, shares} = lane.cells;
    for (let cell = cellAt(lane, from); cell < edges.length - 1 && edges[cell] < to; cell++) {
      const left = clamp((edges[cell] - from) * scale, 0, columns);
      const right = clamp((edges[cell + 1] - from) * scale, 0, columns);
      const [rise, fall] = [Math.floor(left), Math.floor(right)];
      for (let i = firsts[cell]; i < firsts[cell + 1]; i++) {
        const group = groupOf[kinds[i]];
        const weight = shares[i] / lanes.length;
        sums[rise * count + group] += weight * (rise + 1 - left);
        sums[(rise + 1) * count + group] += weight * (left - rise);
        sums[fall * count + group] -= weight * (fall + 1 - right);
        sums[(fall + 1) * count + group] -= weight * (right - fall);
      }
    }
  }
  for (let i = count; i < sums.length; i++) sums[i] += sums[i - count];
  return sums;
}

/**
 * By kind.
 * @param {Kind[]} kinds
 * @param {Lane[]} lanes
 * @param {Span} span
 */
export function kindShares(kinds, lanes, span) {
  return sharesIn(lanes, span, 1, {groupOf: [...kinds.keys()], count: kinds.length})
    .subarray(0, kinds.length);
}

/** @param {Lane} lane */
export function laneName({rank, thread}) {
  return thread ? `${rank}.${thread}` : `${rank}`;
}
