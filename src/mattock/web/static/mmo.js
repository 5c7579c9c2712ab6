// Plays a replay of the tile game, fetching a scene at a time.

import { byId, clearCanvas, grouped, setText, unpack } from "./dom.js";
import { drawFigures, drawFog, figuresOf, fogAt, placeOf } from "./mmo-figures.js";
import { Land } from "./mmo-land.js";
import { capital, drawTracks, showInspector, showKey, showMarket, showTeams } from "./mmo-panels.js";
import { View } from "./mmo-view.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 32];
const TICKS_A_SECOND = 4;
const CLOSE_SCALE = 32; // pixels a tile, at which an agent from a list is shown
const [scrubber, agents] = [byId("scrubber"), byId("agents")];
const sheet = Object.assign(new Image(), { src: "sprites.png" });
let episode = null;
let shown = null; // the scene on show, with all that drawing it needs
let position = 0; // among the scenes, with a fraction while it plays
let [subject, team, pointer] = [0, null, null];
let [isPlaying, isFetching, isFollowing, isStale, speed, openings, asked] = [
  false,
  false,
  true,
  true,
  1,
  0,
  "",
];

const view = new View(byId("board"), {
  change: () => (isStale = true),
  drag: () => subject && setFollowing(false),
  click: (x, y) => inspect(figureAt(x, y)?.id ?? subject),
  point: (x, y) => {
    pointer = x === undefined ? null : [x, y];
    showPointed();
  },
});

const go = {
  jump,
  inspect(id) {
    if (id && view.scale < CLOSE_SCALE / 2) view.zoom(CLOSE_SCALE / view.scale);
    inspect(id);
  },
  single(chosen) {
    shown.team = team = team === chosen ? null : chosen;
    showPanels();
  },
};

async function get(address) {
  const response = await fetch(address).catch(() => Promise.reject(new Error("The server has stopped.")));
  if (!response.ok) throw new Error(await response.text());
  return (await unpack(await response.arrayBuffer())).status;
}

function complain(error) {
  setPlaying(false);
  setText("banner", error.message);
}

async function open(number) {
  const [address, opening] = [`replays/${number}`, ++openings];
  [episode, shown, subject, team, asked, isStale] = [null, null, 0, null, "", true];
  setText("banner", "Loading…");
  const overview = await get(address).catch((error) => opening === openings && Promise.reject(error));
  if (opening !== openings) return;
  episode = { ...overview, address, land: new Land(overview, sheet) };
  const { game, size, border, names, teams, ticks } = episode;
  setText("title", game || "Replay");
  byId("goal").textContent =
    `${grouped(names.length)} agents on ${size - 2 * border} × ${size - 2 * border} tiles`;
  const groups = teams.map((label) => Object.assign(document.createElement("optgroup"), { label }));
  names.forEach((name, player) => groups[episode.team_of[player]].append(new Option(name, player + 1)));
  agents.replaceChildren(new Option("Inspect…", 0), ...groups);
  scrubber.max = ticks.length - 1;
  view.fit(border, Math.min(size - border + 1, size));
  drawTracks(episode);
  showKey(episode);
  seek(0);
}

function seek(index) {
  if (!episode) return;
  position = Math.min(Math.max(index, 0), episode.ticks.length - 1);
  scrubber.value = Math.floor(position);
  catchUp();
}

/** One request at a time, so a slow link skips scenes and does not fall behind. */
async function catchUp() {
  if (!episode) return;
  const about = subject ? `/${subject > 0 ? "player" : "npc"}/${Math.abs(subject)}` : "";
  const [current, address] = [episode, `${episode.address}/${Math.floor(position)}${about}`];
  if (isFetching || address === asked) return;
  [isFetching, asked] = [true, address];
  try {
    const moment = await get(address);
    if (current === episode) show(moment);
  } catch (error) {
    complain(error);
  }
  isFetching = false;
  catchUp();
}

function show(moment) {
  const gap = moment.index - shown?.moment.index;
  if (gap !== 0) {
    const before = gap === 1 ? shown.figures : new Map();
    const figures = figuresOf(moment, before);
    shown = {
      episode,
      view,
      sheet,
      team,
      figures,
      before,
      since: performance.now(),
      phase: before.size ? 0 : 1,
    };
    episode.land.update(moment);
  }
  shown.moment = moment;
  setText("banner", "");
  setText("tick", `Tick ${grouped(episode.ticks[moment.index])} of ${grouped(episode.ticks.at(-1))}`);
  showPanels();
}

function showPanels() {
  for (const showPanel of [showTeams, showMarket, showInspector]) showPanel(shown, go);
  isStale = true;
}

