// Streams the LLM's wording above an answer, and again whenever the answer changes.
import { stream } from "./requests.js";

const narrated = new WeakSet();

async function narrate() {
  const box = document.querySelector(".narration");
  if (!box || narrated.has(box)) return;
  narrated.add(box);
  try {
    for await (const piece of stream("/narration", { q: box.dataset.question })) {
      if (piece.nodes) box.replaceChildren(...piece.nodes);
      else box.firstElementChild.append(piece.text);
    }
  } catch (refusal) {
    box.textContent = refusal.message;
  }
  box.hidden = !box.textContent.trim();
}

document.addEventListener("updated", narrate);
narrate();
