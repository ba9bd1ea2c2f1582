// What `pak hang` says of a run that has not finished, and its wait graph.
import {addSection, html, note, prose, scroller} from "./dom.js";
import {graph} from "./graph.js";
import {lastMoments} from "./places.js";

/** @param {Diagnosis} diagnosis */
function waitGraph({boxes, arrows}) {
  return graph("Wait graph",
    boxes.map(({label, culprit}) => ({
      lines: label.replace(/` for /g, "`\nfor ").split("\n"), style: culprit ? "culprit" : "",
    })),
    arrows.map(({from, to, choice, cycle}) =>
      ({from, to, style: `${choice ? "choice" : ""} ${cycle ? "cycle" : ""}`})));
}

/** @param {ReportData} data @param {Places} places */
export function addDiagnosis(data, places) {
  const {diagnosis, culprits} = data;
  if (diagnosis.verdict === "finished") return;
  const reasons = `${diagnosis.verdict}: ${diagnosis.reason}`.trim().split(/\n(?! )/);
  const links = culprits.map((rank) => places.link(`rank ${rank}`, lastMoments(data, rank)))
    .filter((node) => typeof node !== "string").flatMap((node) => [", ", node]).slice(1);
  const columns = [html("div", {}, [
    html("div", {class: "reason"}, reasons.map((text) => html("p", {}, prose(text)))),
    ...(links.length ? [html("p", {}, ["Show in the timeline: ", ...links])] : []),
    ...diagnosis.notes.split("\n").filter(Boolean).map(note),
  ])];
  if (diagnosis.arrows.length)
    columns.push(html("div", {}, [
      waitGraph(diagnosis),
      note("An arrow means “waits for”; a dashed one, for any one of them. " +
        "Culprits have a thick red frame."),
    ]));
  const section = addSection("diagnosis", "Diagnosis", [
    html("div", diagnosis.boxes.length > 6 ? {} : {class: "columns"}, columns),
    html("details", {}, [
      html("summary", {}, ["Where each rank stands"]),
      scroller("The output of pak hang", html("pre", {}, [diagnosis.text])),
    ]),
  ]);
  section.classList.toggle("alarm", diagnosis.finding);
}
