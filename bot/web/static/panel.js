// Sends forms without leaving the page, and gives the review queue its keys.
import { connect, refresh } from "./live.js";
import { post, toast } from "./requests.js";

async function submit(form) {
  const place = cases().indexOf(form.closest(".case"));
  try {
    const { notice = "", go } = await post(form.getAttribute("action"), Object.fromEntries(new FormData(form)));
    if (go) {
      sessionStorage.notice = notice;
      return location.assign(go);
    }
    delete form.dataset.edited;
    if (form.popover) form.hidePopover();
    await refresh();
    form.reset();
    toast(notice);
    if (place >= 0) (cases()[place] ?? cases().at(-1))?.focus();
  } catch (refusal) {
    if (refusal.isStale) await showNewerState(form);
    toast(refusal.message, true);
  }
}

// What was typed stays, so that it can be sent again once the person has looked.
async function showNewerState(form) {
  delete form.dataset.edited;
  form.dataset.refused = "";
  await refresh();
  delete form.dataset.refused;
}

const cases = () => [...document.querySelectorAll(".case")];
const sending = new WeakSet();

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (sending.has(form)) return;
  sending.add(form);
  await submit(form);
  sending.delete(form);
});

document.addEventListener("input", ({ target }) => {
  if (target.form?.method === "post" && !target.form.popover) target.form.dataset.edited = "";
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("#filters select")) target.form.requestSubmit();
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const current = document.activeElement.closest(".case");
  const step = { j: 1, k: -1 }[event.key];
  if (step) cases()[Math.max(cases().indexOf(current) + step, 0)]?.focus();
  else if (!event.repeat) current?.querySelector(`[data-key="${CSS.escape(event.key)}"]`)?.click();
});

toast(sessionStorage.notice ?? "");
sessionStorage.removeItem("notice");
cases()[0]?.focus({ preventScroll: true });
connect();
