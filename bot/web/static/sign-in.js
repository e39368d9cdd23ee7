// A link is used up only by a person's click, never by a preview or a scanner that opens it.
import { post, toast } from "./requests.js";

const form = document.querySelector("#sign-in");

function offer(link) {
  form.link.value = link;
  form.hidden = !link;
  document.querySelector("#how").hidden = Boolean(link);
  form.querySelector("button").focus();
}

function takeLink() {
  offer(location.pathname === "/sign-in" ? location.hash.slice(1) : "");
  history.replaceState(null, "", location.pathname + location.search);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    location.replace((await post("/sign-in", { link: form.link.value })).go);
  } catch (refusal) {
    toast(refusal.message, true);
    offer("");
  }
});
addEventListener("hashchange", takeLink);
takeLink();
