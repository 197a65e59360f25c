// The review of groups of problems: renaming, merging and dismissing.

import {
  button,
  byId,
  count,
  drawOnChange,
  element,
  onKeys,
  plural,
  poll,
  request,
  save,
  say,
  whileBusy,
} from "./review-common.js";

const PAGE_LENGTH = 50;
const WORDINGS_SHOWN = 3;

let latest; // the server's last answer
let length = PAGE_LENGTH;
let renaming = null; // the box in which a name is being typed. The list is not redrawn meanwhile
const selected = new Map(); // by number. It outlasts a search, so that groups can be gathered from several
const unfolded = new Set();
const undoable = JSON.parse(sessionStorage.getItem("groups")) ?? []; // each is a change's description and reversal
addEventListener("pagehide", () => sessionStorage.setItem("groups", JSON.stringify(undoable)));

// Changing

const put = ([number, field, body]) => save("PUT", `/groups/${number}/${field}`, body);

// `step` adds to its argument the requests that would reverse what it has done so far.
function change(description, step) {
  const reversal = [];
  return whileBusy(async () => {
    try {
      await step(reversal);
      say(`Saved: ${description}.`);
    } finally {
      if (reversal.length) undoable.push({ description, reversal });
      await refresh().catch(() => {});
    }
  });
}

const rename = (group, name, onSaved) =>
  change(`renamed #${group.number}`, async (reversal) => {
    const stored = await put([group.number, "name", { name, seen: group.name }]);
    reversal.push([group.number, "name", { name: group.name, seen: stored.name }]);
    onSaved();
  });

const dismiss = ({ number, name, dismissed }) =>
  change(`${dismissed ? "restored" : "dismissed"} “${name}”`, async (reversal) => {
    await put([number, "dismissed", { dismissed: !dismissed }]);
    reversal.push([number, "dismissed", { dismissed }]);
    selected.delete(number);
  });

const separate = (part, group) =>
  change(`separated “${part.name}”`, async (reversal) => {
    await put([part.number, "merged", { into: null, seen: group.number }]);
    reversal.push([part.number, "merged", { into: group.number }]);
  });

const bySize = (one, other) => other.reviews - one.reviews || one.number - other.number;
const largestFirst = () => [...selected.values()].sort(bySize);
const canMerge = () => selected.size > 1 && new Set(largestFirst().map((group) => group.app)).size === 1;

function merge() {
  if (!canMerge()) return;
  const [{ number: into, name }, ...others] = largestFirst();
  selected.clear();
  change(`merged ${plural(others.length, "group")} into “${name}”`, async (reversal) => {
    for (const { number, parts } of others) {
      await put([number, "merged", { into }]);
      reversal.push([number, "merged", { into: null, seen: into }]);
      reversal.push(...parts.map((part) => [part.number, "merged", { into: number, seen: into }]));
    }
  });
}

const undo = () =>
  whileBusy(async () => {
    const last = undoable.pop();
    if (!last) return;
    try {
      for (const step of last.reversal) await put(step);
      say(`Undid: ${last.description}.`);
    } catch (error) {
      if (!error.isOutdated) undoable.push(last); // it can be tried again
      throw error;
    } finally {
      await refresh().catch(() => {});
    }
  });

// Showing

function startRenaming(group, heading) {
  const box = element("input", { value: group.name, maxLength: 300, ariaLabel: "New name", className: "new-name" });
  const close = () => {
    if (renaming === box) renaming = null;
    box.replaceWith(heading);
  };
  box.addEventListener("keydown", (event) => {
    if (event.key === "Escape") box.value = group.name;
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) box.blur();
  });
  box.addEventListener("blur", async () => {
    if ([group.name, ""].includes(box.value.trim())) return close();
    await rename(group, box.value, close);
    // After a refusal the box stays, and a second try replaces the name that is stored by then.
    group = latest.groups.find((other) => other.number === group.number) ?? group;
  });
  renaming = box;
  heading.replaceWith(box);
  box.select();
  box.focus();
}

