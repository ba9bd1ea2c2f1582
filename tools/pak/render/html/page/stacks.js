// The ranks' native stacks, merged. Frames that the same ranks share are one box, and a fork
// starts new ones.
import {addSection, html, note, prose, scroller} from "./dom.js";
import {counted, sentences} from "./format.js";
import {lastMoments} from "./places.js";
import {childrenIn} from "./tree.js";

/** @param {Stacks["culprits"][0]} culprit */
function culpritLine(culprit) {
  const {ranks, file, line, ending} = culprit;
  return html("p", {class: "culprit"}, [
    html("b", {}, [html("code", {}, [culprit.function]), " at ",
      html("code", {}, [line === null ? file : `${file}:${line}`])]),
    html("br"), `Culprit: ${ranks}, `, ...prose(ending),
  ]);
}

/** @param {ReportData} data @param {Places} places */
function stackTree(data, places) {
  const {nodes} = data.stacks;
  const childrenOf = childrenIn(nodes.map(({parent}) => parent));

  /** @type {(parent: number | null) => HTMLElement} */
  const branches = (parent) => html("ul", {}, childrenOf(parent).map((first) => {
    const chain = [first];
    while (childrenOf(chain[chain.length - 1]).length === 1)
      chain.push(childrenOf(chain[chain.length - 1])[0]);
    const [{ranks, rank, count, culprit}, last] = [nodes[first], chain[chain.length - 1]];
    const isCulprit = culprit && nodes[last].end;
    return html("li", {}, [
      html("div", {class: isCulprit ? "frames culprit" : "frames"}, [
        html("small", {}, [
          places.link(ranks, lastMoments(data, rank)),
          count > 1 ? ` (${counted(count, "rank")})` : "", isCulprit ? ", culprit" : "",
        ]),
        ...chain.map((index) => (nodes[index].end ? html("b", {}, prose(nodes[index].text))
          : html("code", {}, [nodes[index].text]))),
      ]),
      ...(childrenOf(last).length ? [branches(last)] : []),
    ]);
  }));
  return scroller("Merged stacks", html("div", {class: "tree"}, [branches(null)]));
}

/** @param {ReportData} data @param {Places} places */
export function addStacks(data, places) {
  const {nodes, culprits, without_stack, left_out} = data.stacks;
  if (!nodes.length || data.diagnosis.verdict === "finished") return;
  addSection("stacks", "Stacks", [
    ...culprits.map(culpritLine),
    stackTree(data, places),
    note(sentences([
      "Callers stand above what they call. Culprits come first, and then the odd ones out.",
      without_stack && `${counted(without_stack, "rank")} left no stack.`,
      left_out && `${counted(left_out, "further rank")} are listed only by pak hang --all.`,
    ])),
  ]);
}
