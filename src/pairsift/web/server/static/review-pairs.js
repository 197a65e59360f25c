// The review of pairs. The pair on the page changes only when the reviewer moves on, whatever happens elsewhere.

import { byId, inTurn, isBusy, onKeys, poll, request, save, say, whileBusy } from "./review-common.js";
import { KEYS, viewWith, wordFor } from "./review-pairs-view.js";

// What belongs to this tab. It outlives a reload.
const tab = {
  list: "findings",
  skipped: [],
  visited: [],
  undoable: [],
  ...JSON.parse(sessionStorage.getItem("pairs")),
};
addEventListener("pagehide", () => sessionStorage.setItem("pairs", JSON.stringify(tab)));

let overview;
let card = null;
let savedNote = ""; // what the note's box held before the reviewer typed in it

const noteBox = byId("note");
const hasUnsavedNote = () => card !== null && noteBox.value.trim() !== asOneLine(savedNote);
const asOneLine = (text) => text.replace(/\s*[\r\n]\s*/g, " ").trim();
const namesOf = ({ sides }) => sides.map((side) => side.id).join(" and ");

// Showing

async function fetchOverview() {
  overview = await request("GET", `/overview?skipped=${tab.skipped.length}`);
}

async function show(key) {
  const next = key ? await request("GET", `/pairs/${key}`) : null;
  const isOther = next?.key !== card?.key;
  if (isOther || !hasUnsavedNote()) {
    savedNote = next?.note ?? "";
    if (isOther || noteBox.value.trim() !== asOneLine(savedNote)) noteBox.value = asOneLine(savedNote);
  }
  card = next;
  draw(overview, tab.list, card);
  byId("undo").disabled = !tab.undoable.length;
  byId("back").disabled = !tab.visited.length;
  if (isOther) scrollTo(0, 0);
}

async function refresh() {
  await fetchOverview();
  await show(card?.key);
}

function nextKey() {
  const keys = overview.lists[tab.list].map((line) => line.key);
  if (tab.list === "marked") return keys[keys.indexOf(card?.key) + 1] ?? keys[0];
  return keys.find((key) => !tab.skipped.includes(key));
}

async function moveTo(key) {
  if (card && card.key !== key) tab.visited.push(card.key);
  await show(key);
}

// Saving

// After a refusal the page shows what is stored, so that doing the same again is a decision to replace it.
async function put(key, cell, text, seen) {
  try {
    await save("PUT", `/pairs/${key}/${cell}`, { text, seen });
  } catch (error) {
    await refresh().then(joinNotes, () => {});
    throw error;
  }
}

// Of two notes that were typed at the same time, neither is lost.
function joinNotes() {
  if (!card || card.note === savedNote) return;
  noteBox.value = [asOneLine(card.note), noteBox.value.trim()].filter(Boolean).join("; ");
  savedNote = card.note;
}

async function saveNote() {
  if (!hasUnsavedNote()) return;
  const text = noteBox.value.trim();
  await put(card.key, "note", text, savedNote);
  savedNote = text;
  say(`Saved the note on ${namesOf(card)}.`);
}

// A key that is pressed before the next pair shows was not meant for that pair, and is dropped.
function action(step) {
  return (...given) => {
    if (isBusy() || !overview) return;
    const seen = card;
    whileBusy(async () => {
      await saveNote();
      await step(seen, ...given);
    });
  };
}

const mark = action(async (seen, label) => {
  if (!seen || (!label && !seen.mark)) return;
  await put(seen.key, "mark", label, seen.mark);
  card = { ...card, mark: label };
  tab.undoable.push({ key: seen.key, list: tab.list, before: seen.mark, after: label });
  say(`Saved ${namesOf(seen)}: ${label ? wordFor(label, overview.task) : "no mark"}.`);
  await fetchOverview();
  await moveTo(label && tab.list !== "marked" ? nextKey() : seen.key);
});

const undo = action(async () => {
  const last = tab.undoable.at(-1);
  if (!last) return;
  tab.list = last.list;
  await moveTo(last.key).catch((error) => {
    if (error.isOutdated) tab.undoable.pop(); // or it would block the earlier ones
    throw error;
  });
  const isStillOurs = card.mark === last.after;
  if (isStillOurs) await put(last.key, "mark", last.before, last.after);
  tab.undoable.pop();
  say(
    isStillOurs ? `Undid the mark on ${namesOf(card)}.` : "Not undone: this mark was changed elsewhere.",
    !isStillOurs,
  );
  await refresh();
});

const skip = action(async (seen) => {
  if (!seen) return;
  if (tab.list !== "marked" && !tab.skipped.includes(seen.key)) tab.skipped.push(seen.key);
  await fetchOverview();
  await moveTo(nextKey());
});

const back = action(async () => {
  if (tab.visited.length) await show(tab.visited.pop());
});

const openPair = action((seen, key) => moveTo(key));

const openList = action(async (seen, name) => {
  Object.assign(tab, { list: name, skipped: [] });
  await fetchOverview();
  await moveTo(overview.lists[name][0]?.key);
});

// Wiring

const draw = viewWith({ mark, openPair, openList });
const clear = () => mark("");
for (const [id, run] of Object.entries({ undo, skip, back, clear })) byId(id).addEventListener("click", () => run());

onKeys(() => {
  const keys = { u: undo, x: clear, s: skip, arrowright: skip, arrowleft: back, w: () => noteBox.focus() };
  for (const [position, label] of (overview?.verdicts ?? []).entries()) {
    keys[KEYS[label].toLowerCase()] = keys[position + 1] = () => mark(label);
  }
  return keys;
});

// A button that kept the focus after a click would mark the next pair when Space is pressed to scroll.
byId("verdicts").addEventListener("mousedown", (event) => event.preventDefault());
byId("verdicts").addEventListener("click", () => noteBox.blur());

noteBox.addEventListener("keydown", (event) => {
  if (event.key === "Escape") noteBox.value = asOneLine(savedNote);
  if (["Enter", "Escape"].includes(event.key) && !event.isComposing) noteBox.blur();
});
noteBox.addEventListener("blur", () => inTurn(saveNote));
addEventListener("beforeunload", (event) => hasUnsavedNote() && event.preventDefault());

whileBusy(async () => {
  await fetchOverview();
  await show(nextKey());
});
poll(refresh);
