// What is drawn over the tiles: fog, agents, NPCs and attacks.

import { colour } from "./dom.js";
import { AGENTS, CELL, CREATURES } from "./mmo-land.js";

export const TEMPER_COLOURS = { 1: "#d9d4c0", 2: "#e6b85c", 3: "#ff5a50" };
const LEAST_DETAILED = 13; // pixels a tile
const INK = "#10141c";

export const teamColour = ({ team_colours: colours }, team) => colours[team % colours.length];

/** The row and the column of a figure in the sprite sheet. */
export function spriteOf(episode, { id, temper }) {
  return id > 0 ? [AGENTS, episode.team_of[id - 1] % episode.team_colours.length] : [CREATURES, temper];
}

/** By id. Each has a place `x, y`, and the one that it comes from. Those who share a tile stand apart. */
export function figuresOf(moment, before) {
  const [figures, crowds] = [new Map(), new Map()];
  for (const [id, temper, row, column, health, damage, gold, level] of moment.figures) {
    const figure = { id, temper, row, column, health, damage, gold, level };
    figures.set(id, figure);
    crowds.set(`${row} ${column}`, [...(crowds.get(`${row} ${column}`) ?? []), figure]);
  }
  for (const crowd of crowds.values()) {
    crowd.forEach((figure, index) => {
      const [angle, reach] = [(2 * Math.PI * index) / crowd.length, crowd.length > 1 ? 0.28 : 0];
      const [x, y] = [
        figure.column + 0.5 + reach * Math.cos(angle),
        figure.row + 0.5 + reach * Math.sin(angle),
      ];
      const last = before.get(figure.id);
      const from = last && Math.hypot(last.x - x, last.y - y) < 2 ? last : { x, y };
      Object.assign(figure, { x, y, fromX: from.x, fromY: from.y });
    });
  }
  return figures;
}

/** `phase` runs from 0 to 1 as a move is made. */
export const placeOf = ({ x, y, fromX, fromY }, phase) => [
  fromX + (x - fromX) * phase,
  fromY + (y - fromY) * phase,
];

export function fogAt({ size, safe_radius: safe }, { fog }, row, column) {
  const isSafe = [row, column].every((at) => Math.abs(at - (size >> 1)) <= safe);
  const depth = fog[Math.min(row, column, size - 1 - row, size - 1 - column, fog.length - 1)];
  return isSafe ? 0 : depth;
}

export function drawFog(pen, view, { size, border, safe_radius: safe, fog_colour: tint }, { fog }) {
  const square = (low, high) => {
    const [[x, y], [right, bottom]] = [low, high].map((at) => view.toScreen(at, at).map(Math.round));
    return [x, y, right - x, bottom - y];
  };
  const haven = square((size >> 1) - safe, (size >> 1) + safe + 1);
  pen.save();
  pen.beginPath();
  pen.rect(...square(view.low, view.high));
  pen.rect(...haven);
  pen.clip("evenodd");
  let front = 0;
  for (let ring = Math.max(border - 1, 0); ring < fog.length && fog[ring] > 0; front = ++ring) {
    pen.fillStyle = `rgb(${tint.join(" ")} / ${Math.min(0.41 + 0.02 * fog[ring], 0.67)})`;
    pen.beginPath();
    pen.rect(...square(ring, size - ring));
    pen.rect(...square(ring + 1, size - ring - 1));
    pen.fill("evenodd");
  }
  Object.assign(pen, { strokeStyle: "#d9a8ff", lineWidth: 2 });
  if (front) pen.strokeRect(...square(front, size - front));
  pen.restore();
  if (front) dashedSquare(pen, haven, "#d9a8ff");
}

function dashedSquare(pen, square, style) {
  Object.assign(pen, { strokeStyle: style, lineWidth: 1.5 });
  pen.setLineDash([6, 5]);
  pen.strokeRect(...square);
  pen.setLineDash([]);
}

