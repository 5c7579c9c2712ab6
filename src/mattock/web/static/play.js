// The connection, and what each key and click means.

import { byId, setText, showPicture, unpack } from "./dom.js";
import { Input } from "./input.js";
import { showStatus } from "./panel.js";

const [view, line, help] = ["view", "line", "help"].map(byId);
const socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
const input = new Input(view, send);
let status = null;
let farewell = "";
let drawing = Promise.resolve();
let answerKey = null;
let isUnlockWanted = false;

function send(type, fields = {}) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type, ...fields }));
}

function control(what) {
  if (!status?.controls.includes(what)) return;
  if (what === "sit" || what === "stand") history.replaceState(null, "", what === "sit" ? "./" : "?watch");
  send("control", { what });
}

socket.binaryType = "arraybuffer";
socket.onopen = () => {
  // It lasts as long as the tab, so a reload is the same player and another tab is another.
  sessionStorage.identity ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
  const role = new URLSearchParams(location.search).has("watch") ? "spectator" : "player";
  send("hello", { identity: sessionStorage.identity, role, name: sessionStorage.name ?? "" });
};
socket.onmessage = ({ data }) => {
  drawing = drawing.then(() => draw(data)).catch(reportError);
};
socket.onclose = ({ reason }) => {
  farewell = `${reason || "The connection has closed"}.`;
  if (reason !== "The game has ended") farewell += "\nReload the page to join again.";
  unlock();
  showOverlays();
};

async function draw(data) {
  const frame = await unpack(data);
  status = { speed: 1, recording: null, ...frame.status };
  showPicture(frame.picture);
  send("seen");
  input.follow(status);
  if (status.asking) unlock();
  showStatus(status);
  showOverlays();
  document.dispatchEvent(new CustomEvent("frame", { detail: status }));
}

const isInScreen = () => Boolean(status?.screen && status.driving && !isWatchingAnother());

function showOverlays() {
  byId("talk").classList.toggle("muted", Boolean(status?.screen));
  setText("banner", farewell || status?.banner || "");
  setText("hint", farewell || !status ? "" : hint());
  view.classList.toggle("drawn-cursor", isInScreen());
  view.classList.toggle("picking", status?.asking === "point");
}

function hint() {
  if (status.asking || status.you.seat === null) return "";
  if (!status.driving) return "Press L to take control";
  return input.isLocked || isInScreen() ? "" : "Click to play";
}

const isWatchingAnother = () => status.you.following !== status.you.seat;

function lock() {
  // Refused for a moment after Esc, and then the hint simply stays.
  if (!status?.driving || farewell) return;
  view.requestPointerLock()?.catch(() => {});
  if (isWatchingAnother()) send("follow", { seat: status.you.seat, from_behind: status.you.from_behind });
}

function unlock() {
  if (!input.isLocked) return;
  isUnlockWanted = true;
  document.exitPointerLock();
}

function escape() {
  if (status?.asking) send("answer");
  else if (isInScreen()) input.tap("inventory");
  else control("command_mode");
}

// Browsers keep Esc to themselves while the pointer is locked, and only end the lock.
document.addEventListener("pointerlockchange", () => {
  if (!input.isLocked) {
    input.releaseAll();
    if (!isUnlockWanted) escape();
  }
  isUnlockWanted = false;
  showOverlays();
});

view.addEventListener("mousedown", (event) => {
  if (status?.asking === "point") send("answer", { point: input.place(event) });
  else if (input.isLocked || isInScreen()) input.click(event);
  else if (!status?.asking) lock();
});

addEventListener("keydown", (event) => {
  const { code, ctrlKey, metaKey, altKey, repeat } = event;
  if (!status || event.target instanceof HTMLInputElement) {
    if (code === "Escape") event.target.blur();
    return;
  }
  if (help.open) {
    if (code === "KeyH" && !repeat) help.close();
  } else if (code === "Escape") {
    if (!input.isLocked && !repeat) escape();
  } else if (status.asking) {
    if (!repeat) answerKey = code;
  } else if (ctrlKey && code === "KeyC" && status.controls.includes("stop")) {
    control("stop");
  } else if (!metaKey && !altKey && (input.isLocked || !ctrlKey || code === "ControlLeft")) {
    if (input.press(event) || act(event)) event.preventDefault();
  }
});

/** Whether the key is one of the page's. */
function act({ code, key, repeat }) {
  const button = document.querySelector(`[data-key="${CSS.escape(code)}"]:not([hidden])`);
  if (key === "/" || code === "KeyT") {
    input.releaseAll();
    line.value = key === "/" ? "/" : "";
    line.focus();
  } else if (repeat && code !== "Period") {
    return Boolean(button);
  } else if (button) {
    button.click();
  } else if (code === "KeyV") {
    send("follow", { seat: status.you.following, from_behind: !status.you.from_behind });
  } else if (code === "KeyC") {
    (input.isLocked ? unlock : lock)();
  } else {
    return false;
  }
  return true;
}

addEventListener("keyup", (event) => {
  input.release(event);
  if (event.code === answerKey && status.asking === "key") {
    send("answer", { key: event.code.replace(/^(Key|Digit)/, "").toUpperCase() });
  }
  if (event.code === answerKey) answerKey = null;
});

// Sprinting forward is Ctrl-W, which no page can keep from closing its tab.
addEventListener("beforeunload", (event) => {
  if (input.isLocked) event.preventDefault();
});

addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  button.blur(); // or Space would press it again
  if (button.dataset.control) control(button.dataset.control);
  if (button.dataset.seat) send("follow", { seat: Number(button.dataset.seat), from_behind: status.you.from_behind });
});

byId("show-help").onclick = () => {
  unlock();
  help.showModal();
};

byId("talk").onsubmit = (event) => {
  event.preventDefault();
  send("say", { text: line.value.toWellFormed() });
  line.value = "";
  line.blur();
};

byId("name").onchange = ({ target }) => {
  sessionStorage.name = target.value.toWellFormed();
  send("rename", { name: sessionStorage.name });
  target.blur();
};
