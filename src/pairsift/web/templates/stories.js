"use strict";
// Narrow the list of problems to an app, a version or a period. A slice is one app, version and month.
(() => {
  const form = document.getElementById("narrow");
  const body = document.getElementById("problems").tBodies[0];
  const status = document.getElementById("narrowed");
  const slices = JSON.parse(form.dataset.slices); // with the oldest version first
  const rows = Array.from(body.rows, (element) => ({ element, counts: JSON.parse(element.dataset.slices) }));
  const chosen = (name) => form.elements[name]?.value ?? "";
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
  const percent = (rate) => `${(100 * rate).toFixed(rate < 0.001 ? 2 : 1)}%`;

  function offerVersions() {
    const select = form.elements.version;
    if (!select) return;
    const before = select.value;
    const ofApp = slices.filter((slice) => slice.version && (!chosen("app") || slice.app === chosen("app")));
    const versions = [...new Set(ofApp.map((slice) => slice.version))].reverse();
    select.replaceChildren(select.options[0], ...versions.map((version) => new Option(version, version)));
    select.value = versions.includes(before) ? before : "";
  }

  function isChosen(slice) {
    const [from, to] = [chosen("from"), chosen("to")];
    const isInPeriod = slice.month ? slice.month >= from && (!to || slice.month <= to) : !from && !to;
    return isInPeriod && ["app", "version"].every((name) => !chosen(name) || slice[name] === chosen(name));
  }

  function show(cell, value, text) {
    cell.dataset.value = value;
    cell.textContent = text;
  }

  function narrow() {
    const kept = new Map(slices.filter(isChosen).map((slice) => [slice.number, slice]));
    const totals = new Map();
    for (const { app, total } of kept.values()) totals.set(app, (totals.get(app) ?? 0) + total);
    for (const row of rows) {
      const counts = row.counts.filter(([number]) => kept.has(number));
      row.reviews = sum(counts.map(([, reviews]) => reviews));
      if (!row.reviews) continue;
      const share = row.reviews / totals.get(kept.get(counts[0][0]).app);
      show(row.element.querySelector(".reviews"), row.reviews, row.reviews.toLocaleString("en"));
      show(row.element.querySelector(".share"), share, percent(share));
    }
    const isVague = (row) => row.element.matches(".vague");
    const told = rows.filter((row) => row.reviews).sort((a, b) => isVague(a) - isVague(b) || b.reviews - a.reviews);
    body.replaceChildren(...told.map((row) => row.element));
    for (const head of body.parentNode.tHead.rows[0].cells) head.ariaSort = null;

    const choices = [...form.elements].filter((select) => select.value).map((select) => `${select.name} ${select.value}`);
    const reviews = sum([...totals.values()]).toLocaleString("en");
    status.textContent = choices.length ? `Counting the ${reviews} reviews of ${choices.join(", ")}.` : "";
    document.querySelector("[data-table=problems]").dispatchEvent(new Event("input")); // search the new rows
  }

  form.hidden = !form.elements.length;
  form.addEventListener("change", () => {
    offerVersions();
    narrow();
  });
  offerVersions();
})();
