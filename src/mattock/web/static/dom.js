// What all pages draw. Whatever comes from the server is set as text, never as markup.

export const byId = (id) => document.getElementById(id);
export const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
export const brief = (number) => String(Math.round(number * 100) / 100);
export const grouped = (number) => number.toLocaleString("en");

export function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** An element with no text is hidden. */
export function setText(id, text) {
  update(byId(id), { textContent: text, hidden: !text });
}

/** Sets only the properties that differ, since each write may cost a layout. */
export function update(element, properties) {
  for (const [name, value] of Object.entries(properties)) if (element[name] !== value) element[name] = value;
}

const lastValues = new Map();

export function hasChanged(id, value) {
  const [last, text] = [lastValues.get(id), JSON.stringify(value)];
  lastValues.set(id, text);
  return text !== last;
}

/** Rebuilds the children only when the items have changed. */
export function fill(id, items, build) {
  if (hasChanged(id, items)) byId(id).replaceChildren(...items.flatMap(build));
}

export async function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const status = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  const bytes = new Uint8Array(buffer, 4 + length);
  return { status, picture: bytes.length ? await createImageBitmap(new Blob([bytes])) : null };
}

export function showPicture(picture) {
  const view = byId("view");
  if (view.width !== picture.width || view.height !== picture.height) {
    Object.assign(view, { width: picture.width, height: picture.height });
    view.classList.toggle("blocky", picture.width <= 320);
    byId("stage").style.setProperty("--aspect", picture.width / picture.height);
  }
  view.getContext("bitmaprenderer").transferFromImageBitmap(picture);
}

/** Updated in place, since a new image would be blank until it had been decoded. */
export function showInputs(inputs) {
  const outline = inputs.map(({ name, shape, picture }) => [name, shape, Boolean(picture)]);
  fill("inputs", outline, ([name, shape, isPicture]) => {
    const content = isPicture ? Object.assign(new Image(), { alt: name }) : make("p", "");
    return make("figure", "", make("figcaption", "", `${name} ${shape}`), content);
  });
  inputs.forEach(({ picture, text }, index) => {
    const content = byId("inputs").children[index].lastChild;
    update(content, picture ? { src: picture } : { textContent: text });
  });
}

export function showNow({ facts, action }) {
  fill("facts", facts, ([label, text]) => [make("dt", "", label), make("dd", "", text)]);
  fill("action", action, (key) => make("span", "chip", key));
}

export function eventLine({ kind, actor, object, count }, when, nameActor) {
  const words = [kind, object, count === 1 ? "" : `×${brief(count)}`].join(" ").replaceAll("_", " ");
  const who = nameActor && actor !== null ? `#${actor}  ` : "";
  return make("li", "", make("span", "", who + words), make("span", "", grouped(when)));
}

/** A blank context that is measured in CSS pixels. */
export function clearCanvas(id) {
  const canvas = byId(id);
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return { pen, width, height };
}

/** `rewards` are pairs of a step, out of `steps`, and a value. */
export function drawRewards(pen, rewards, steps, width, top, height) {
  const most = rewards.reduce((value, [, reward]) => Math.max(value, reward), 0);
  const least = rewards.reduce((value, [, reward]) => Math.min(value, reward), 0);
  const scale = height / (most - least || 1);
  const zero = top + height + least * scale;
  const [gain, loss] = [colour("brass"), colour("alarm")];
  pen.fillStyle = colour("line");
  pen.fillRect(0, zero - 0.5, width, 1);
  for (const [step, reward] of rewards) {
    pen.fillStyle = reward > 0 ? gain : loss;
    pen.fillRect((step / steps) * width, zero, Math.max(width / steps, 2), -reward * scale);
  }
}
