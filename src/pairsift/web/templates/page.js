"use strict";
// Searching, sorting and section links. A page is whole without them.

const element = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);
const count = (number) => number.toLocaleString("en");
const rowsOf = (table) => [...table.tBodies[0].rows];

// Searches and sort orders live in the history entry, so that Back and a reload bring back the same rows.
const view = history.state ?? { searches: {}, orders: {} };
const saveView = () => history.replaceState(view, "");
addEventListener("hashchange", saveView);

// Searching

const WITHIN_WORDS = new Set(["MARK", "B", "EM", "WBR"]);
const plain = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/\p{Pd}/gu, "-")
    .toLowerCase();

function textOf(node, withFolded) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (!(node instanceof HTMLElement) || node.hidden || node.matches(".print-only")) return " ";
  const isFolded = node.tagName === "DETAILS" && !node.open && !withFolded;
  const children = isFolded ? node.querySelectorAll(":scope > summary") : node.childNodes;
  const text = Array.from(children, (child) => textOf(child, withFolded)).join("");
  return WITHIN_WORDS.has(node.tagName) ? text : ` ${text} `;
}

// An id or a number matches only whole: QM-101 finds neither QM-1010 nor QM-101.2. Other words match anywhere.
function patternOf(word, ids) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const isWhole = /\d/.test(word) || ids.has(word);
  return new RegExp(isWhole ? `(?<![a-z\\d]|\\d[.,])${literal}(?!\\w|[.,-]\\d)` : literal);
}

function addSearch(box) {
  const table = document.getElementById(box.dataset.table);
  const ids = new Set(Array.from(table.querySelectorAll(".id"), (id) => plain(id.textContent.trim())));
  const status = element("span", { role: "status" });
  const showFolded = element("button", { type: "button" });
  const unfoldAll = element("button", { type: "button", hidden: !table.querySelector("details") });
  const bar = element("div", { className: "search" });
  box.replaceWith(bar);
  bar.append(box, unfoldAll, status, showFolded);
  let foldedMatches = [];

  function filter() {
    const query = box.value.trim();
    const words = plain(query)
      .split(/[\s"“”]+|[,;](?:\s|$)/)
      .filter(Boolean);
    const patterns = words.map((word) => patternOf(word, ids));
    const matches = (row, withFolded) => {
      const text = plain(Array.from(row.cells, (cell) => textOf(cell, withFolded)).join(""));
      return patterns.every((pattern) => pattern.test(text));
    };
    const rows = rowsOf(table);
    for (const row of rows) row.hidden = patterns.length > 0 && !matches(row, false);
    foldedMatches = rows.filter((row) => row.hidden && row.querySelector("details") && matches(row, true));
    const shown = rows.filter((row) => !row.hidden).length;
    const outcome = shown ? `Showing the ${count(shown)} of ${count(rows.length)} rows with` : "No row shows";
    status.textContent = query && `${outcome} “${query}”.`;
    showFolded.hidden = !foldedMatches.length;
    showFolded.textContent = `Show ${count(foldedMatches.length)} with it in folded text`;
    unfoldAll.textContent = table.querySelector("details:not([open])") ? "Unfold all" : "Fold all";
  }

  function unfold(rows, open) {
    for (const row of rows) for (const details of row.querySelectorAll("details")) details.open = open;
    filter();
  }

  showFolded.addEventListener("click", () => unfold(foldedMatches, true));
  unfoldAll.addEventListener("click", () => unfold(rowsOf(table), unfoldAll.textContent === "Unfold all"));
  box.addEventListener("input", () => {
    filter();
    view.searches[table.id] = box.value;
    saveView();
  });
  box.autocomplete = "off"; // or the browser would put back a text without filtering by it
  box.value = view.searches[table.id] ?? "";
  filter();
}

// Sorting

const collator = new Intl.Collator(undefined, { numeric: true });

function valueOf(cell) {
  const text = (cell?.dataset.value ?? cell?.textContent ?? "").trim();
  const number = Number(text.replace(/,(?=\d{3})|%$/g, ""));
  return { text, number: text ? number : NaN };
}

function sortRows(table, column, direction) {
  for (const head of table.tHead.rows[0].cells) head.ariaSort = head.cellIndex === column ? direction : null;
  const sign = direction === "ascending" ? 1 : -1;
  const keyed = rowsOf(table).map((row) => ({ row, ...valueOf(row.cells[column]) }));
  keyed.sort((a, b) => {
    if (!a.text || !b.text) return !a.text - !b.text; // blanks last, either way
    return sign * (isNaN(a.number - b.number) ? collator.compare(a.text, b.text) : a.number - b.number);
  });
  table.tBodies[0].append(...keyed.map(({ row }) => row));
}

function addSorting(table) {
  for (const head of table.tHead.rows[0].cells) {
    const button = element("button", { type: "button" });
    button.append(...head.childNodes);
    head.append(button);
    head.addEventListener("click", () => {
      const first = head.matches(".number") ? "descending" : "ascending";
      const direction = { ascending: "descending", descending: "ascending" }[head.ariaSort] ?? first;
      view.orders[table.id] = [head.cellIndex, direction];
      sortRows(table, head.cellIndex, direction);
      saveView();
    });
  }
  if (table.id && view.orders[table.id]) sortRows(table, ...view.orders[table.id]);
}

// Narrow screens, print and sections

function labelNumbers(table) {
  const heads = table.tHead?.rows[0].cells ?? [];
  for (const cell of table.querySelectorAll(":scope > tbody > tr > .number:not(:empty)")) {
    if (heads[cell.cellIndex]) cell.dataset.label = heads[cell.cellIndex].textContent.trim();
  }
}

function limitPrintedRows(table) {
  const limit = Number(table.dataset.printRows);
  const note = element("p", { className: "note print-only" });
  table.before(note);
  addEventListener("beforeprint", () => {
    const rows = rowsOf(table).filter((row) => !row.hidden);
    rows.forEach((row, position) => row.classList.toggle("unprinted", position >= limit));
    note.hidden = rows.length <= limit;
    note.textContent = `Only the first ${count(limit)} of these ${count(rows.length)} rows are printed.`;
  });
}

function addSectionLinks(headings) {
  const nav = element("nav", { ariaLabel: "Sections" });
  for (const [position, heading] of headings.entries()) {
    const title = heading.textContent.trim();
    const slug = "section-" + plain(title).replace(/[^\p{L}\p{N}]+/gu, "-");
    heading.id ||= document.getElementById(slug) ? `${slug}-${position}` : slug;
    const ownLink = element("a", { href: `#${heading.id}`, tabIndex: -1 });
    ownLink.append(...heading.childNodes);
    heading.append(ownLink);
    nav.append(element("a", { href: `#${heading.id}`, textContent: title }));
  }
  (document.querySelector(".cards") ?? document.querySelector("h1")).after(nav);
}

document.querySelectorAll("input[data-table]").forEach(addSearch);
document.querySelectorAll("table.sortable").forEach(addSorting);
document.querySelectorAll("table.stack").forEach(labelNumbers);
document.querySelectorAll("table[data-print-rows]").forEach(limitPrintedRows);
addSectionLinks([...document.querySelectorAll("h2")]);
