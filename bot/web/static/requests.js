// Talks to the server, and tells the person how it went.

const NOTICE_MILLISECONDS = 4000;
let hiding;

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.isStale = status === 409;
  }
}

export function toast(text, isRefusal = false) {
  const box = document.querySelector("#toast");
  Object.assign(box, { textContent: text, className: isRefusal ? "refusal" : "", hidden: !text });
  clearTimeout(hiding);
  hiding = setTimeout(() => (box.hidden = true), NOTICE_MILLISECONDS * (isRefusal ? 3 : 1));
}

async function send(path, fields, signal) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(fields), signal }).catch(() => {
    throw new Refusal("teamlore cannot be reached.");
  });
  if (response.ok) return response;
  const { refusal } = await response.json().catch(() => ({ refusal: response.statusText }));
  throw new Refusal(refusal, response.status);
}

export async function post(path, fields) {
  return (await send(path, fields)).json();
}

export async function* stream(path, fields, signal) {
  const reader = (await send(path, fields, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (unfinished + read.value).split("\n");
    unfinished = lines.pop();
    for (const piece of lines.map((line) => JSON.parse(line))) {
      if (piece.refusal) throw new Refusal(piece.refusal);
      const page = "html" in piece && new DOMParser().parseFromString(piece.html, "text/html");
      yield page ? { nodes: [...page.body.childNodes] } : piece;
    }
  }
}
