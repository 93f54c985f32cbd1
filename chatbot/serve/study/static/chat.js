// A chat's messages. What is typed outlives a reload, until the server has it.

import { GONE, STORED, complain, pause, put, status } from "./saving.js";

const OVERTAKEN = 409;
const BUSY = 429;
const COMPOSING = 229;
const form = document.getElementById("say"); // Null once the chat is over.
const unsent = document.getElementById("unsent");
const [input, button] = form?.elements ?? [];

// A draft has `text`, `left` while it is on its way, and `overtaken` if it came too late.
function keep(draft) {
  try {
    sessionStorage.setItem(location.pathname, JSON.stringify(draft));
  } catch {} // A browser may forbid storage.
}

function kept() {
  try {
    return JSON.parse(sessionStorage.getItem(location.pathname)) ?? {};
  } catch {
    return {};
  }
}

function showWaiting(isWaiting) {
  if (!form) return;
  button.disabled = input.readOnly = isWaiting;
  status.textContent = isWaiting ? "对方正在回复…" : "";
}

// The server knows a message that it already has, so sending one again is safe.
async function send(message) {
  keep(message);
  showWaiting(true);
  let response;
  while ((response = await put("messages", message))?.status === BUSY) await pause();
  const { text } = message;
  if ([STORED, GONE, OVERTAKEN].includes(response?.status)) {
    keep(response.status === OVERTAKEN ? { text, overtaken: true } : {});
    return location.replace(location.pathname);
  }
  // With no response the message may have arrived: a reload, too, ends a request like this.
  if (response) keep({ text });
  const isOurs = response?.headers.get("Content-Type")?.startsWith("text/plain");
  complain(isOurs ? await response.text() : "连不上服务器，请再发送一次。");
  showWaiting(false);
}

form?.addEventListener("input", () => keep({ text: input.value }));
// The Enter that picks an input method's word must not send. Safari marks it only by its code.
input?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.isComposing || event.keyCode === COMPOSING)) event.preventDefault();
});
form?.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!button.disabled) send({ left: Number(form.dataset.left), text: input.value });
});

const { text = "", left, overtaken } = kept();
if (form && text) input.value = text;
if (left) {
  send({ left, text });
} else if (text && (overtaken || !form)) {
  unsent.textContent = form
    ? "对话已有新内容，这句话没有发出。看过之后可以再发送。"
    : `对话已经结束，这句话没有发出：${text}`;
  unsent.hidden = false;
  keep(form ? { text } : {});
}
