// Keeps the page current. The server sends the lines of it that changed.
import { morph } from "./morph.js";

const SIGNED_OUT = 4401;
const RECONNECT_MILLISECONDS = 2000;
let socket;

function show(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("main");
  if (!fresh) return location.reload();
  morph(document.querySelector("main"), fresh);
  document.dispatchEvent(new Event("updated"));
}

export async function refresh() {
  const response = await fetch(location.href).catch(() => null);
  if (response) show(await response.text());
}

export function connect() {
  if (socket || document.hidden) return;
  const light = document.querySelector("#connection");
  const lines = [];
  socket = new WebSocket(location.origin.replace("http", "ws") + location.pathname + location.search);
  socket.onmessage = ({ data }) => {
    for (const [start, end, added] of JSON.parse(data)) lines.splice(start, end - start, ...added);
    show(lines.join("\n"));
    light.classList.add("live");
  };
  socket.onclose = async ({ code }) => {
    light.classList.remove("live");
    // A refused handshake does not say why, so the page itself is asked.
    const wasRefused = !lines.length && (await fetch("/", { method: "HEAD" }).catch(() => ({}))).status === 401;
    if (code === SIGNED_OUT || wasRefused) return location.reload();
    socket = null;
    setTimeout(connect, RECONNECT_MILLISECONDS);
  };
}

document.addEventListener("visibilitychange", () => (document.hidden ? socket?.close() : connect()));
