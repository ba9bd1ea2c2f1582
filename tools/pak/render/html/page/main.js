import {addBalance} from "./balance.js";
import {addDiagnosis} from "./diagnosis.js";
import {part} from "./dom.js";
import {addFindings} from "./findings.js";
import {addSteps} from "./steps.js";
import {addTimeline} from "./timeline.js";
import {addTimers} from "./timers.js";
import {addTraffic} from "./traffic.js";

/** @param {ReportData} data */
function showReport(data) {
  const {id, start_time, version} = data.run;
  const started = start_time.replace(/T(\d\d:\d\d).*Z/, " $1 UTC");
  document.title = `${id}: pak report`;
  part("#run").append([id, started, data.diagnosis.verdict].filter(Boolean).join(" · "));
  part("footer").append(`Written by pak ${version}.`);
  addDiagnosis(data.diagnosis);
  addFindings(data.summary);
  addTimeline(data);
  addBalance(data.summary);
  addSteps(data.steps);
  addTimers(data.summary);
  addTraffic(data);
}

showReport(JSON.parse(part("#data").textContent || ""));