function outlinedText(pen, text, x, y, size, style) {
  Object.assign(pen, {
    font: `700 ${size}px system-ui, sans-serif`,
    textAlign: "center",
    textBaseline: "middle",
  });
  Object.assign(pen, { strokeStyle: INK, lineWidth: 3, fillStyle: style });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

function strokeTwice(pen, style, width) {
  for (const [strokeStyle, lineWidth] of [
    [`${INK}b0`, width + 2],
    [style, width],
  ]) {
    Object.assign(pen, { strokeStyle, lineWidth }).stroke();
  }
}

/** An agent is a disc, and an NPC a diamond that grows with its level. */
function drawMark(pen, { episode, view }, figure, x, y) {
  const radius = Math.min(2.4 + 0.5 * view.scale, 5.5);
  pen.beginPath();
  if (figure.id > 0) {
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  } else {
    const reach = radius * (0.8 + 0.04 * Math.min(figure.level, 15)) * (view.scale < 2 ? 0.5 : 1);
    for (const [right, down] of [
      [0, -1],
      [1, 0],
      [0, 1],
      [-1, 0],
    ])
      pen.lineTo(x + right * reach, y + down * reach);
    pen.closePath();
  }
  const [fill, outline] =
    figure.id > 0
      ? [teamColour(episode, episode.team_of[figure.id - 1]), INK]
      : [INK, TEMPER_COLOURS[figure.temper]];
  Object.assign(pen, { fillStyle: fill, strokeStyle: outline, lineWidth: figure.id > 0 ? 1.5 : 1.3 }).fill();
  pen.stroke();
}

function drawSprite(pen, { episode, view: { scale }, sheet }, figure, x, y) {
  const [[row, column], side] = [spriteOf(episode, figure), Math.round(1.15 * scale)];
  pen.beginPath();
  pen.ellipse(x, y + 0.36 * scale, 0.42 * scale, 0.17 * scale, 0, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: `${INK}60` }).fill();
  const [left, top] = [Math.round(x - side / 2), Math.round(y + 0.45 * scale - side)];
  pen.drawImage(sheet, column * CELL, row * CELL, CELL, CELL, left, top, side, side);
  const share = Math.min(Math.max(figure.health / episode.full_health, 0), 1);
  if (share < 1) {
    Object.assign(pen, { fillStyle: INK }).fillRect(x - scale / 2 - 1, top - 6, scale + 2, 5);
    pen.fillStyle = share > 0.5 ? "#7fd18b" : share > 0.25 ? "#e6b85c" : "#ff5a50";
    pen.fillRect(x - scale / 2, top - 5, scale * share, 3);
  }
  const style = figure.id > 0 ? "#ffffff" : TEMPER_COLOURS[figure.temper];
  if (scale >= 20 && figure.level)
    outlinedText(pen, figure.level, x + 0.5 * scale, y + 0.35 * scale, 11, style);
}

/** A slash for melee, an arrow for range and a bolt for magic, so that colour is not the only sign. */
function drawAttack(pen, { episode, view: { scale } }, [fromX, fromY], [x, y], style) {
  const [length, reach] = [Math.hypot(x - fromX, y - fromY), Math.max(0.3 * scale, 4)];
  pen.save();
  pen.translate(x, y);
  pen.rotate(Math.atan2(y - fromY, x - fromX));
  pen.beginPath();
  const start = -Math.max(length - 0.35 * scale, 0);
  pen.moveTo(start, 0);
  if (style === 3)
    for (let bend = 1; bend < 6; bend++) pen.lineTo(start * (1 - bend / 6), (-1) ** bend * reach * 0.45);
  pen.lineTo(style === 2 ? -0.5 * reach : 0, 0);
  const tips = {
    1: [
      [-1, -1, 1, 1],
      [-1, 1, 1, -1],
    ],
    2: [
      [-1.7, -0.7, -0.5, 0],
      [-1.7, 0.7, -0.5, 0],
    ],
    3: [],
  };
  for (const [left, top, right, bottom] of tips[style]) {
    pen.moveTo(left * reach, top * reach);
    pen.lineTo(right * reach, bottom * reach);
  }
  if (style === 3) pen.arc(0, 0, 0.6 * reach, Math.PI, 3 * Math.PI);
  strokeTwice(pen, episode.style_colours[style - 1], Math.min(Math.max(scale / 12, 1.5), 3));
  pen.restore();
}

