// What the two review pages share: requests, their order, and the line that says what was saved.

const POLL_MILLISECONDS = 3000;
const GONE = "pairsift review does not answer. Start it again, and open the address that it prints.";

export const byId = (id) => document.getElementById(id);
export const count = (number) => number.toLocaleString("en");
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

// Children that are strings become text, so nothing that a user wrote is ever read as markup.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export async function request(method, path, body) {
  let response;
  try {
    response = await fetch(path, { method, body: body && JSON.stringify(body) });
  } catch {
    throw new Error(GONE);
  }
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  const refusal = new Error(answer?.detail ?? `The server failed, with status ${response.status}.`);
  throw Object.assign(refusal, { isOutdated: response.status === 409 });
}

export async function save(method, path, body) {
  try {
    return await request(method, path, body);
  } catch (error) {
    throw Object.assign(error, { message: `Not saved. ${error.message}` });
  }
}

export const button = (onclick, properties, ...children) => element("button", { onclick, ...properties }, ...children);

export function say(message, isError = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("error", isError);
}

// Steps run one after another, so that a slow answer never overtakes a later one.
let lastStep = Promise.resolve();
export function inTurn(step) {
  lastStep = lastStep.then(step).catch((error) => say(error.message, true));
  return lastStep;
}

// The same, for a step that the reviewer is waiting for.
let waitingSteps = 0;
export async function whileBusy(step) {
  document.body.ariaBusy = ++waitingSteps > 0;
  await inTurn(step);
  document.body.ariaBusy = --waitingSteps > 0;
}
export const isBusy = () => waitingSteps > 0;

// Show what other tabs, spreadsheets and reruns have changed.
export function poll(refresh) {
  let isWaiting = false;
  async function look() {
    if (document.hidden || isWaiting) return;
    isWaiting = true;
    await inTurn(async () => {
      const fault = await refresh().then(
        () => "",
        (error) => error.message,
      );
      byId("fault").textContent = fault;
    });
    isWaiting = false;
  }
  setInterval(look, POLL_MILLISECONDS);
  addEventListener("focus", look);
  document.addEventListener("visibilitychange", look);
}

// Redrawing loses the selection, the scroll position and what is unfolded, so it is done only for new content.
export function drawOnChange(draw) {
  let drawn;
  return (...content) => {
    const wanted = JSON.stringify(content);
    if (wanted !== drawn) draw(...content);
    drawn = wanted;
  };
}

// The second click of a double click would land on the next pair's button, or the next group's.
function ignoreSecondClick(event) {
  if (event.detail > 1 && event.target.closest("#verdicts button, #groups button")) event.stopPropagation();
}
addEventListener("click", ignoreSecondClick, { capture: true });

// `actions` are by key. A held key acts once, and the browser keeps its own shortcuts but for undo.
export function onKeys(actions) {
  addEventListener("keydown", (event) => {
    if (event.repeat || event.altKey || event.target.matches("input:not([type=checkbox]), textarea")) return;
    const key = event.key.toLowerCase();
    const action = event.ctrlKey || event.metaKey ? key === "z" && !event.shiftKey && actions().u : actions()[key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
