// Draws the review of pairs. What happens on a click is given as `actions`.

import { button, byId, count, drawOnChange, element, plural } from "./review-common.js";

const UNSURE = "?";
export const KEYS = { conflict: "C", duplicate: "D", related: "R", neutral: "N", [UNSURE]: "?" };
const LISTS = { findings: "Findings", others: "Others", marked: "Marked", doubtful: "Second look" };

export function wordFor(label, task) {
  const neutral = task === "conflicts" ? "neither" : "not a duplicate";
  return { neutral, [UNSURE]: "unsure" }[label] ?? label;
}

// A sheet may spell a verdict in other ways, such as "yes".
const verdictOf = ({ mark, label }) => (Object.hasOwn(KEYS, mark) ? mark : label || mark);
const tag = (line, task) => element("span", { className: `tag ${line.label}` }, wordFor(verdictOf(line), task));
const note = (...children) => element("p", { className: "note" }, ...children);

function estimate({ left, marks }) {
  const [sought] = Object.keys(marks);
  if (left < 0.5) return `Probably no ${sought} is left among the candidates.`;
  const rounded = Math.round(Number(left.toPrecision(2)));
  return `About ${plural(rounded, sought)} may be left to find.`;
}

function drawHeader(overview) {
  const { task, marks, open_findings: open } = overview;
  const done = overview.lists.marked.filter((line) => line.mark).length;
  const settled = Object.values(marks).reduce((sum, number) => sum + number, 0);
  const kinds = Object.entries({ ...marks, [UNSURE]: done - settled }).filter(([, number]) => number);
  const split = kinds.map(([label, number]) => `${wordFor(label, task)}: ${count(number)}`).join(", ");
  document.title = byId("title").textContent = `Review of ${task} in “${overview.folder}”`;
  Object.assign(byId("progress"), { max: done + open || 1, value: open ? done : done || 1 });
  byId("tally").textContent = `${count(done)} marked${split && ` (${split})`}, ${plural(open, "finding")} to go`;
  byId("estimate").textContent = estimate(overview);
}

function sideOf({ id, pieces, place }, task) {
  const name = place.url ? element("a", { href: place.url, target: "_blank", rel: "noreferrer" }, id) : id;
  const text = pieces.map(([piece, differs]) => (differs ? element("mark", {}, piece) : piece));
  const neighbours = Object.entries({ Before: place.before, After: place.after }).filter(([, other]) => other);
  const context = neighbours.map(([where, other]) => note(`${where}: `, element("b", {}, other.id), ` ${other.text}`));
  return element(
    "section",
    { className: "side" },
    element("h2", { className: "id" }, name),
    element("p", { className: "place" }, place.facts.join(" · ")),
    element("div", { className: `text ${task}`, dir: "auto" }, ...(task === "duplicates" ? withTitle(text) : text)),
    context.length && element("details", {}, element("summary", {}, "The requirements around it"), ...context),
  );
}

// A report's first line is its title.
function withTitle(nodes) {
  const end = nodes.findIndex((node) => (node.textContent ?? node).includes("\n"));
  if (end < 0) return [element("strong", {}, ...nodes)];
  const [tail, ...body] = (nodes[end].textContent ?? nodes[end]).split("\n");
  return [element("strong", {}, ...nodes.slice(0, end), tail), body.join("\n"), ...nodes.slice(end + 1)];
}

function opinionOn(card, overview) {
  const { task, marks } = overview;
  const [sought] = Object.keys(marks);
  if (card.mark) {
    const doubt =
      card.suggested && ` Your other marks suggest “${wordFor(card.suggested, task)}”. Mark it again to settle that.`;
    return ["Marked ", tag(card, task), doubt];
  }
  if (card.score === null) return ["Not marked"];
  const isOtherFinding = task === "conflicts" && card.suggested === "duplicate";
  const percent = Math.min(99, Math.max(1, Math.round(100 * card.score)));
  return [isOtherFinding ? "Possibly a duplicate" : `Chance of a ${sought}: ${percent}%`];
}

