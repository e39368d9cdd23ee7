// The section being written: saves it, and keeps its marks under the right words.
import { refresh } from "./live.js";
import { post, toast } from "./requests.js";

const SAVE_AFTER_MILLISECONDS = 600;
export const byId = (id) => document.getElementById(id);
export const text = byId("text");
const [desk, heading, marked] = ["desk", "heading", "marked"].map(byId);
export const { path, section } = desk.dataset;

let version = Number(desk.dataset.version);
let isUnsaved = false;
let saving = Promise.resolve();
let timer;

export const savedVersion = () => String(version);
export const say = (state) => (byId("saved").textContent = state);

// Saves take turns, since each names the version that the one before it made. Tells whether all is saved.
export function save() {
  clearTimeout(timer);
  saving = saving.then(async () => {
    if (!isUnsaved) return true;
    const sent = { heading: heading.value, text: text.value };
    try {
      ({ version } = await post(`${path}/save`, { section, version: savedVersion(), ...sent }));
    } catch (refusal) {
      say("Not saved");
      if (refusal.isStale) byId("conflict").hidden = false;
      else toast(refusal.message, true);
      return false;
    }
    isUnsaved = sent.heading !== heading.value || sent.text !== text.value;
    if (!isUnsaved) await refresh();
    if (!isUnsaved) say("Saved");
    return true;
  });
  return saving;
}

function onInput() {
  isUnsaved = true;
  say("Saving…");
  followText();
  clearTimeout(timer);
  timer = setTimeout(save, SAVE_AFTER_MILLISECONDS);
}

// Until the server has marked the new text, the marks before and after the change stay where they were.
function followText() {
  const runs = [...marked.children];
  let rest = text.value;
  let next = null;
  while (runs.length && rest.startsWith(runs[0].textContent)) rest = rest.slice(runs.shift().textContent.length);
  while (runs.length && rest.endsWith(runs.at(-1).textContent)) {
    next = runs.pop();
    rest = rest.slice(0, -next.textContent.length);
  }
  for (const run of runs) run.remove();
  if (rest) marked.insertBefore(Object.assign(document.createElement("span"), { textContent: rest }), next);
}

// Another tab, an erasure or the masking of a secret may have changed what is stored.
function onUpdate() {
  if (!desk.isConnected) return;
  if (!isUnsaved && Number(desk.dataset.version) >= version) {
    version = Number(desk.dataset.version);
    if (text.value !== marked.textContent) text.value = marked.textContent;
    if (document.activeElement !== heading) heading.value = desk.dataset.heading;
  }
  followText();
}

async function resolveConflict(keepsMine) {
  isUnsaved = keepsMine;
  byId("conflict").hidden = true;
  await refresh();
  version = Number(desk.dataset.version);
  if (await save()) say("Saved");
}

text.addEventListener("input", onInput);
heading.addEventListener("input", onInput);
text.addEventListener("blur", save);
heading.addEventListener("blur", save);
document.addEventListener("updated", onUpdate);
byId("keep-mine").onclick = () => resolveConflict(true);
byId("take-theirs").onclick = () => resolveConflict(false);
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]:not([target])");
  if (!link || !isUnsaved) return;
  event.preventDefault();
  if (await save()) link.click();
});
