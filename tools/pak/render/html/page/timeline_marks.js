// The steps and model dates on the timeline's axis.
import {formatRange, formatSeconds, formatSpan} from "./format.js";
import {countBefore} from "./lanes.js";

/**
 * A mark stands for all up to the next, as some in between may have been left out.
 * @param {MarkList} list
 * @param {number} end
 * @returns {MarkList}
 */
function withoutGaps({component, marks}, end) {
  return {
    component,
    marks: marks.map((mark, i) => {
      const next = marks[i + 1];
      if (mark.last === null) return {...mark, to: next ? next.from : end};
      return next && Number(next.first) > mark.last + 1
        ? {...mark, to: next.from, last: Number(next.first) - 1} : mark;
    }),
  };
}

/**
 * Steps first, as they have dates too.
 * @param {ReportData} data
 */
export function markLists({steps, timeline}) {
  return [...steps, ...timeline.model_dates].filter(({marks}) => marks.length)
    .map((list) => withoutGaps(list, timeline.end));
}

/**
 * Those of the lane's component, if it has any.
 * @param {MarkList[]} lists
 * @param {Lane} lane
 * @returns {MarkList | undefined}
 */
export function marksFor(lists, lane) {
  return lists.find(({component}) => component === lane.component) || lists[0];
}

/** @param {MarkList} list @param {number} time */
export function markAt({marks}, time) {
  const mark = marks[countBefore(marks.length, (i) => marks[i].from <= time) - 1];
  return mark && time < mark.to ? mark : null;
}

/** @param {Mark} mark */
export function markLabel({first, last, date}) {
  const steps = first !== null && last !== null && formatRange("step", first, last);
  return [steps, date].filter(Boolean).join(" · ");
}

/** @param {MarkList} list @param {Mark} mark @returns {Tip} */
export function describeMark({component}, mark) {
  return {
    title: markLabel(mark),
    rows: [["of", component], ["time", formatSpan(mark)],
      ["length", formatSeconds((mark.to - mark.from) / 1e9)]],
  };
}
