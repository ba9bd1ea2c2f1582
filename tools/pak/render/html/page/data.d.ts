// The document that `pak report` puts into the page. Times are seconds, but for the timeline's.

interface ReportData {
  run: {id: string; start_time: string; version: string; windowed: boolean};
  summary: Summary;
  diagnosis: Diagnosis;
  timeline: Timeline;
  steps: StepChart[];
  traffic: Traffic;
}

// The part of `pak summary --json` that the page uses; doc/analysis.md describes it.
interface Summary {
  run_time: number | null;
  findings: {kind: string; text: string}[];
  coverage: {
    complete: boolean; ranks: number; measured: number; dropped: number;
    only_totals: {from: number; to: number} | null;
  };
  components: Component[];
  fields: Field[];
  coupling_cost: {value: number | null; exact: boolean} | null;
  mpi: {exact: boolean; load_balance: number | null; parallel_efficiency: number | null} | null;
  traffic: {exact: boolean} | null;
  timers: {components: TimedComponent[]};
}

interface Spread {
  min: number;
  mean: number;
  max: number;
  max_rank: number;
}

interface Component {
  name: string;
  ranks: number;
  measured: number;
  exact: boolean;
  elapsed: Spread | null;
  computing: Spread | null;
  waiting: Spread | null;
  unattributed: number;
  waits_for: {components: string[]; seconds: number}[];
  mpi: {outside: Spread} | null;
}

interface Field {
  component: string;
  name: string;
  type: string;
  partners: string[];
  transfers: number;
  seconds: Spread | null;
  exchanges: {count: number; matched: number; waiting: number | null; jitter: number | null};
}

interface TimedComponent {
  name: string;
  ranks: number;
  elapsed: number;
  timers: Timer[];
  paused: {ranks: number; max: number} | null;
  overhead: {mean: number} | null;
}

interface Timer {
  name: string;
  parent: number | null;
  calls: number;
  ranks: number;
  min: number;
  mean: number;
  max: number;
  slowest_rank: number | null;
  exclusive_mean: number;
  imbalance: number | null;
  running: number;
  shortest: number | null;
  longest: number | null;
  threads: number | null;
  thread_mean: number | null;
  thread_max: number | null;
}

interface Diagnosis {
  verdict: string;
  finding: boolean;
  reason: string;
  notes: string;
  text: string;
  boxes: {label: string; culprit: boolean}[];
  arrows: {from: number; to: number; choice: boolean; cycle: boolean}[];
}

// Times are nanoseconds.
interface Timeline {
  begin: number;
  end: number;
  last_change: number;
  event_count: number;
  hidden_events: number;
  cell_count: number; // 0 if the lanes have their events
  cell_samples: number;
  stride: number;
  kinds: Kind[];
  dates: string[];
  lanes: Lane[];
}

interface Kind {
  type: string;
  name: string;
  component: string;
}

interface Lane {
  rank: number;
  thread: number;
  component: string;
  host: string;
  events: LaneEvent[]; // inner ones first
  cells: string; // see strip.h
}

type LaneEvent = [
  kind: number, start: number, duration: number, depth: number, open: number, date: number,
  peer: number, bytes: number,
];

interface StepChart {
  component: string;
  rank: number | null;
  steps_per_bar: number;
  merged: boolean; // in the file, so that bars may differ in their number of steps
  timers: string[];
  bars: StepBar[];
}

interface StepBar {
  first: number;
  last: number;
  date: string;
  mean: number;
  longest: number;
  exclusive: number[]; // one for each of the chart's timers
}

// Row by row, one for each block of senders.
interface Traffic {
  ranks: number;
  block: number;
  bytes: number[];
  messages: number[];
}

// What the timeline shows: a span of time, and the lanes from `first` up to `last`.
interface View {
  from: number;
  to: number;
  first: number;
  last: number;
}

interface Tip {
  title: string;
  rows: string[][];
}
