// The timeline with its controls, its legend and the details of what is selected.
import {watch} from "./address.js";
import {swatchOf} from "./colours.js";
import {addSection, button, choice, html, legend, link, note, refill} from "./dom.js";
import {counted, formatMoment, formatSpan, sentences} from "./format.js";
import {eventOfEnd, laneName, linksOf} from "./lanes.js";
import {lastMoments} from "./places.js";
import {TimelinePlot} from "./timeline.js";
import {describeSubject, kindName} from "./timeline_describe.js";
import {rangeOfLanes} from "./timeline_frame.js";
import {listenForInput} from "./timeline_input.js";
import {markLists} from "./timeline_marks.js";
import {colouringOf} from "./timeline_paint.js";
import {VIEW_KEYS} from "./timeline_view.js";
import {tipContent} from "./tip.js";

/** @typedef {import("./timeline_view.js").Viewport} Viewport */

const OTHER_ENDS_LISTED = 8;

const TIMELINE_HELP = "Click or tap to select, and on a step to zoom to it. A drag, a pinch or " +
  "Ctrl + wheel zooms, and a finger or Shift + wheel pans. " +
  "Keys: + and − zoom the time, ] and [ the ranks, " +
  "the arrows pan, Shift + arrows select, Enter zooms to the selection, and 0 shows all.";

/**
 * How faithful the picture is.
 * @param {ReportData} data
 */
function timelineCaveats({timeline, summary: {mpi, coverage}, run}) {
  const {event_count, has_events, hidden_events, stride, lanes, lack} = timeline;
  const events = counted(event_count, "event");
  const gap = coverage.only_totals;
  const reasons = [...new Set(lanes.map((lane) => lane.why_dropped))].filter(Boolean);
  return sentences([
    lack && `Nothing to show: ${lack}.`,
    has_events ? `${events}.` : `Aggregated: ${events} are added up in cells. To see each event ` +
      "and its other end, choose a shorter span with pak report --from and --to.",
    lanes.length && "Where several share a pixel, its height is divided by their times.",
    mpi && "The axis also covers MPI_Init and MPI_Finalize, unlike the run time.",
    run.windowed && "Only the span given with --from and --to is here.",
    stride > 1 && `Only one rank in ${stride} is shown, with each component's first and those ` +
      "that are named above.",
    coverage.filtered && `${counted(coverage.filtered, "event")} that the settings filtered out ` +
      "count to what is around them.",
    hidden_events && `${counted(hidden_events, "event")} of further threads are not shown.`,
    coverage.dropped && `The traces lack ${counted(coverage.dropped, "dropped event")}` +
      (gap ? `, from ${formatSpan({from: 1e9 * gap.from, to: 1e9 * gap.to})}` : "") +
      (reasons.length ? `: ${reasons.join(", and ")}.` : "."),
  ]);
}

/** @param {string} colour @param {string} hatch */
function hatching(colour, hatch) {
  return `repeating-linear-gradient(-45deg, ${colour} 0 3px, ${hatch} 3px 4px)`;
}

/**
 * @param {Viewport} viewport
 * @param {import("./timeline_paint.js").Colouring} colouring
 */
function timelineLegend({timeline: {kinds}, lanes, shares}, {looks, groupOf}) {
  const isThere = (/** @type {number} */ kind) => shares[kind] > 1e-12;
  const entries = looks
    .filter((_, group) => groupOf.some((each, kind) => each === group && isThere(kind)))
    .map(({label, colour, hatch}) =>
      [label, hatch && hatch.startsWith("var") ? hatching(colour, hatch) : colour]);
  if (kinds.some(({open}, kind) => open && isThere(kind)))
    entries.push(["has not ended", hatching("var(--card)", "var(--ink)")]);
  if (lanes.some(({events}) => events.some(({encloses}) => encloses)))
    entries.push(["enclosing events", "var(--rim)"]);
  return legend([...entries, ...lanes.map(({component}) => swatchOf("component", component))]);
}

