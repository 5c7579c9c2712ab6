// Shows a maze being learned, fetching a frame at a time.

import { byId, clearCanvas, colour, fill, grouped, make, setText, showPicture, unpack, update } from "./dom.js";

const FRAME_MILLISECONDS = 50;

function drawCurve({ curve, optimal }) {
  const { pen, width, height } = clearCanvas("curve");
  const values = [optimal, 0, ...curve.map(([, value]) => value)];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const level = (value) => 3 + ((most - value) / (most - least || 1)) * (height - 6);
  for (const [value, shade] of [[0, "line"], [optimal, "human"]]) {
    pen.fillStyle = colour(shade);
    pen.fillRect(0, level(value) - 0.5, width, 1);
  }
  Object.assign(pen, { strokeStyle: colour("brass"), lineWidth: 1.5, lineJoin: "round" });
  for (const [episodes, value] of curve) pen.lineTo((episodes / curve.at(-1)[0]) * (width - 2), level(value));
  pen.stroke();
}

function show({ status, picture }) {
  if (!picture) return;
  showPicture(picture);
  update(byId("map"), { src: status.map });
  update(byId("pause"), { ariaPressed: String(status.paused) });
  for (const id of ["slower", "faster"]) update(byId(id), { hidden: status.is_over });
  setText("phase", status.phase);
  setText("pace", status.is_over ? "" : `Up to ${grouped(status.pace)} a second`);
  setText("inventory", status.inventory);
  setText("so-far", `This one: ${grouped(status.score)}`);
  fill("facts", status.facts, ([label, text]) => [make("dt", "", label), make("dd", "", text)]);
  drawCurve(status);
}

for (const button of document.querySelectorAll("nav button")) {
  button.onclick = () => fetch(`press/${button.id}`, { method: "POST" }).catch(() => {});
  addEventListener("keydown", (event) => {
    if (event.code !== button.dataset.key || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    button.click();
  });
}

try {
  for (;;) {
    const due = new Promise((resolve) => setTimeout(resolve, FRAME_MILLISECONDS));
    show(await unpack(await (await fetch("now")).arrayBuffer()));
    await due;
  }
} catch {
  setText("banner", "The server has stopped.");
}
