// An item's page. A choice shows as pressed only once the server has stored it.

import { GONE, STORED, complain, pause, put, status } from "./saving.js";

const TIMEOUT_MS = 15000;
const questions = [...document.querySelectorAll(".question")];
const [previous, next] = ["previous", "next"].map((id) => document.getElementById(id));

const unsaved = []; // Sent one at a time, so that the last click on a question is what stays.
let active = null;
let leaveWhenSaved = null;

const isStored = (question) => question.querySelector('[aria-pressed="true"]');
const isAnswered = (question) => isStored(question) || question.querySelector(".pending");

function refresh() {
  if (!questions.length) return; // The chat comes first.
  const left = questions.filter((question) => !isAnswered(question)).length;
  next.disabled = left > 0;
  status.textContent = unsaved.length ? "保存中…" : left ? `还有 ${left} 问` : "已保存";
  if (!unsaved.length && leaveWhenSaved) location.assign(leaveWhenSaved);
}

function activate(question) {
  active?.classList.remove("active");
  active = question;
  active.classList.add("active");
}

// The focus moves too, so that Tab and the digits never mean different questions.
function goTo(question, scroll) {
  if (!question) return;
  leaveWhenSaved = null;
  activate(question);
  question.focus({ preventScroll: true });
  if (scroll) question.scrollIntoView({ block: "nearest" });
}

function choose(button, scroll) {
  const question = button.closest(".question");
  button.classList.add("pending");
  if (unsaved.push(button) === 1) save();
  // On to the next even if it has an answer, so that an item can be typed again.
  const following = questions[questions.indexOf(question) + 1];
  goTo(following ?? questions.find((each) => !isAnswered(each)) ?? question, scroll);
  refresh();
}

async function save() {
  while (unsaved.length) {
    const button = unsaved[0];
    const question = button.closest(".question");
    const { turn, criterion } = question.dataset;
    const score = { turn: Number(turn), criterion, score: Number(button.value) };
    const response = await put("scores", score, AbortSignal.timeout?.(TIMEOUT_MS));
    if (response?.status === STORED) {
      complain("");
      unsaved.shift();
      button.classList.toggle("pending", unsaved.includes(button));
      for (const each of question.querySelectorAll("button")) {
        each.setAttribute("aria-pressed", each === button);
      }
    } else if (response?.status === GONE) {
      unsaved.length = 0;
      return location.reload();
    } else {
      complain("还没有保存成功，正在重试。请不要关闭页面。");
      await pause();
    }
    refresh();
  }
}

for (const question of questions) {
  question.addEventListener("focusin", () => activate(question));
}

for (const button of document.querySelectorAll(".choices button")) {
  // The page stays still under a pointer, or a double click would answer the next question too.
  button.addEventListener("click", (event) => choose(button, !event.detail));
}

for (const button of [previous, next]) {
  button.addEventListener("click", () => {
    leaveWhenSaved = button.value;
    if (!unsaved.length) location.assign(button.value);
  });
}

addEventListener("keydown", (event) => {
  if (!active || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter" && event.target.closest("a, button, summary")) return;
  if (["ArrowUp", "ArrowDown"].includes(event.key) && event.target.closest(".facts")) return;
  const step = (by) => () => goTo(questions[questions.indexOf(active) + by], true);
  const choice = [...active.querySelectorAll("button")].find(
    (button) => button.getAttribute("aria-keyshortcuts") === event.key.toLowerCase(),
  );
  // A digit that is typed while the next item loads is not meant for this one.
  const action = {
    ArrowUp: step(-1),
    ArrowDown: step(1),
    ArrowLeft: () => previous.click(),
    ArrowRight: () => next.click(),
    Enter: () => next.click(),
  }[event.key] ?? (choice && !leaveWhenSaved && (() => choose(choice, true)));
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action(); // A held key must not answer every question.
});

addEventListener("beforeunload", (event) => unsaved.length && event.preventDefault());
// The browser's Back button may restore this page as it was, with scores that have changed since.
addEventListener("pageshow", (event) => event.persisted && location.reload());

if (questions.length) {
  activate(questions.find((question) => !isStored(question)) ?? questions[0]);
  if (questions.some(isStored)) active.scrollIntoView({ block: "nearest" });
}
refresh();