/** @param {Viewport} viewport @param {Subject} subject */
function otherEnds(viewport, {lanes: [lane], event}) {
  const ends = event ? linksOf(lane, event).map(([, other]) => other) : [];
  const links = ends.slice(0, OTHER_ENDS_LISTED).map((end) => {
    const there = eventOfEnd(end);
    const text = `${end.arrives ? "to" : "from"} ${there ? `${kindName(there.kind)} on ` : ""}` +
      `rank ${laneName(end.lane)}`;
    const view = () => viewport.stateRevealing({...end, event: there});
    return html("li", {}, [link(text, "timeline", view)]);
  });
  if (ends.length > links.length)
    links.push(html("li", {}, [`and ${ends.length - links.length} more`]));
  return links.length ? [html("ul", {class: "ends", "aria-label": "Other ends"}, links)] : [];
}

/** @param {Viewport} viewport */
function viewButtons(viewport) {
  /** @type {(text: string, label: string, view: () => Partial<View>) => HTMLElement} */
  const showing = (text, label, view) => button(text, label, () => viewport.show(view()));
  const ofRanks = [
    showing("+", "Fewer ranks", () => viewport.zoomedLanes(2)),
    showing("−", "More ranks", () => viewport.zoomedLanes(0.5)),
    showing("↑", "Lower ranks", () => viewport.panned(0, -0.5)),
    showing("↓", "Higher ranks", () => viewport.panned(0, 0.5)),
  ];
  return [
    html("span", {}, ["Time",
      showing("+", "Zoom in", () => viewport.zoomed(2)),
      showing("−", "Zoom out", () => viewport.zoomed(0.5)),
      showing("←", "Earlier", () => viewport.panned(-0.5, 0)),
      showing("→", "Later", () => viewport.panned(0.5, 0))]),
    html("span", {}, ["Ranks", ...ofRanks]),
    showing("Show all", "Show all", () => viewport.whole),
  ];
}

/** @param {Viewport} viewport */
function describeView({lanes, view: {from, to, first, last}}) {
  const [start, end] = [from, to].map((time) => formatMoment(time, (to - from) / 1000));
  return `${start} to ${end}, ${rangeOfLanes(lanes.slice(first, last))}`;
}

/** @param {ReportData} data @param {Places} places */
export function addTimeline(data, places) {
  const {viewport} = places;
  if (!viewport.lanes.length) {
    addSection("timeline", "Timeline", [note(timelineCaveats(data))]);
    return;
  }
  const {kinds} = data.timeline;
  const timeline = new TimelinePlot(viewport, markLists(data));
  const scheme = choice("Colour by", "timeline.colour",
    [["name", "name"], ["family", "kind of event"], ["component", "component"]]);
  const [status, key] = [html("output"), html("div")];
  const details = html("div", {class: "details", "aria-live": "polite"});
  const caveats = note(timelineCaveats(data));
  if (viewport.opening.to < viewport.whole.to)
    caveats.append(" The end, in which no event starts or stops, is left out at first.");
  if (data.summary.coverage.dropped)
    caveats.append(" ", places.link("Show the newest events", lastMoments(data, null)));
  addSection("timeline", "Timeline", [
    html("div", {class: "toolbar"}, [scheme.node, ...viewButtons(viewport), status]),
    timeline.node, key, details, caveats, note(TIMELINE_HELP),
  ]);

  let colouring = colouringOf(kinds, scheme.value());
  const redraw = () => {
    timeline.draw(colouring);
    const subject = timeline.selectedSubject();
    const [{lanes}] = timeline.frame.rows;
    status.value =
      describeView(viewport) + (lanes.length > 1 ? `; ${lanes.length} lanes to a row` : "");
    refill(details, subject
      ? [...tipContent(describeSubject(kinds, timeline.frame, subject)),
        ...otherEnds(viewport, subject)]
      : [], timeline.node);
  };
  watch(["timeline.colour"], () => {
    colouring = colouringOf(kinds, scheme.value());
    key.replaceChildren(timelineLegend(viewport, colouring));
  });
  watch(["timeline.colour", ...VIEW_KEYS], redraw);
  listenForInput(timeline);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  new ResizeObserver(() => {
    const {frame, node} = timeline;
    if (frame.gutter + frame.width !== node.clientWidth) redraw();
  }).observe(timeline.node);
}
