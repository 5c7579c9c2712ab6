// Which part of the map is on the screen, and the mouse and fingers that move it.

const MOST_SCALE = 96;
const LEAST_DRAG = 4; // pixels. Less is a click

export class View {
  /** `on` has `change()`, `drag()`, `click(x, y)` and `point(x, y)`, which gets nothing once the mouse has left. */
  constructor(canvas, on) {
    Object.assign(this, { on, x: 0, y: 0, scale: 1, width: 1, height: 1, low: 0, high: 1, isFitted: true });
    new ResizeObserver(() => {
      Object.assign(this, { width: canvas.clientWidth, height: canvas.clientHeight });
      if (this.isFitted) this.fit();
      on.change();
    }).observe(canvas);
    canvas.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
        this.zoom(2 ** (-pixels / (event.ctrlKey ? 60 : 240)), event.offsetX, event.offsetY); // ctrl is a pinch
      },
      { passive: false },
    );
    let grip = null;
    canvas.onpointerdown = (event) => {
      if (event.button || !event.isPrimary) return;
      canvas.setPointerCapture(event.pointerId);
      grip = { x: event.offsetX, y: event.offsetY, isDrag: false };
    };
    canvas.onpointermove = ({ offsetX: x, offsetY: y, isPrimary }) => {
      if (isPrimary && grip && (grip.isDrag || Math.hypot(x - grip.x, y - grip.y) >= LEAST_DRAG)) {
        on.drag();
        this.isFitted = false;
        this.lookAt(this.x - (x - grip.x) / this.scale, this.y - (y - grip.y) / this.scale);
        grip = { x, y, isDrag: true };
        on.change();
      }
      on.point(x, y);
    };
    canvas.onpointerup = (event) => {
      if (grip && !grip.isDrag) on.click(event.offsetX, event.offsetY);
      grip = null;
    };
    canvas.onpointercancel = () => (grip = null);
    canvas.onpointerleave = () => on.point();
  }

  get wholeScale() {
    return Math.max(Math.min(this.width, this.height) - 24, 24) / (this.high - this.low);
  }

  /** The land lies from `low` to `high` on both axes. */
  fit(low = this.low, high = this.high) {
    Object.assign(this, { low, high, x: (low + high) / 2, y: (low + high) / 2, isFitted: true });
    this.scale = Math.min(this.wholeScale, MOST_SCALE);
    this.on.change();
  }

  lookAt(x, y) {
    [this.x, this.y] = [x, y].map((at) => Math.min(Math.max(at, this.low), this.high));
  }

  /** What is at that point of the screen stays there. */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const [column, row] = this.toMap(x, y);
    this.scale = Math.min(Math.max(this.scale * factor, this.wholeScale / 2), MOST_SCALE);
    this.isFitted = false;
    this.lookAt(column - (x - this.width / 2) / this.scale, row - (y - this.height / 2) / this.scale);
    this.on.change();
  }

  toScreen(column, row) {
    return [(column - this.x) * this.scale + this.width / 2, (row - this.y) * this.scale + this.height / 2];
  }

  toMap(x, y) {
    return [(x - this.width / 2) / this.scale + this.x, (y - this.height / 2) / this.scale + this.y];
  }
}
