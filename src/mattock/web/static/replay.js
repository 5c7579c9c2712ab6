// Plays one player's part of a recording, fetching a frame at a time.

import {
  brief, byId, clearCanvas, colour, drawRewards, eventLine, fill, grouped, make, setText, showInputs, showNow,
  showPicture, unpack,
} from "./dom.js";

const SPEEDS = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16];
const LISTED_EVENTS = 10;
const scrubber = byId("scrubber");
let part = null; // the open timeline, with its address
let position = 0; // in steps, with a fraction while it plays
let shown = ""; // the address of the frame on show
let [isPlaying, isFetching, speed, openings] = [false, false, 1, 0];

async function get(address) {
  const response = await fetch(address).catch(() => Promise.reject(new Error("The server has stopped.")));
  if (!response.ok) throw new Error(await response.text());
  return unpack(await response.arrayBuffer());
}

function complain(error) {
  setPlaying(false);
  setText("banner", error.message);
}

/** `episodeStep` counts from the start of the episode, which a player may have joined late. */
async function open(number, player, episodeStep = 0) {
  const [address, opening] = [`recordings/${number}/${player}`, ++openings];
  const { status } = await get(address);
  if (opening !== openings) return;
  part = { ...status, address, number, player };
  setText("title", (part.env ?? "Replay").replace("mattock/", ""));
  byId("goal").textContent = part.goal;
  byId("unfinished").hidden = part.complete;
  scrubber.max = part.steps;
  fill("seats", part.players.map((name, index) => [name, index === player]), ([name, isFollowed], index) => {
    const button = Object.assign(make("button", "", make("span", "", name)), { ariaPressed: isFollowed });
    button.onclick = () => open(part.number, index, part.first_step + position).catch(complain);
    return button;
  });
  drawTracks();
  seek(episodeStep - part.first_step);
}

function drawTracks() {
  if (!part) return;
  const { pen, width } = clearCanvas("tracks");
  const steps = Math.max(part.steps, 1);
  drawRewards(pen, part.rewards, steps, width, 7, 26);
  const [own, others] = [colour("text"), colour("line")];
  for (const isOwn of [false, true]) {
    pen.fillStyle = isOwn ? own : others;
    for (const { step, actor } of part.events) {
      if (isOwn === (part.players.length === 1 || `player_${actor}` === part.players[part.player])) {
        pen.fillRect((step / steps) * width, 43, 2, 10);
      }
    }
  }
  let start = 0;
  for (const [controller, length] of part.controllers) {
    pen.fillStyle = colour(["human", "agent"].includes(controller) ? controller : "line");
    pen.fillRect((start / steps) * width, 62, (length / steps) * width, 6);
    start += length;
  }
}

function seek(step) {
  if (!part) return;
  position = Math.min(Math.max(step, 0), part.steps);
  scrubber.value = Math.floor(position);
  catchUp();
}

/** One request at a time, so a slow link skips frames and does not fall behind. */
async function catchUp() {
  const [asked, step] = [part, Math.floor(position)];
  const address = `${part.address}/${step}`;
  if (isFetching || address === shown) return;
  isFetching = true;
  try {
    show(asked, step, await get(address));
  } catch (error) {
    complain(error);
  }
  [isFetching, shown] = [false, address];
  catchUp();
}

function show({ steps, rewards, controllers, events, players }, step, { status, picture }) {
  if (picture) showPicture(picture);
  setText("banner", picture ? "" : "This was recorded without pixels.");
  setText("tick", `Step ${grouped(step)} of ${grouped(steps)}`);
  const total = (some) => brief(some.reduce((sum, [, reward]) => sum + reward, 0));
  setText("score", total(rewards.filter(([when]) => when < step)));
  setText("reward", `of ${total(rewards)}`);
  let end = 0;
  const [controller] = controllers.find(([, length]) => (end += length) > step) ?? controllers.at(-1) ?? [""];
  setText("role", controller && `In control: ${controller}`);
  byId("role").className = `chip ${["human", "agent"].includes(controller) ? controller : ""}`;
  showInputs(status.inputs);
  showNow(status);
  fill("events", events.filter((event) => event.step < step).slice(-LISTED_EVENTS).reverse(), (event) => {
    const line = eventLine(event, event.step + 1, players.length > 1);
    line.dataset.step = event.step + 1;
    line.onclick = () => jump(event.step + 1);
    return line;
  });
}

function jump(step) {
  setPlaying(false);
  seek(step);
}

function setPlaying(isOn) {
  isPlaying = isOn;
  byId("play").ariaPressed = isOn;
}

function shift(gears) {
  speed = SPEEDS[SPEEDS.indexOf(speed) + gears] ?? speed;
  setText("speed", `×${speed}`);
}

let lastTime = 0;

function animate(time) {
  if (isPlaying && part) {
    seek(position + (Math.min(time - lastTime, 250) / 1000) * part.fps * speed);
    if (position >= part.steps) setPlaying(false);
  }
  lastTime = time;
  requestAnimationFrame(animate);
}

const eventSteps = () => part?.events.map(({ step }) => step + 1) ?? [];
byId("play").onclick = () => {
  if (position >= part?.steps) seek(0);
  setPlaying(!isPlaying);
};
byId("back").onclick = () => jump(Math.floor(position) - 1);
byId("forward").onclick = () => jump(Math.floor(position) + 1);
byId("earlier-event").onclick = () => jump(eventSteps().findLast((step) => step < Math.floor(position)) ?? 0);
byId("later-event").onclick = () => jump(eventSteps().find((step) => step > position) ?? Infinity);
byId("slower").onclick = () => shift(-1);
byId("faster").onclick = () => shift(1);
scrubber.oninput = () => jump(scrubber.valueAsNumber);
byId("recordings").onchange = ({ target }) => {
  target.blur();
  open(target.selectedIndex, 0).catch(complain);
};
addEventListener("resize", drawTracks);
addEventListener("keydown", (event) => {
  const button = document.querySelector(`[data-key="${CSS.escape(event.code)}"]`);
  if (!button || event.target instanceof HTMLSelectElement || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  document.activeElement.blur(); // or Space would press the focused button too
  button.click();
});

try {
  const { status } = await get("recordings");
  byId("recordings").append(...status.names.map((name) => new Option(name)));
  requestAnimationFrame(animate);
  await open(0, 0);
} catch (error) {
  complain(error);
}
