const form = document.querySelector("form");
const message = document.getElementById("message");
const list = document.getElementById("matches");
let latest = 0; // answers can overtake each other

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const number = ++latest;
  show("Searching…", []);
  try {
    const matches = await search(Object.fromEntries(new FormData(form)));
    if (number === latest) show(summary(matches), matches);
  } catch (error) {
    if (number === latest) show(error.message, [], "error");
  }
});

async function search(report) {
  // A relative address would inherit a user name and password from the page's, which fetch refuses.
  const address = new URL("query", location.origin + location.pathname);
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(report) };
  const response = await fetch(address, request).catch(() => {
    throw new Error("The server does not answer. Is pairsift serve still running?");
  });
  const answer = await response.json().catch(() => ({ detail: `The server failed with status ${response.status}.` }));
  if (!response.ok) throw new Error(answer.detail);
  return answer.matches;
}

function summary(matches) {
  if (!matches.length) return "The index holds no reports yet.";
  const likely = matches.filter((match) => match.label === "duplicate").length;
  if (!likely) return "No likely duplicate. These reports are the nearest.";
  return likely === 1 ? "1 likely duplicate." : `${likely} likely duplicates.`;
}

function show(text, matches, kind = "") {
  message.textContent = text;
  message.className = kind;
  list.replaceChildren(...matches.map(item));
}

function item(match) {
  const entry = document.getElementById("match").content.cloneNode(true);
  const link = entry.querySelector("a");
  link.textContent = `${match.id} ${match.title}`;
  if (/^https?:\/\//.test(match.url)) link.href = match.url;
  const label = entry.querySelector(".label");
  label.textContent = match.label;
  label.classList.toggle("duplicate", match.label === "duplicate");
  entry.querySelector(".regression").hidden = !match.regression;
  const facts = [`score ${match.score.toFixed(2)}`, match.status, match.resolution];
  entry.querySelector(".facts").textContent = facts.filter(Boolean).join(" · ");
  entry.querySelector(".reason").textContent = match.reason;
  return entry;
}
