// Without --url, only the browser knows the address under which a proxy serves the study.

const root = new URL("..", import.meta.url);
const { address } = document.querySelector("table").dataset;

// On the server's own machine, the server's address is the one that others can reach.
const isDirect = root.pathname === "/" && ["localhost", "127.0.0.1", "[::1]"].includes(root.hostname);
if (!isDirect) {
  for (const cell of document.querySelectorAll('[data-label="Link"]:not(:empty)')) {
    cell.textContent = root.origin + root.pathname + cell.textContent.slice(address.length + 1);
  }
}
