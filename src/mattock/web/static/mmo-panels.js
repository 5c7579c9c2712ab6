// The lists beside the map, the timeline and the key. `go` has `inspect(id)`, `jump(index)` and `single(team)`.

import { byId, clearCanvas, colour, fill, grouped, make, setText, update } from "./dom.js";
import { spriteOf, teamColour } from "./mmo-figures.js";
import { AGENTS, CREATURES, ITEMS, TILES } from "./mmo-land.js";

const LEADERS = 24;
export const capital = (word) => word[0].toUpperCase() + word.slice(1);
const percent = (share) => `${Math.floor(100 * share + 1e-6)}%`;
const label = (text) => Object.assign(make("span", "label", text), { title: text });
const itemName = ({ words }, type, level) => `${capital(words.items[type] ?? "item")} L${level}`;

function styled(className, properties) {
  const element = make("i", className);
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(`--${name}`, value);
  return element;
}

const sprite = (row, column) => styled("sprite", { row, column });
const meter = (share, tint) => styled("meter", { share: `${100 * share}%`, colour: tint });

/** Rows are rebuilt as the replay plays, so one acts on the press: it may be gone by the release. */
function pressable(element, action) {
  element.onpointerdown = ({ button, pointerType }) => !button && pointerType === "mouse" && action();
  element.onclick = ({ pointerType }) => pointerType !== "mouse" && action();
  return element;
}

const row = (action, ...cells) => make("li", "", pressable(make("button", "", ...cells), action));

export function showTeams({ episode, figures, team: singled }, go) {
  const teams = episode.teams.map((name, team) => ({ name, alive: 0, size: 0, isSingled: team === singled }));
  episode.team_of.forEach((team, player) => {
    teams[team].size++;
    teams[team].alive += figures.has(player + 1);
  });
  setText(
    "alive",
    `${grouped(teams.reduce((sum, { alive }) => sum + alive, 0))} of ${grouped(episode.names.length)}`,
  );
  fill("teams", teams, ({ name, alive, size, isSingled }, team) => {
    const line = row(
      () => go.single(team),
      sprite(AGENTS, team % episode.team_colours.length),
      Object.assign(label(name), { title: name }),
      meter(alive / size, teamColour(episode, team)),
      make("span", "count", `${alive}/${size}`),
    );
    line.firstChild.ariaPressed = isSingled;
    return Object.assign(line, { className: alive ? "" : "out" });
  });
}

export function showMarket({ episode, moment }, go) {
  const offers = new Map();
  for (const [type, level, quantity, price, seller] of moment.market.toSorted((a, b) => a[3] - b[3])) {
    const offer = offers.get(`${type} ${level}`) ?? { type, level, seller, supply: 0, least: price };
    offers.set(`${type} ${level}`, { ...offer, supply: offer.supply + quantity, most: price });
  }
  setText("listed", `${grouped(moment.market.length)} listed`);
  const sorted = [...offers.values()].sort((a, b) => a.type - b.type || a.level - b.level);
  fill("market", sorted, ({ type, level, seller, supply, least, most }) =>
    row(
      () => go.inspect(seller),
      sprite(ITEMS, type),
      label(itemName(episode, type, level)),
      make("span", "count", `×${supply}`),
      make("span", "price", `${least === most ? least : `${least}–${most}`} g`),
    ),
  );
  fill("sales", moment.trades, ([type, level, quantity, price, buyer, index]) =>
    row(
      () => (go.jump(index), go.inspect(buyer)),
      sprite(ITEMS, type),
      label(itemName(episode, type, level) + (quantity > 1 ? ` ×${quantity}` : "")),
      make("span", "price", `${price} g`),
      make("span", "count", grouped(episode.ticks[index])),
    ),
  );
}

function showLeaders({ episode, moment, figures, team }, go) {
  const leaders = [...figures.values()]
    .filter(({ id }) => id > 0 && [null, episode.team_of[id - 1]].includes(team))
    .map((figure) => ({ ...figure, progress: moment.progress[figure.id - 1] }))
    .sort((a, b) => b.progress - a.progress || b.level - a.level || b.gold - a.gold || a.id - b.id)
    .slice(0, LEADERS)
    .map(({ id, progress, level, gold }) => [id, episode.names[id - 1], percent(progress), level, gold]);
  fill("leaders", leaders, ([id, name, progress, level, gold]) =>
    row(
      () => go.inspect(id),
      sprite(...spriteOf(episode, { id })),
      label(name),
      make("span", "count", progress),
      make("span", "count", level),
      make("span", "price", gold),
    ),
  );
}

function itemSlot(episode, { type_id: type, level, quantity, equipped, listed_price: price }) {
  const notes = [quantity > 1 && `×${quantity}`, equipped && "equipped", price && `listed at ${price}`];
  const slot = make("li", equipped ? "equipped" : "", sprite(ITEMS, type), make("b", "level", level));
  if (quantity > 1) slot.append(make("b", "quantity", `×${quantity}`));
  if (price) slot.append(make("b", "price", `${price}g`));
  const title = [itemName(episode, type, level), ...notes.filter(Boolean)].join(", ");
  return Object.assign(slot, { title, ariaLabel: title });
}

