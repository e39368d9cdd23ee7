// The desk's requests, and the ties between the text and the memory beside it.
import { byId, path, save, savedVersion, say, section, text } from "./editor.js";
import { refresh } from "./live.js";
import { post, stream, toast } from "./requests.js";

const [suggestion, suggested] = ["suggestion", "suggested"].map(byId);
let request;
let lastTask;

async function suggest(task) {
  if (!(await save())) return;
  request?.abort();
  const { signal } = (request = new AbortController());
  lastTask = task;
  for (const part of [suggested, byId("context")]) part.replaceChildren();
  suggestion.hidden = false;
  byId("use").disabled = true;
  suggestion.scrollIntoView({ block: "nearest" });
  try {
    const fields = { section, task, instruction: byId("instruction").value };
    for await (const piece of stream(`${path}/write`, fields, signal)) {
      if (piece.nodes) byId("context").replaceChildren(...piece.nodes);
      else suggested.append(piece.text);
      suggested.nextElementSibling.scrollIntoView({ block: "nearest" });
    }
  } catch (refusal) {
    if (signal.aborted) return;
    toast(refusal.message, true);
    suggestion.hidden = !suggested.textContent;
  }
  byId("use").disabled = false;
}

function useSuggestion() {
  const isAdded = lastTask !== "rewrite";
  text.focus();
  text.setSelectionRange(isAdded ? text.value.trimEnd().length : 0, text.value.length);
  // The one way of changing a textarea that its undo history keeps.
  document.execCommand("insertText", false, (text.selectionStart ? "\n\n" : "") + suggested.textContent.trim());
  suggestion.hidden = true;
}

async function accept() {
  if (!(await save())) return;
  byId("accept").disabled = true;
  say("Reading it for facts…");
  try {
    toast((await post(`${path}/accept`, { section, version: savedVersion() })).notice);
  } catch (refusal) {
    toast(refusal.message, true);
  }
  await refresh();
  byId("accept").disabled = false;
  say("Saved");
}

function placedRuns() {
  let end = 0;
  return [...byId("marked").children].map((run) => ({ run, start: end, end: (end += run.textContent.length) }));
}

function light(key) {
  for (const one of document.querySelectorAll("[data-card], [data-entity]")) {
    one.classList.toggle("lit", (one.dataset.card ?? one.dataset.entity) === key);
  }
}

function lightAtCaret() {
  if (document.activeElement !== text) return;
  const caret = text.selectionStart;
  light(placedRuns().find(({ run, start, end }) => run.dataset.entity && start <= caret && caret <= end)?.run.dataset.entity);
}

// Each further jump goes to the fact's next use.
function jumpTo(factId) {
  const uses = [];
  for (const placed of placedRuns().filter(({ run }) => run.dataset.facts?.split(" ").includes(factId))) {
    if (uses.at(-1)?.end === placed.start) uses.at(-1).end = placed.end;
    else uses.push(placed);
  }
  const use = uses.find(({ start }) => start >= text.selectionEnd) ?? uses[0];
  if (!use) return;
  text.focus({ preventScroll: true });
  text.setSelectionRange(use.start, use.end);
  use.run.scrollIntoView({ block: "center" });
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.task) suggest(target.dataset.task);
  if (target.dataset.jump) jumpTo(target.dataset.jump);
});
document.addEventListener("mouseover", ({ target }) => {
  const card = target.closest("[data-card]");
  if (card) light(card.dataset.card);
});
document.addEventListener("selectionchange", lightAtCaret);
document.addEventListener("updated", lightAtCaret);
byId("use").onclick = useSuggestion;
byId("discard").onclick = () => {
  request.abort();
  suggestion.hidden = true;
};
byId("accept")?.addEventListener("click", accept);
// The address must name the section, since the first one may be moved or removed meanwhile.
const cited = location.hash.slice(1);
history.replaceState(null, "", `${path}?section=${section}`);
if (cited) jumpTo(cited);
