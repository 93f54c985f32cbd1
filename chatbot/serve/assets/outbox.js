// Ratings wait here, through reloads too, until the server has answered for each, oldest first.
const RETRY_MS = 2000;
let storage = {};
try {
  storage = sessionStorage;
} catch {} // A browser may deny it to a page in another site's frame.
const waiting = JSON.parse(storage.ratings ?? "[]");
const keep = () => (storage.ratings = JSON.stringify(waiting));
const show = (kind, text) => (element.querySelector(`.${kind}`).textContent = text);
let sending = false;

// Resolves to the reason for a refusal, to "" once it is saved, or to null if it must be sent again.
async function put(rating) {
  const request = { method: "PUT", signal: AbortSignal.timeout(15000) };
  const response = await fetch(`rating?${new URLSearchParams(rating)}`, request);
  return response.ok || response.status === 400 ? response.text() : null;
}

async function sendAll() {
  if (sending || !waiting.length) return;
  sending = true;
  while (waiting.length) {
    const refusal = await put(waiting[0]).catch(() => null);
    if (refusal === null) {
      show("unsaved", `有 ${waiting.length} 个评分还没有保存。请别关闭本页，连上服务器后会自动保存。`);
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    } else {
      if (refusal) show("refused", refusal);
      waiting.shift();
      keep();
    }
  }
  sending = false;
  show("unsaved", "");
  trigger("select");
}

document.addEventListener("click", (click) => {
  const button = click.target.closest("button[data-score]");
  if (!button) return;
  show("refused", "");
  waiting.push({ ...button.dataset });
  keep();
  sendAll();
});
sendAll();

// Gradio reports a failed event in English, in a toast that page.css hides.
const plainFetch = window.fetch;
window.fetch = async (address, ...rest) => {
  if (!String(address).includes("/run/predict")) return plainFetch(address, ...rest);
  const tell = (text) => {
    show("offline", text);
    if (text) element.scrollIntoView({ block: "nearest" });
  };
  const response = await plainFetch(address, ...rest).catch((error) => {
    tell("连不上服务器，这一步没有完成。输入的内容还在，连上后请再试一次。");
    throw error;
  });
  const failure = response.status === 429 ? "现在人太多，请稍后再试。" : "服务器出错了，请再试一次。";
  tell(response.ok ? "" : failure);
  return response;
};
