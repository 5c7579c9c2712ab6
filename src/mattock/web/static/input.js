// Minecraft's keys and mouse, as "keys" messages.

const KEYS = {
  KeyW: "forward", KeyS: "back", KeyA: "left", KeyD: "right", Space: "jump",
  ShiftLeft: "sneak", ShiftRight: "sneak", ControlLeft: "sprint",
  KeyE: "inventory", KeyQ: "drop", KeyF: "swapHands",
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((slot) => [`Digit${slot}`, `hotbar.${slot}`])),
};
const BUTTONS = { 0: "attack", 2: "use" };
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const ARROW_DEGREES = 2; // in each period
const PERIOD_MS = 16;
const DOUBLE_TAP_MS = 300;
const WHEEL_MS = 60; // a touchpad sends a stream of small turns
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export class Input {
  #held = new Set();
  #arrows = new Set();
  #turn = [0, 0];
  #cursor = null;
  #hasMoved = false;
  #lastForward = -Infinity;
  #lastWheel = -Infinity;
  #slot = 0;
  #degreesPerPixel = 0.15;

  constructor(view, send) {
    this.view = view;
    this.send = send;
    addEventListener("mousemove", (event) => this.#move(event));
    addEventListener("mouseup", (event) => this.#set(BUTTONS[event.button], false));
    addEventListener("blur", () => this.releaseAll());
    view.addEventListener("wheel", (event) => this.#wheel(event), { passive: true });
    view.addEventListener("contextmenu", (event) => event.preventDefault());
    setInterval(() => this.#pulse(), PERIOD_MS);
  }

  get isLocked() {
    return document.pointerLockElement === this.view;
  }

  /** The game's cursor starts in the middle of each screen. */
  follow({ screen, slot, degrees_per_pixel: degreesPerPixel = 0.15 }) {
    this.#cursor = screen ? (this.#cursor ?? [0.5, 0.5]) : null;
    this.#degreesPerPixel = degreesPerPixel;
    if (performance.now() - this.#lastWheel > 300) this.#slot = slot;
  }

  /** Where an event is, as fractions of the frame. */
  place({ clientX, clientY }) {
    const box = this.view.getBoundingClientRect();
    return [clamp((clientX - box.left) / box.width, 0, 1), clamp((clientY - box.top) / box.height, 0, 1)];
  }

  /** Whether the key is one of the game's. */
  press({ code, repeat, timeStamp }) {
    if (code in ARROWS) this.#arrows.add(code);
    if (code === "KeyW" && !repeat) {
      if (timeStamp - this.#lastForward < DOUBLE_TAP_MS) this.#held.add("sprint");
      this.#lastForward = timeStamp;
    }
    this.#set(KEYS[code], true);
    return code in KEYS || code in ARROWS;
  }

  release({ code, ctrlKey }) {
    this.#arrows.delete(code);
    if (code === "KeyW" && !ctrlKey) this.#held.delete("sprint");
    this.#set(KEYS[code], false);
  }

  click(event) {
    if (this.#cursor && !this.isLocked) this.#cursor = this.place(event);
    this.#set(BUTTONS[event.button], true);
  }

  tap(key) {
    this.#set(key, true);
    this.#set(key, false);
  }

  releaseAll() {
    this.#arrows.clear();
    this.#held.clear();
    this.#report();
  }

  #set(key, isDown) {
    if (!key || this.#held.has(key) === isDown) return;
    this.#held[isDown ? "add" : "delete"](key);
    this.#report();
  }

  #move(event) {
    const { movementX, movementY } = event;
    if (this.#cursor && this.isLocked) {
      const [[x, y], { clientWidth, clientHeight }] = [this.#cursor, this.view];
      this.#cursor = [clamp(x + movementX / clientWidth, 0, 1), clamp(y + movementY / clientHeight, 0, 1)];
    } else if (this.#cursor) {
      this.#cursor = this.place(event);
    } else if (this.isLocked) {
      this.#look(movementY * this.#degreesPerPixel, movementX * this.#degreesPerPixel);
    }
    this.#hasMoved ||= Boolean(this.#cursor);
  }

  #look(pitch, yaw) {
    this.#turn = [clamp(this.#turn[0] + pitch, -180, 180), clamp(this.#turn[1] + yaw, -180, 180)];
    this.#hasMoved = true;
  }

  #wheel({ deltaY, timeStamp }) {
    if (!this.isLocked || this.#cursor || !deltaY || timeStamp - this.#lastWheel < WHEEL_MS) return;
    this.#lastWheel = timeStamp;
    this.#slot = (this.#slot + Math.sign(deltaY) + 9) % 9;
    this.tap(`hotbar.${this.#slot + 1}`);
  }

  #pulse() {
    for (const code of this.#arrows) this.#look(...ARROWS[code].map((sign) => sign * ARROW_DEGREES));
    if (this.#hasMoved) this.#report();
  }

  #report() {
    this.send("keys", { held: [...this.#held], turn: this.#turn, cursor: this.#cursor });
    this.#turn = [0, 0];
    this.#hasMoved = false;
  }
}
