// A button sends its data attributes to Python as the event that it names: 'select' or 'submit'.
element.addEventListener("click", (click) => {
  const data = click.target.closest("button[data-event]")?.dataset;
  if (data && (!data.confirm || confirm(data.confirm))) trigger(data.event, { ...data });
});

// Show a new reply even when the visitor has scrolled away, but stay put after a rating.
let shown;
watch("value", () => {
  const latest = element.querySelector("article:last-child");
  if (latest && latest.dataset.turn !== shown) {
    element.querySelector(".scroller").scrollTo(0, 0);
    // On the first drawing, this would scroll the site that embeds the page.
    if (shown !== undefined) latest.querySelector(".reply").scrollIntoView({ block: "nearest" });
  }
  shown = latest?.dataset.turn ?? "";
});
