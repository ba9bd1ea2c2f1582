// What the page's modules hand to each other.

type Pen = CanvasRenderingContext2D;
type Places = import("./places.js").Places;
type Timers = ReturnType<typeof import("./timers.js").timersOf>;
type Column<T> = import("./table.js").Column<T>;

// New values for keys of the address; null removes one.
type StateChanges = Record<string, string | number | number[] | null>;

interface Tip {
  title: string;
  rows: string[][];
}

interface Lane extends Omit<PackedLane, "events" | "cells"> {
  index: number;
  cells: Cells;
  events: LaneEvent[]; // by start; none in an aggregated timeline
  links: LinkEnd[][]; // each has this lane's end, and then the other
}

// Cell i reaches from edges[i] to edges[i + 1], and has the parts from firsts[i] to firsts[i + 1].
interface Cells {
  edges: number[];
  firsts: number[];
  kinds: Uint16Array;
  shares: Float32Array;
}

interface LaneEvent extends Span {
  kind: Kind;
  id: number;
  depth: number; // as recorded
  level: number; // how many of the lane's events enclose it
  outer: LaneEvent | null;
  encloses: boolean;
  date: string;
  peer: number;
  bytes: number;
}

interface LinkEnd {
  lane: Lane;
  id: number;
  time: number;
  arrives: boolean;
  isMessage: boolean;
}

// What the timeline shows: a span of time, and the lanes from `first` up to `last`.
interface View extends Span {
  first: number;
  last: number;
}

interface Row {
  lanes: Lane[];
  rims: {event: LaneEvent; level: number}[];
  top: number;
  body: number;
  bottom: number;
}

interface Selected {
  lane: Lane;
  time: number;
  event: LaneEvent | null;
}

// What a tip is about. Without a kind it is a mixture.
interface Subject {
  lanes: Lane[];
  span: Span;
  kind: Kind | null;
  event: LaneEvent | null;
}