export function showInspector(shown, go) {
  const {
    episode,
    moment: { profile, progress },
  } = shown;
  update(byId("inspector"), { hidden: !profile });
  update(byId("ranking"), { hidden: Boolean(profile) });
  if (!profile) return showLeaders(shown, go);
  const { id, state } = profile;
  const kind =
    id > 0
      ? episode.teams[episode.team_of[id - 1]]
      : capital(episode.words.tempers[state?.npc_type] ?? "NPC");
  const kills = `${profile.kills} ${profile.kills === 1 ? "kill" : "kills"}`;
  fill("portrait", [spriteOf(episode, { id, temper: state?.npc_type ?? 0 })], (cell) => sprite(...cell));
  setText("name", profile.name);
  setText("standing", [kind, kills, state && `at ${state.row}, ${state.col}`].filter(Boolean).join(" · "));
  setText("fate", profile.fate);
  const full = id > 0 ? episode.full_food : 0;
  const vitals = [
    ["health", episode.full_health, "human"],
    ["food", full, "brass"],
    ["water", full, "agent"],
  ]
    .filter(([, most]) => state && most)
    .map(([name, most, tint]) => [name, name === "health" && profile.fate ? 0 : state[name], most, tint]);
  fill("vitals", vitals, ([name, value, most, tint]) => [
    make("span", "", capital(name)),
    meter(value / most, colour(tint)),
    make("span", "", value),
  ]);
  const states = [state?.freeze && `Frozen for ${state.freeze}`, state?.message && `Says ${state.message}`];
  fill("action", profile.fate ? [] : [...profile.doing, ...states.filter(Boolean)], (text) =>
    make("span", "chip", text),
  );

  update(byId("assignment"), { hidden: !episode.tasks[id - 1] });
  setText("task", episode.tasks[id - 1] ?? "");
  setText("progress", percent(progress[id - 1] ?? 0));
  fill("advance", [progress[id - 1] ?? 0], (share) => meter(share, colour("brass")));
  const skills = Object.values(episode.words.skills).map((name) => [
    name,
    state?.[`${name}_level`],
    state?.[`${name}_exp`],
  ]);
  fill("skills", state ? skills : [], ([name, level, experience]) => [
    make("dt", "", name),
    make("dd", level > 1 ? "trained" : "", make("b", "", level), " ", make("small", "", experience)),
  ]);
  setText("gold", state ? `${state.gold} gold` : "");
  fill("items", profile.items, (item) => itemSlot(episode, item));
  fill("events", profile.story, ([index, text, times]) => {
    const line = make(
      "li",
      "",
      label(times > 1 ? `${text} ×${times}` : text),
      make("span", "", grouped(episode.ticks[index])),
    );
    line.dataset.step = index;
    return pressable(line, () => go.jump(index));
  });
}

/** Each column of pixels shows one scene's survivors, stacked by team, and the most attacks among its scenes. */
export function drawTracks({ ticks, teams, team_of: teamOf, lives, hits, sales, ...episode }) {
  const { pen, width } = clearCanvas("tracks");
  const sceneAt = (x) => Math.min(Math.round((x / width) * (ticks.length - 1)), ticks.length - 1);
  const [mostHits, alarm, brass] = [Math.max(...hits, 1), colour("alarm"), colour("brass")];
  for (let x = 0; x < width; x++) {
    const [first, alive] = [sceneAt(x), teams.map(() => 0)];
    lives.forEach(
      (spans, player) => (alive[teamOf[player]] += spans.some(([from, to]) => from <= first && first < to)),
    );
    let top = 37;
    alive.forEach((count, team) => {
      const height = (33 * count) / lives.length;
      if (count)
        Object.assign(pen, { fillStyle: teamColour(episode, team) }).fillRect(x, (top -= height), 1, height);
    });
    const most = (counts) => Math.max(...counts.slice(first, Math.max(sceneAt(x + 1), first + 1)));
    Object.assign(pen, { fillStyle: alarm }).fillRect(x, 57, 1, -Math.ceil((16 * most(hits)) / mostHits));
    if (most(sales)) Object.assign(pen, { fillStyle: brass }).fillRect(x, 62, 1, 6);
  }
}

export function showKey({ words, style_colours: styles, fog_colour: fog }) {
  const entry = (picture, text) => make("li", "", picture, text);
  // Each resource follows what is left of it, and reads better before it.
  const order = [2, 5, 1, 0, 4, 3, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14];
  byId("key-tiles").replaceChildren(
    ...order.map((id) => entry(sprite(TILES, id), capital(words.materials[id]))),
  );
  byId("key-figures").replaceChildren(
    entry(sprite(AGENTS, 0), "Agent: from afar, a disc"),
    ...["white", "gold", "red"].map((tint, index) =>
      entry(sprite(CREATURES, index + 1), `${capital(words.tempers[index + 1])} NPC: a ${tint} diamond`),
    ),
    ...styles.map((tint, index) => entry(meter(1, tint), capital(words.skills[index + 1]))),
    entry(meter(1, `rgb(${fog.join(" ")})`), "Fog"),
    make("li", "", "A figure's number is its highest level."),
  );
}
