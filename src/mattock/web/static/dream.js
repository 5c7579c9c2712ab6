// Walking inside a world model.

import { brief, byId, clearCanvas, drawRewards, fill, grouped, make, setText, showNow, showPicture, unpack, update } from "./dom.js";
import { Input } from "./input.js";

const SHOWN_REWARDS = 100;
const view = byId("view");
const socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
const input = new Input(view, send);
let status = null;
let farewell = "";
let drawing = Promise.resolve();

function send(type, fields = {}) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type, ...fields }));
}

socket.binaryType = "arraybuffer";
socket.onopen = () => {
  sessionStorage.identity ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
  send("hello", { identity: sessionStorage.identity, role: "player" });
};
socket.onmessage = ({ data }) => {
  drawing = drawing.then(() => draw(data)).catch(reportError);
};
socket.onclose = ({ reason }) => {
  farewell = `${reason || "The connection has closed"}.`;
  document.exitPointerLock();
  showOverlays();
};

async function draw(data) {
  const frame = await unpack(data);
  status = frame.status;
  showPicture(frame.picture);
  send("seen");
  showStatus(status);
  showOverlays();
  document.dispatchEvent(new CustomEvent("frame", { detail: status }));
}

function showStatus({ title, driving, paused, predicted, real, rewards, actions, action, ...now }) {
  setText("title", `Inside ${title}`);
  setText("role", driving ? "" : "Watching");
  setText("score", brief(predicted));
  setText("real", `Real: ${brief(real)}`);
  setText("real-side", now.is_reality_over ? "Real, and over" : "Real");
  update(document.querySelector("nav"), { hidden: !driving });
  update(document.querySelector("[data-control=pause]"), { ariaPressed: String(paused) });
  const { pen, width, height } = clearCanvas("rewards");
  drawRewards(pen, [...rewards.entries()], SHOWN_REWARDS, width, 1, height - 2);

  update(byId("table"), { hidden: !actions.length });
  const rows = actions.map((name) => [name, action.includes(name)]);
  fill("actions", rows, ([name, isChosen], index) =>
    make("li", isChosen ? "chosen" : "", name, index < 9 ? make("kbd", "", String(index + 1)) : ""),
  );
  const facts = [
    ["Seed", now.seed],
    ["Steps imagined", grouped(now.step)],
    ["Chance that it goes on", `${brief(100 * now.chance_to_go_on)}%`],
  ];
  showNow({ facts, action: actions.length ? [] : action });
}

function showOverlays() {
  setText("banner", farewell || status?.ending || "");
  const hint = !input.isLocked ? "Click to play" : status?.step ? "" : "Move to begin";
  setText("hint", status?.driving && !farewell && !status.ending ? hint : "");
}

document.addEventListener("pointerlockchange", () => {
  if (!input.isLocked) input.releaseAll();
  showOverlays();
});

view.addEventListener("mousedown", (event) => {
  if (input.isLocked) input.click(event);
  else if (status?.driving && !farewell) view.requestPointerLock()?.catch(() => {});
});

addEventListener("keydown", (event) => {
  const { code, ctrlKey, metaKey, altKey, repeat } = event;
  if (metaKey || altKey || (ctrlKey && !input.isLocked && code !== "ControlLeft")) return;
  const button = document.querySelector(`[data-key="${CSS.escape(code)}"]`);
  if (button && !repeat) button.click();
  if (button || input.press(event)) event.preventDefault();
});
addEventListener("keyup", (event) => input.release(event));

for (const button of document.querySelectorAll("nav button")) {
  button.onclick = () => {
    button.blur(); // or Space would press it again
    send("control", { what: button.dataset.control });
  };
}
