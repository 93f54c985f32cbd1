const input = element.querySelector("input");
const status = element.querySelector("[role=status]");

// Resolves to the reason for a refusal, or to "" when the file is in use.
async function send(file) {
  if (file.size > Number(input.dataset.maxBytes)) return input.dataset.tooLarge;
  const address = `knowledge?name=${encodeURIComponent(file.name)}`;
  const response = await fetch(address, { method: "PUT", body: file });
  return response.status === 429 ? "现在人太多，请稍后再试。" : response.text();
}

input.addEventListener("change", async () => {
  const files = [...input.files];
  if (!files.length) return;
  input.disabled = true;
  const refusals = [];
  for (const file of files) {
    status.textContent = `正在读取 ${file.name}…`;
    const refusal = await send(file).catch(() => "上传没有完成，请再试一次。");
    if (refusal) refusals.push(files.length > 1 ? `${file.name}：${refusal}` : refusal);
  }
  status.textContent = refusals.join("\n");
  input.value = ""; // So that the same file can be chosen again once it is corrected.
  input.disabled = false;
  trigger("upload");
});