/** Its trail, and the square that it sees or the spot where it fell. */
function drawSubject(pen, { episode, view, figures, phase }, { id, trail }) {
  if (!trail.length) return;
  const [figure, brass] = [figures.get(id), colour("brass")];
  const points = trail.map(([row, column]) => [column + 0.5, row + 0.5]);
  if (figure) points[points.length - 1] = placeOf(figure, phase);
  Object.assign(pen, { strokeStyle: "#ffffff", lineWidth: Math.min(Math.max(view.scale / 10, 1), 3) });
  points.slice(1).forEach((point, index) => {
    if (Math.hypot(point[0] - points[index][0], point[1] - points[index][1]) > 2) return; // it respawned
    pen.globalAlpha = (0.75 * (index + 1)) / points.length;
    pen.beginPath();
    for (const end of [points[index], point]) pen.lineTo(...view.toScreen(...end));
    pen.stroke();
  });
  pen.globalAlpha = 1;
  const [[x, y], sight] = [view.toScreen(...points.at(-1)), (episode.vision + 0.5) * view.scale];
  pen.beginPath();
  pen.arc(x, y, Math.max(0.8 * view.scale, 9), 0, 2 * Math.PI);
  strokeTwice(pen, figure ? brass : colour("alarm"), 2);
  if (!figure) outlinedText(pen, "×", x, y, Math.max(view.scale, 14), colour("alarm"));
  else if (id > 0) dashedSquare(pen, [x - sight, y - sight, 2 * sight, 2 * sight], "#ffffffc0");
}

/** `shown.before` has the figures of the tick before, among them the targets that were killed. */
export function drawFigures(pen, shown) {
  const { episode, view, moment, figures, before, phase, team } = shown;
  const isDetailed = view.scale >= LEAST_DETAILED;
  const isPicked = (id) => team === null || episode.team_of[id - 1] === team;
  const onScreen = (figure) => view.toScreen(...placeOf(figure, figures.has(figure.id) ? phase : 1));
  Object.assign(pen, { lineJoin: "round", lineCap: "round", imageSmoothingEnabled: view.scale < 14 });
  if (moment.profile) drawSubject(pen, shown, moment.profile);
  const order = isDetailed ? (a, b) => a.y - b.y : (a, b) => Math.sign(a.id) - Math.sign(b.id);
  const fallen = isDetailed ? [...before.values()].filter(({ id }) => !figures.has(id)) : [];
  for (const figure of [...fallen, ...figures.values()].sort(order)) {
    const [[x, y], margin] = [onScreen(figure), view.scale + 8];
    if (x < -margin || y < -margin || x > view.width + margin || y > view.height + margin) continue;
    pen.globalAlpha = isPicked(figure.id) && figures.has(figure.id) ? 1 : 0.3;
    (isDetailed ? drawSprite : drawMark)(pen, shown, figure, x, y);
  }
  for (const [attacker, target, style] of moment.attacks) {
    pen.globalAlpha = isPicked(attacker) || isPicked(target) ? 1 : 0.3;
    const ends = [attacker, target].map((id) => figures.get(id) ?? before.get(id));
    if (ends.every(Boolean)) drawAttack(pen, shown, ...ends.map(onScreen), style);
  }
  pen.globalAlpha = 1;
  for (const figure of isDetailed ? figures.values() : []) {
    if (!figure.damage) continue;
    const [x, y] = onScreen(figure);
    outlinedText(pen, `−${figure.damage}`, x, y - 0.7 * view.scale - 8 - 6 * phase, 12, "#ffb4ac");
  }
}