function drawRemarks(card, overview) {
  const remarks = Object.entries(card.other_notes);
  byId("opinion").replaceChildren(...opinionOn(card, overview), card.reason && ` · ${card.reason}`);
  byId("outdated").hidden = !card.is_outdated;
  byId("remarks").replaceChildren(...remarks.map(([name, text]) => note(`${name}: ${text}`)));
}

function endOf(list, overview, actions) {
  const { open_findings: findings, open_others: others, lists } = overview;
  const skipped = { findings, others }[list];
  const done = {
    findings: "No finding is left to mark.",
    others: "No other candidate is left.",
    marked: "Nothing is marked yet.",
  };
  const offers = [
    [skipped, list, `Go back to the ${count(skipped ?? 0)} skipped`],
    [list !== "findings" && findings, "findings", "Go to the findings"],
    [list !== "others" && others, "others", "Go on with the likeliest other candidates"],
    [
      list !== "doubtful" && lists.doubtful.length,
      "doubtful",
      `Take a second look at ${plural(lists.doubtful.length, "mark")}`,
    ],
  ].filter(([isOffered]) => isOffered);
  return [
    element(
      "h2",
      {},
      skipped ? "Only skipped pairs are left here." : (done[list] ?? "No other mark needs a second look."),
    ),
    note(estimate(overview), " Your marks are saved. Run the scan again to bring its report up to date."),
    element(
      "div",
      { className: "buttons" },
      ...offers.map(([, name, text]) => button(() => actions.openList(name), {}, text)),
    ),
  ];
}

function lineOf(line, current, task, actions) {
  const ids = element("span", { className: "id" }, line.ids.join(" · "));
  const remark = line.note ? `Note: ${line.note}` : line.opening;
  const properties = { ariaCurrent: line.key === current ? "true" : null };
  const parts = [ids, " ", line.mark && tag(line, task), element("span", { className: "opening" }, remark)];
  return element(
    "li",
    {},
    button(() => actions.openPair(line.key), properties, ...parts),
  );
}

// Gives the function that draws the page for an overview, the name of the open list, and the card, if any.
export function viewWith(actions) {
  const drawSides = drawOnChange((sides, task) => {
    byId("sides").replaceChildren(...sides.map((side) => sideOf(side, task)));
  });
  const drawEnd = drawOnChange((list, overview) => byId("end").replaceChildren(...endOf(list, overview, actions)));
  const drawVerdicts = drawOnChange((labels, task) => {
    const verdict = (label) => {
      const word = element("span", {}, wordFor(label, task));
      return button(() => actions.mark(label), { value: label }, word, " ", element("kbd", {}, KEYS[label]));
    };
    byId("verdicts").replaceChildren(...labels.map(verdict));
  });
  const drawTabs = drawOnChange((sizes, list) => {
    const tab = ([name, title]) => {
      const properties = {
        ariaCurrent: name === list ? "true" : null,
        hidden: name === "doubtful" && !sizes[name] && name !== list,
      };
      return button(() => actions.openList(name), properties, `${title} `, element("small", {}, count(sizes[name])));
    };
    byId("tabs").replaceChildren(...Object.entries(LISTS).map(tab));
  });
  const drawList = drawOnChange((lines, current, task) => {
    byId("list").replaceChildren(...lines.map((line) => lineOf(line, current, task, actions)));
  });

  return (overview, list, card) => {
    const { task, lists, open_findings: findings, open_others: others } = overview;
    drawHeader(overview);
    if (card) {
      drawSides(card.sides, task);
      drawRemarks(card, overview);
    } else {
      drawEnd(list, overview);
    }
    drawVerdicts(overview.verdicts, task);
    drawTabs({ findings, others, marked: lists.marked.length, doubtful: lists.doubtful.length }, list);
    drawList(lists[list], card?.key, task);
    for (const verdict of byId("verdicts").children) verdict.ariaPressed = verdict.value === (card && verdictOf(card));
    byId("end").hidden = Boolean(card);
    byId("card").hidden = byId("controls").hidden = byId("skip").hidden = !card;
    byId("clear").hidden = !card?.mark;
  };
}
