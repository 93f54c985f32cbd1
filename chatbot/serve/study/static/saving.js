// What scores and chat messages share on their way to the server.

const RETRY_MS = 1500;
const problem = document.getElementById("problem");

export const status = document.getElementById("saving");
export const STORED = 204; // Not any success: a proxy's sign-in page is one too.
export const GONE = 410; // The item is no longer this rater's, and its page says why.

// Gives null if the server cannot be reached.
export function put(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  const request = { method: "PUT", headers, body: JSON.stringify(body), signal };
  return fetch(`${location.pathname}/${route}`, request).catch(() => null);
}

export function complain(text) {
  problem.textContent = text;
  problem.hidden = !text;
}

export const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));
