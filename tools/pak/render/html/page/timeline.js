// The rank-by-time timeline, with its controls and its legend.
import {IDLE, colouring} from "./colours.js";
import {addSection, button, html, legend, note, withTip} from "./dom.js";
import {counted, formatMoment, formatSeconds} from "./format.js";
import {describePlace, kindsByTime, laneName, sortLanes} from "./lanes.js";
import {Viewport, listenForInput} from "./timeline_input.js";
import {AXIS, paintTimeline} from "./timeline_paint.js";

const LEGEND_ENTRIES = 16;

/**
 * How faithful the picture is.
 * @param {ReportData} data
 */
function timelineCaveats({timeline, summary, run}) {
  const {event_count, cell_count, hidden_events, stride, begin, end, lanes} = timeline;
  const events = counted(event_count, "event");
  const gap = summary.coverage.only_totals;
  const cell = formatSeconds((end - begin) / cell_count / 1e9);
  return [
    cell_count ? `Aggregated: ${events} are sampled into cells of ${cell}. To see each event, ` +
      "choose a shorter span with pak report --from and --to." : `${events}, drawn one by one.`,
    summary.mpi && "The axis also covers MPI_Init and MPI_Finalize, unlike the run time.",
    run.windowed && "Only the span given with --from and --to is here.",
    lanes.some((lane) => lane.events.some(([, , , , open]) => open)) &&
      "Striped events have not ended.",
    stride > 1 && `Only one rank in ${stride} is shown, and the first culprits of a hang.`,
    hidden_events && `${counted(hidden_events, "event")} of further threads are not shown.`,
    summary.coverage.dropped &&
      `The traces lack ${counted(summary.coverage.dropped, "dropped event")}.`,
    gap && `From ${formatSeconds(gap.from)} to ${formatSeconds(gap.to)} there are only totals ` +
      "for them, so an empty lane is not an idle one.",
  ].filter(Boolean).join(" ");
}

/** @param {Timeline} timeline @param {number[]} ranking @param {string} scheme */
function colourKinds({kinds}, ranking, scheme) {
  const colours = kinds.map(() => IDLE);
  const entries = new Map();
  for (const kind of ranking) {
    const entry = colouring(kinds[kind], scheme);
    colours[kind] = entry[1];
    entries.set(entry.join(), entry);
  }
  const key = legend([...[...entries.values()].slice(0, LEGEND_ENTRIES), ["no event", IDLE]]);
  if (entries.size > LEGEND_ENTRIES) key.append(`and ${entries.size - LEGEND_ENTRIES} more`);
  return {colours, key};
}

/** @param {Timeline} timeline @param {Viewport} viewport @param {MouseEvent} event */
function timelineTip(timeline, viewport, event) {
  const frame = viewport.frame();
  const {x, y} = viewport.locate(event);
  if (x < 0 || y < 0 || event.buttons) return null;
  return describePlace(timeline, timeline.lanes[frame.laneAt(y)],
    {time: frame.timeAt(x), pixel: frame.pixel, deepest: frame.depthAt(y)});
}

/** @param {Timeline} timeline @param {View} view */
function describeView({lanes}, {from, to, first, last}) {
  const [start, end] = [from, to].map((time) => formatMoment(time, (to - from) / 1000));
  return `${start} to ${end}, ranks ${laneName(lanes[first])} to ${laneName(lanes[last - 1])}`;
}

/** @param {Viewport} viewport */
function zoomButtons(viewport) {
  return [
    button("+", "Zoom in", () => viewport.zoom(2)),
    button("−", "Zoom out", () => viewport.zoom(0.5)),
    button("←", "Earlier", () => viewport.pan(-0.5, 0)),
    button("→", "Later", () => viewport.pan(0.5, 0)),
    button("Show all", "Show all", () => viewport.reset()),
  ];
}

/**
 * A long hang would squeeze all that led to it into a sliver.
 * @param {Timeline} timeline
 */
function openingView({begin, end, last_change}) {
  const active = last_change - begin;
  return active > 0 ? {to: Math.min(end, begin + 1.3 * active)} : {};
}

/** @param {ReportData} data */
export function addTimeline(data) {
  const {timeline} = data;
  if (!timeline.kinds.length) {
    addSection("timeline", "Timeline", [note(timelineCaveats(data))]);
    return;
  }
  sortLanes(timeline);
  const ranking = kindsByTime(timeline);
  // Cells that each mix many names would be noise.
  const firstScheme = timeline.cell_count ? "type" : "name";
  let {colours, key} = colourKinds(timeline, ranking, firstScheme);
  const height = AXIS + Math.min(560, 48 * timeline.lanes.length);
  const canvas = html("canvas",
    {tabindex: 0, role: "img", "aria-label": "Timeline", style: `height: ${height}px`});
  const status = html("output");
  /** @type {Viewport} */
  const viewport = new Viewport(timeline, canvas, () => {
    status.value = describeView(timeline, viewport.view);
    paintTimeline(canvas, {timeline, frame: viewport.frame(), colours});
  });
  const scheme = html("select", {}, [
    new Option("field or region", "name"), new Option("event kind", "type"),
    new Option("component", "component"),
  ]);
  scheme.value = firstScheme;
  scheme.addEventListener("change", () => {
    const earlier = key;
    ({colours, key} = colourKinds(timeline, ranking, scheme.value));
    earlier.replaceWith(key);
    viewport.show({});
  });

  addSection("timeline", "Timeline", [
    html("div", {class: "toolbar"},
      [html("label", {}, ["Colour by ", scheme]), ...zoomButtons(viewport), status]),
    html("div", {class: "plot"}, [withTip(canvas, (at) => timelineTip(timeline, viewport, at))]),
    key,
    note(`${timelineCaveats(data)} Drag or Ctrl + wheel to zoom, Shift + wheel to pan, ` +
      "double-click to show all."),
  ]);
  listenForInput(viewport);
  viewport.show(openingView(timeline));
  new ResizeObserver(() => {
    if (canvas.width !== Math.floor(canvas.clientWidth * devicePixelRatio)) viewport.show({});
  }).observe(canvas);
}