function detailsOf(group) {
  const wording = ({ text, reviews }) => (reviews > 1 ? `${text} (${count(reviews)})` : text);
  const [first, rest] = [group.wordings.slice(0, WORDINGS_SHOWN), group.wordings.slice(WORDINGS_SHOWN)];
  const summary = first.map(wording).join(" · ");
  if (!rest.length && !group.quotes.length) return element("p", { className: "place" }, summary);
  const ontoggle = ({ target }) => (target.open ? unfolded.add(group.number) : unfolded.delete(group.number));
  return element(
    "details",
    { open: unfolded.has(group.number), ontoggle },
    element("summary", {}, summary),
    element("p", { className: "place" }, rest.map(wording).join(" · ")),
    ...group.quotes.map((quote) => element("blockquote", { dir: "auto" }, quote)),
  );
}

function rowOf(group, hasSeveralApps) {
  const { number, name, reviews } = group;
  const onchange = ({ target }) => {
    target.checked ? selected.set(number, group) : selected.delete(number);
    drawSelection();
  };
  const heading = element("h2", { dir: "auto" }, name);
  const facts = [
    `#${number}`,
    hasSeveralApps && group.app,
    reviews ? plural(reviews, "review") : "not in the last scan's count",
  ];
  const parts = group.parts.map((part) =>
    element(
      "p",
      { className: "part minor" },
      `Includes #${part.number} ${part.name} `,
      button(() => separate(part, group), {}, "Separate"),
    ),
  );
  return element(
    "li",
    {},
    element("input", {
      type: "checkbox",
      id: `select-${number}`,
      value: number,
      ariaLabel: `Select ${name}`,
      onchange,
    }),
    element(
      "div",
      {},
      heading,
      element("p", { className: "id" }, facts.filter(Boolean).join(" · ")),
      detailsOf(group),
      ...parts,
    ),
    element(
      "div",
      { className: "buttons minor" },
      button(() => heading.isConnected && startRenaming(group, heading), { id: `rename-${number}` }, "Rename"),
      button(() => dismiss(group), {}, group.dismissed ? "Restore" : "Dismiss"),
    ),
  );
}

function drawSelection() {
  const groups = largestFirst();
  for (const box of byId("groups").querySelectorAll("[type=checkbox]")) box.checked = selected.has(Number(box.value));
  byId("selection").hidden = !groups.length;
  byId("merge").disabled = !canMerge();
  byId("merge").replaceChildren(`Merge into #${groups[0]?.number} `, element("kbd", {}, "M"));
  const hint =
    groups.length < 2 ? "Select another group." : canMerge() ? "" : "Groups of different apps cannot be merged.";
  byId("selected").textContent = `${groups.map((group) => `#${group.number} ${group.name}`).join("; ")}. ${hint}`;
}

const drawApps = drawOnChange((apps) => {
  byId("app").replaceChildren(new Option("All apps"), ...apps.map((app) => new Option(app || "No app", app)));
  byId("app").hidden = apps.length < 2;
});

const drawGroups = drawOnChange((groups, hasSeveralApps) => {
  const focused = document.activeElement.id;
  byId("groups").replaceChildren(...groups.map((group) => rowOf(group, hasSeveralApps)));
  byId(focused)?.focus({ preventScroll: true });
});

async function refresh() {
  const query = new URLSearchParams({ search: byId("search").value, dismissed: byId("dismissed").checked, length });
  if (byId("app").selectedIndex > 0) query.set("app", byId("app").value);
  latest = await request("GET", `/groups?${query}`);
  const { folder, apps, groups, total } = latest;
  for (const group of groups) if (selected.has(group.number)) selected.set(group.number, group);
  document.title = byId("title").textContent = `Review of problems in “${folder}”`;
  drawApps(apps);
  if (renaming === null) drawGroups(groups, apps.length > 1);
  drawSelection();
  byId("shown").textContent = total ? `${count(groups.length)} of ${plural(total, "group")}` : "No group matches.";
  byId("more").hidden = groups.length === total;
  byId("undo").disabled = !undoable.length;
}

// Wiring

function showGroups(number) {
  length = number;
  whileBusy(refresh);
}

byId("filters").addEventListener("input", () => showGroups(PAGE_LENGTH));
byId("more").addEventListener("click", () => showGroups(length + PAGE_LENGTH));
byId("merge").addEventListener("click", merge);
byId("undo").addEventListener("click", undo);
byId("unselect").addEventListener("click", () => {
  selected.clear();
  drawSelection();
});
onKeys(() => ({ u: undo, m: merge, "/": () => byId("search").focus() }));
showGroups(PAGE_LENGTH);
poll(refresh);
