// The document that `pak report` puts into the page. Times are seconds, but for the
// nanoseconds of the time axis: `from`, `to`, `begin`, `end` and the like outside the summary.

interface ReportData {
  run: {id: string; start_time: string; version: string; windowed: boolean};
  summary: Summary;
  diagnosis: Diagnosis;
  culprits: number[];
  stacks: Stacks;
  timeline: Timeline;
  history: RankHistory;
  sampled_paths: SampledPath[];
  steps: StepChart[];
  traffic: Traffic;
}

// The part of `pak summary --json` that the page uses; doc/analysis.md describes it.
interface Summary {
  run_time: number | null;
  findings: Finding[];
  coverage: {
    complete: boolean; ranks: number; measured: number; dropped: number; filtered: number;
    only_totals: {from: number; to: number} | null;
  };
  components: Component[];
  fields: Field[];
  coupling_cost: {value: number | null; exact: boolean} | null;
  mpi: {exact: boolean; load_balance: number | null; parallel_efficiency: number | null} | null;
  traffic: {exact: boolean} | null;
  timers: {components: TimedComponent[]};
  sites: {component: string; exact: boolean; age: number; costliest: Site[]}[];
  samples: {
    notes: string[];
    components: {name: string; ranks: number; functions: {name: string; kind: string}[]}[];
  } | null;
}

// A cause has the last three keys, and any other finding `place`.
interface Finding {
  kind: string;
  text: string;
  place?: {
    component: string | null; rank: number | null; field: string | null; type: string | null;
    region: string | null; stretch: Span | null;
  } | null;
  component?: string;
  ranks?: number[];
  evidence?: {
    since: number | null; region: string | null; before_site: string | null;
    waiting_site: string | null;
  };
}

interface Site {
  function: string;
  place: string;
  why_no_line: string | null;
  ranks: number;
  calls: number;
  open: number;
  seconds: Spread;
  share: number | null;
  bytes: number | null;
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
  waits_for: {
    components: string[];
    seconds: number;
    parts: {field: string | null; index: number | null; seconds: number}[];
  }[];
  mpi: {outside: Spread} | null;
}

interface Field {
  component: string;
  name: string;
  type: string;
  partners: string[];
  open: number;
  seconds: Spread | null;
  exchanges: {count: number; matched: number; waiting: number | null; jitter: number | null};
}

interface TimedComponent {
  name: string;
  ranks: number;
  elapsed: number;
  timers: Timer[];
  flat: Timer[];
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
  mpi_mean: number | null;
  work_mean: number | null;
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

interface Stacks {
  culprits: {ranks: string; function: string; file: string; line: number | null; ending: string}[];
  nodes: {
    text: string; parent: number | null; count: number; ranks: string; rank: number;
    culprit: boolean; end: boolean;
  }[];
  without_stack: number;
  left_out: number;
}

// The packed strings are described where they are written.
interface Timeline {
  begin: number;
  end: number;
  last_change: number;
  lack: string | null; // why the window shows nothing
  event_count: number;
  hidden_events: number;
  has_events: boolean;
  share_steps: number;
  stride: number;
  kinds: Kind[];
  dates: string[];
  model_dates: MarkList[];
  lanes: PackedLane[];
  links?: string;
}

type Family = "region" | "exchange" | "mpi" | "setup" | "idle" | "dropped" | "component";

interface Kind {
  family: Family;
  type: string; // empty for what is no event
  name: string | null; // null for the events that are too small or too many to be named
  component: string | null;
  open: boolean;
}

interface PackedLane {
  rank: number;
  pak: number;
  thread: number;
  file: number;
  component: string;
  host: string;
  why_dropped: string | null;
  events: string;
  cells: string;
}

interface Span {
  from: number;
  to: number;
}

interface Mark extends Span {
  first: number | null; // steps
  last: number | null;
  date: string;
}

interface MarkList {
  component: string;
  marks: Mark[];
}

interface RankHistory {
  end: number;
  columns: number;
  without_history: number;
  rows: {component: string | null; first: number; last: number; count: number}[];
  measures: {key: string; unit: number; cells: string}[];
}

// Summed over the ranks. A root is a component.
interface SampledPath {
  name: string;
  parent: number | null;
  total: number;
  self: number;
}

interface StepChart extends MarkList {
  rank: number | null;
  steps_per_bar: number;
  merged: boolean; // in the file, so that bars may differ in their number of steps
  timers: string[];
  bars: StepBar[];
}

interface StepBar extends Span {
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
