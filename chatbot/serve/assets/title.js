watch("value", () => (document.title = element.querySelector("h1")?.textContent ?? document.title));
