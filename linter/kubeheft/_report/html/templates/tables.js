"use strict";

function setOpen(button, isOpen) {
  button.setAttribute("aria-expanded", isOpen);
  document.getElementById(button.getAttribute("aria-controls")).hidden = !isOpen;
}

function sort(table, heading) {
  const isFigure = heading.classList.contains("figure");
  const order = heading.getAttribute("aria-sort");
  const descends = order ? order === "ascending" : isFigure;
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
  const cell = (body) => body.rows[0].cells[heading.cellIndex];
  const compare = isFigure
    ? (a, b) => cell(a).dataset.order - cell(b).dataset.order
    : (a, b) => cell(a).textContent.localeCompare(cell(b).textContent, undefined, { numeric: true });
  table.append(...[...table.tBodies].sort((a, b) => (descends ? compare(b, a) : compare(a, b))));
}

function filter(table, text, tally) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const bodies = [...table.tBodies];
  for (const body of bodies) {
    const own = body.rows[0].textContent.toLowerCase();
    body.hidden = !words.every((word) => own.includes(word));
  }
  tally.textContent = words.length ? `${bodies.filter((body) => !body.hidden).length} of ${bodies.length} rows` : "";
}

// With no script, every row is open and there is no filter.
for (const section of document.querySelectorAll(".table")) {
  const [table, input, tally] = ["table", "input", "output"].map((name) => section.querySelector(name));
  for (const button of table.querySelectorAll("[aria-controls]")) {
    setOpen(button, false);
    button.addEventListener("click", () => setOpen(button, button.getAttribute("aria-expanded") !== "true"));
  }
  for (const heading of table.tHead.rows[0].cells) {
    heading.querySelector("button").addEventListener("click", () => sort(table, heading));
  }
  input.hidden = false;
  input.addEventListener("input", () => filter(table, input.value, tally));
}