function draw(time) {
  const { pen } = clearCanvas("board");
  if (!shown) return;
  const milliseconds = isPlaying ? 1000 / (TICKS_A_SECOND * speed) : 120;
  shown.phase = Math.min(Math.max((time - shown.since) / milliseconds, shown.phase), 1);
  const { profile } = shown.moment;
  if (isFollowing && !view.isFitted && profile?.id === subject && profile.trail.length) {
    const [figure, [row, column]] = [shown.figures.get(subject), profile.trail.at(-1)];
    view.lookAt(...(figure ? placeOf(figure, shown.phase) : [column + 0.5, row + 0.5]));
  }
  episode.land.draw(pen, view);
  drawFog(pen, view, episode, shown.moment);
  drawFigures(pen, shown);
  showPointed();
}

function figureAt(x, y) {
  const [column, row] = view.toMap(x, y);
  let [nearest, least] = [null, Math.max(0.7, 8 / view.scale)];
  for (const figure of shown?.figures.values() ?? []) {
    const distance = Math.hypot(figure.x - column, figure.y - row);
    if (distance < least) [nearest, least] = [figure, distance];
  }
  return nearest;
}

function showPointed() {
  if (!pointer || !shown) return setText("pointed", "");
  const [[column, row], figure] = [view.toMap(...pointer).map(Math.floor), figureAt(...pointer)];
  const [material, fog] = [episode.land.nameAt(row, column), fogAt(episode, shown.moment, row, column)];
  const name =
    figure && (episode.names[figure.id - 1] ?? `${capital(episode.words.tempers[figure.temper] ?? "")} NPC`);
  const parts = [
    material !== "void" &&
      `${capital(material)} at ${row}, ${column}${fog ? `, fog ${Math.round(fog)}` : ""}`,
    figure && `${name}, level ${figure.level}, health ${figure.health}`,
  ];
  setText("pointed", parts.filter(Boolean).join(" · "));
  byId("board").classList.toggle("over", Boolean(figure));
}

function inspect(id) {
  if (id !== subject) setFollowing(true);
  subject = id;
  agents.value = Math.max(id, 0);
  catchUp();
}

function jump(index) {
  setPlaying(false);
  seek(index);
}

function setPlaying(isOn) {
  byId("play").ariaPressed = isPlaying = isOn;
}

function setFollowing(isOn) {
  byId("follow").ariaPressed = isFollowing = isOn;
  isStale = true;
}

function shift(gears) {
  speed = SPEEDS[SPEEDS.indexOf(speed) + gears] ?? speed;
  setText("speed", `×${speed}`);
}

/** The scenes in which a player is first missed, in order: of the team that is singled out, or of any. */
function deaths() {
  const lives = episode?.lives.filter((_, player) => [null, episode.team_of[player]].includes(team)) ?? [];
  return lives
    .flat()
    .map(([, end]) => end)
    .sort((a, b) => a - b);
}

let lastTime = 0;

function animate(time) {
  requestAnimationFrame(animate);
  if (isPlaying && episode) {
    seek(position + (Math.min(time - lastTime, 250) / 1000) * TICKS_A_SECOND * speed);
    if (position >= episode.ticks.length - 1) setPlaying(false);
  }
  lastTime = time;
  if (isStale || shown?.phase < 1) draw(time);
  isStale = false;
}

const presses = {
  play() {
    if (position >= episode?.ticks.length - 1) seek(0);
    setPlaying(!isPlaying);
  },
  back: () => jump(Math.floor(position) - 1),
  forward: () => jump(Math.floor(position) + 1),
  "earlier-death": () => jump(deaths().findLast((index) => index < Math.floor(position)) ?? 0),
  "later-death": () => jump(deaths().find((index) => index > position) ?? Infinity),
  slower: () => shift(-1),
  faster: () => shift(1),
  "zoom-in": () => view.zoom(2),
  "zoom-out": () => view.zoom(0.5),
  fit: () => view.fit(),
  explain: () => byId("key").showModal(),
  follow: () => setFollowing(!isFollowing),
  deselect: () => inspect(0),
};
for (const [id, press] of Object.entries(presses)) byId(id).onclick = press;
scrubber.oninput = () => jump(scrubber.valueAsNumber);
agents.onchange = () => {
  agents.blur();
  go.inspect(Number(agents.value));
};
byId("replays").onchange = ({ target }) => {
  target.blur();
  open(target.selectedIndex).catch(complain);
};
addEventListener("resize", () => episode && drawTracks(episode));
addEventListener("keydown", (event) => {
  const button = document.querySelector(`[data-key="${CSS.escape(event.code)}"]`);
  const isOthers =
    event.target instanceof HTMLSelectElement || event.ctrlKey || event.metaKey || event.altKey;
  if (!button || isOthers || byId("key").open) return;
  event.preventDefault();
  document.activeElement.blur(); // or Space would press the focused button too
  button.click();
});

try {
  const [{ names, has_recordings: hasRecordings }] = await Promise.all([get("replays"), sheet.decode()]);
  byId("replays").append(...names.map((name) => new Option(name)));
  byId("recorded").hidden = !hasRecordings;
  requestAnimationFrame(animate);
  await open(0);
} catch (error) {
  complain(error);
}
