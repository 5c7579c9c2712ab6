// Draws a status of the game around its frame.

import {
  brief, byId, clearCanvas, drawRewards, eventLine, fill, grouped, hasChanged, make, setText, showInputs, showNow,
  update,
} from "./dom.js";

const MOST_CHOICES = 10;
const REWARD_TICKS = 200;
const CHAT_MS = 8000;
const REST_MS = 180;

let waiting = null;
let isResting = false;

/** Not at every frame: drawing the text costs more than drawing the game. */
export function showStatus(status) {
  waiting = status;
  if (isResting || !status) return;
  [waiting, isResting] = [null, true];
  setTimeout(() => {
    isResting = false;
    showStatus(waiting);
  }, REST_MS);
  showHeader(status);
  showControls(status);
  showScore(status);
  showPolicy(status.policy);
  showSeats(status);
  showNow(status);
  showChat(status.chat);
  fill("events", status.events.toReversed(), (event) => eventLine(event, event.tick, status.seats.length > 1));
}

function showHeader({ title, goal, you, driving, seats, clock, speed, paused, tick, limit, recording }) {
  update(document, { title: `${title} · mattock` });
  setText("title", title.replace("mattock/", ""));
  update(byId("goal"), { textContent: goal, title: goal });
  const isOwn = you.following === you.seat;
  const followed = seats[you.following];
  setText("role", !isOwn ? `Watching ${followed.name}` : driving ? "You are in control" : "The agent is in control");
  update(byId("role"), { className: `chip ${isOwn ? followed.controller : ""}` });
  setText("clock", paused ? "Paused" : speed === 1 ? clock : `${clock} ×${speed}`);
  setText("tick", `Tick ${grouped(tick)}${limit ? ` of ${grouped(limit)}` : ""}`);
  setText("recording", recording === null ? "" : `● Recording ${(recording / 20).toFixed(1)} s`);
}

function showControls({ controls, driving, paused, recording }) {
  for (const row of document.querySelectorAll("[data-needs]")) update(row, { hidden: !controls.includes(row.dataset.needs) });
  const pressed = { pause: paused, record: recording !== null };
  for (const button of document.querySelectorAll("[data-control]")) {
    const { control } = button.dataset;
    update(button, { hidden: !controls.includes(control) });
    if (control in pressed) update(button, { ariaPressed: String(Boolean(pressed[control])) });
    if (control === "hand_over") update(button.firstChild, { textContent: driving ? "Hand back" : "Take control" });
  }
}

function showScore({ score, rewards }) {
  setText("score", brief(score));
  const paid = rewards.flatMap((reward, index) => (reward ? [[index + REWARD_TICKS - rewards.length, reward]] : []));
  if (!hasChanged("rewards", paid)) return;
  setText("reward", `Reward ${brief(paid.reduce((sum, [, reward]) => sum + reward, 0))} in the last 10 s`);
  const { pen, width, height } = clearCanvas("rewards");
  drawRewards(pen, paid, REWARD_TICKS, width - 1, 1, height - 2);
}

function showPolicy(policy) {
  update(byId("policy"), { hidden: !policy });
  if (!policy) return;
  setText("policy-name", policy.name);
  showInputs(policy.inputs);
  fill("thoughts", policy.thoughts, (line) => {
    const item = make("li", /^\s*[→!]/.test(line) ? "current" : "", line.trimStart());
    item.style.setProperty("--depth", line.length - line.trimStart().length);
    return item;
  });
  followThought();
  const rank = ([, chance, isChosen]) => (chance ?? 0) + isChosen;
  const likeliest = policy.actions.toSorted((one, other) => rank(other) - rank(one)).slice(0, MOST_CHOICES);
  fill("choices", policy.actions.filter((choice) => likeliest.includes(choice)), ([name, chance, isChosen]) => {
    const bar = make("i", "");
    bar.style.setProperty("--share", `${100 * (chance ?? isChosen)}%`);
    const percent = chance === null ? "" : `${Math.round(100 * chance)}%`;
    return make("li", isChosen ? "chosen" : "", make("span", "", name), bar, make("span", "", percent));
  });
  byId("value-row").hidden = policy.value === null;
  setText("value", policy.value?.toFixed(2) ?? "");
}

function showSeats({ seats, you, spectators }) {
  if (!hasChanged("players", [seats, you, spectators])) return;
  byId("name").placeholder = you.name;
  // In place, so that a click is not lost to a button that was replaced under it.
  fill("seats", [...seats.keys()], (seat) => {
    const button = make("button", "", make("span", ""), make("b", ""));
    button.dataset.seat = seat;
    return button;
  });
  seats.forEach(({ name, controller, score }, seat) => {
    const button = byId("seats").children[seat];
    Object.assign(button, { className: controller, ariaPressed: seat === you.following });
    button.firstChild.textContent = `${seats.length > 1 ? `#${seat}  ` : ""}${name}${seat === you.seat ? " (your seat)" : ""}`;
    button.lastChild.textContent = brief(score);
  });
  byId("spectators").textContent = spectators.length ? `Watching: ${spectators.join(", ")}` : "";
}

let lastLine = -1;

function showChat(lines) {
  const chat = byId("chat");
  for (const { number, kind, name, text } of lines.filter((line) => line.number > lastLine)) {
    const line = make("li", kind, ...(name ? [make("b", "", name)] : []), text);
    setTimeout(() => line.classList.add("old"), CHAT_MS);
    chat.append(line);
    lastLine = number;
  }
  while (chat.children.length > 10) chat.firstChild.remove();
}

/** Only when the current line changes, so that a reader can scroll away from it. */
function followThought() {
  const list = byId("thoughts");
  const line = list.querySelector(".current");
  if (!line || !hasChanged("current-thought", [line.textContent, [...list.children].indexOf(line)])) return;
  list.scrollTop += line.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 2;
}
