// A table that sorts by any column. Its rows may form a tree, which folds and sorts by level.
import {changeState, numbersOf, stateOf, watch} from "./address.js";
import {button, html, refill, scroller} from "./dom.js";
import {counted} from "./format.js";
import {childrenIn} from "./tree.js";

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: T) => string | number | null} value what it sorts by
 * @property {(row: T) => (Node | string)[] | string} [show] without it, the value is a name
 * @property {(row: T) => Node | string} [link] that name as a link
 */

/**
 * @template T
 * @typedef {object} TableOptions
 * @property {string} key under which the address keeps its view
 * @property {string} label
 * @property {Column<T>[]} columns
 * @property {T[]} rows
 * @property {(row: T) => number | null} [parentOf] an earlier row
 * @property {string} [sort] a column's title, after a minus for the largest first
 * @property {{key: string, text: (row: T) => string}} [search] keeps the rows with that key's text
 */

const ROWS_AT_ONCE = 500;

/**
 * @template T
 * @param {string} title
 * @param {(row: T) => number | null} value
 * @param {(value: number | null) => string} format
 * @returns {Column<T>}
 */
export function figureColumn(title, value, format) {
  return {title, value, show: (row) => format(value(row))};
}

/** @param {string | number | null} a @param {string | number | null} b */
function compareCells(a, b) {
  if (typeof a === "string" && typeof b === "string") return a.localeCompare(b);
  return Number(a === null ? -1 : a) - Number(b === null ? -1 : b);
}

/** @template T */
class Table {
  /** @param {TableOptions<T>} options */
  constructor(options) {
    const {key, label, columns, rows, parentOf, search} = options;
    this.options = options;
    this.parents = rows.map(parentOf || (() => null));
    this.childrenOf = childrenIn(this.parents);
    this.heads = columns.map((column) => html("th", column.show ? {} : {class: "name"},
      [button(column.title, `Sort by ${column.title}`, () => this.sortBy(column))]));
    this.body = html("tbody");
    this.node = scroller(label,
      html("table", {}, [html("thead", {}, [html("tr", {}, this.heads)]), this.body]));
    watch([`${key}.sort`, `${key}.folded`, `${key}.all`, search ? search.key : ""],
      () => this.fill());
  }

  sorting() {
    const {key, columns, sort} = this.options;
    const text = stateOf(`${key}.sort`) || sort || "";
    const column = columns.find(({title}) => title === text.replace(/^-/, ""));
    return {column, descends: text.startsWith("-")};
  }

  /**
   * Figures start with the largest, and names with A.
   * @param {Column<T>} column
   */
  sortBy(column) {
    const before = this.sorting();
    const descends = before.column === column ? !before.descends : Boolean(column.show);
    changeState({[`${this.options.key}.sort`]: (descends ? "-" : "") + column.title});
  }

  // The rows that a search finds, with those above them; null without a search.
  found() {
    const {rows, search} = this.options;
    const wanted = (search && stateOf(search.key) || "").trim().toLowerCase();
    if (!search || !wanted) return null;
    const found = rows.map((row) => search.text(row).toLowerCase().includes(wanted));
    for (let index = rows.length - 1; index >= 0; index--) {
      const parent = this.parents[index];
      if (found[index] && parent !== null) found[parent] = true;
    }
    return found;
  }

  /** @param {Set<number>} folded @param {boolean[] | null} found */
  visibleRows(folded, found) {
    const {column, descends} = this.sorting();
    const values = this.options.rows.map(column ? column.value : () => 0);
    /** @type {(parent: number | null, depth: number) => {index: number, depth: number}[]} */
    const stacked = (parent, depth) => this.childrenOf(parent)
      .filter((index) => !found || found[index])
      .sort((a, b) => (descends ? -1 : 1) * compareCells(values[a], values[b]))
      .reverse().map((index) => ({index, depth}));
    const visible = [];
    const pending = stacked(null, 0);
    for (let next = pending.pop(); next; next = pending.pop()) {
      visible.push(next);
      if (!folded.has(next.index))
        for (const child of stacked(next.index, next.depth + 1)) pending.push(child);
    }
    return visible;
  }

  fill() {
    const {key, columns} = this.options;
    const {column, descends} = this.sorting();
    this.heads.forEach((head, i) => (columns[i] === column
      ? head.setAttribute("aria-sort", descends ? "descending" : "ascending")
      : head.removeAttribute("aria-sort")));
    const found = this.found();
    const folded = new Set(found ? [] : numbersOf(`${key}.folded`));
    const rows = this.visibleRows(folded, found);
    const shown = stateOf(`${key}.all`) ? rows : rows.slice(0, ROWS_AT_ONCE);
    const lines = shown.map(({index, depth}) => this.line(index, depth, found ? null : folded));
    const more = `Show the other ${counted(rows.length - shown.length, "row")}`;
    const last = shown.length < rows.length
      ? button(more, more, () => changeState({[`${key}.all`]: 1}))
      : !rows.length && "No name matches.";
    if (last)
      lines.push(html("tr", {}, [html("td", {class: "last", colspan: columns.length}, [last])]));
    refill(this.body, lines, this.node);
  }

  /** @param {number} index @param {number} depth @param {Set<number> | null} folded */
  line(index, depth, folded) {
    const row = this.options.rows[index];
    const cells = this.options.columns.map(({title, value, show, link}) => {
      const shown = show ? show(row) : [link ? link(row) : `${value(row)}`];
      if (shown[0] instanceof HTMLAnchorElement) shown[0].dataset.key = `${title} ${index}`;
      const content = typeof shown === "string" ? [shown] : shown;
      return html("td", show ? {} : {class: "name"}, show ? content : [html("div", {}, content)]);
    });
    if (this.options.parentOf) {
      const fold =
        folded && this.childrenOf(index).length ? this.foldButton(index, folded) : html("span");
      fold.className = "fold";
      fold.style.marginLeft = `${14 * Math.min(depth, 16)}px`;
      cells[0].prepend(fold);
    }
    return html("tr", {}, cells);
  }

  /** @param {number} index @param {Set<number>} folded */
  foldButton(index, folded) {
    const others = () => [...folded].filter((each) => each !== index);
    const node = button("", "Fold or unfold", () => changeState(
      {[`${this.options.key}.folded`]: folded.has(index) ? others() : [...folded, index]}));
    node.setAttribute("aria-expanded", String(!folded.has(index)));
    node.dataset.key = `${index}`;
    return node;
  }
}

/**
 * @template T
 * @param {TableOptions<T>} options
 */
export function table(options) {
  return new Table(options).node;
}
