// Ratings wait here, through reloads too, until the server has answered for each, oldest first.
const RETRY_MS = 2000;
const waiting = JSON.parse(sessionStorage.ratings ?? "[]");
const keep = () => (sessionStorage.ratings = JSON.stringify(waiting));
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
