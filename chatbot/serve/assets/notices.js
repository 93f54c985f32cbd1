watch("value", () => element.querySelector(".notice")?.scrollIntoView({ block: "nearest" }));
