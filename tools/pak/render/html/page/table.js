// A table that sorts by any column. Its rows may form a tree, which folds and sorts by level.
import {button, html} from "./dom.js";
import {counted} from "./format.js";

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: T) => string | number | null} value what it sorts by
 * @property {(row: T) => (Node | string)[] | string} [show] without it, the value is a name
 */

const ROWS_AT_ONCE = 500;

/** @param {string | number | null} a @param {string | number | null} b */
function compareCells(a, b) {
  if (typeof a === "string" && typeof b === "string") return a.localeCompare(b);
  return Number(a === null ? -1 : a) - Number(b === null ? -1 : b);
}

/** @template T */
export class Table {
  /** @param {Column<T>[]} columns @param {T[]} roots @param {(row: T) => T[]} [childrenOf] */
  constructor(columns, roots, childrenOf) {
    this.columns = columns;
    this.roots = roots;
    this.childrenOf = childrenOf;
    /** @type {Set<T>} */
    this.folded = new Set();
    /** @type {(a: T, b: T) => number} */
    this.order = () => 0;
    this.limit = ROWS_AT_ONCE;
    this.heads = columns.map((column, i) => html("th", column.show ? {} : {class: "name"},
      [button(column.title, `Sort by ${column.title}`, () => this.sortBy(i))]));
    this.body = html("tbody");
    this.node = html("div", {class: "scroll"},
      [html("table", {}, [html("thead", {}, [html("tr", {}, this.heads)]), this.body])]);
    this.fill();
  }

  /**
   * Figures start with the largest, and names with A.
   * @param {number} index
   */
  sortBy(index) {
    const {value, show} = this.columns[index];
    const before = this.heads[index].getAttribute("aria-sort");
    const ascends = before ? before === "descending" : !show;
    for (const head of this.heads) head.removeAttribute("aria-sort");
    this.heads[index].setAttribute("aria-sort", ascends ? "ascending" : "descending");
    this.order = (a, b) => (ascends ? 1 : -1) * compareCells(value(a), value(b));
    this.fill();
  }

  visibleRows() {
    /** @type {(rows: T[], depth: number) => {row: T, depth: number}[]} */
    const stacked = (rows, depth) =>
      [...rows].sort(this.order).reverse().map((row) => ({row, depth}));
    const visible = [];
    const pending = stacked(this.roots, 0);
    for (let next = pending.pop(); next; next = pending.pop()) {
      visible.push(next);
      if (this.childrenOf && !this.folded.has(next.row))
        for (const child of stacked(this.childrenOf(next.row), next.depth + 1)) pending.push(child);
    }
    return visible;
  }

  fill() {
    const rows = this.visibleRows();
    this.body.replaceChildren();
    for (const {row, depth} of rows.slice(0, this.limit)) this.body.append(this.line(row, depth));
    if (rows.length <= this.limit) return;
    const label = `Show the other ${counted(rows.length - this.limit, "row")}`;
    const more = button(label, label, () => {
      this.limit = Infinity;
      this.fill();
    });
    this.body.append(html("tr", {}, [html("td", {class: "name"}, [more])]));
  }

  /** @param {T} row @param {number} depth */
  line(row, depth) {
    const cells = this.columns.map(({value, show}) => {
      if (!show) return html("td", {class: "name", title: `${value(row)}`}, [`${value(row)}`]);
      const shown = show(row);
      return html("td", {}, typeof shown === "string" ? [shown] : shown);
    });
    if (this.childrenOf) {
      const fold = this.childrenOf(row).length ? this.foldButton(row) : html("span");
      fold.className = "fold";
      fold.style.marginLeft = `${14 * Math.min(depth, 16)}px`;
      cells[0].prepend(fold);
    }
    return html("tr", {}, cells);
  }

  /** @param {T} row */
  foldButton(row) {
    const node = button("", "Fold or unfold", () => {
      if (!this.folded.delete(row)) this.folded.add(row);
      this.fill();
    });
    node.setAttribute("aria-expanded", String(!this.folded.has(row)));
    return node;
  }
}
