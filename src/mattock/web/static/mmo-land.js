// The tiles: a dot of colour for each from afar, and their art in cached patches from near.

export const CELL = 16; // pixels along a sprite
export const [TILES, AGENTS, CREATURES, ITEMS] = [0, 1, 2, 3]; // rows of the sheet
const PATCH = 32; // tiles along a side
const MOST_PATCHES = 160;
const LEAST_DETAILED = 7; // pixels a tile
// Quieter than the art, so that the agents stand out. Resources keep a hue of their own.
const FROM_AFAR = {
  void: "#10141c",
  water: "#41709a",
  grass: "#6a9459",
  scrub: "#868c5a",
  foliage: "#54824e",
  stone: "#6f7478",
  slag: "#677a58",
  ore: "#9a7448",
  stump: "#75824a",
  tree: "#2c5a40",
  fragment: "#748d70",
  crystal: "#857aab",
  weeds: "#729055",
  herb: "#9c9482",
  ocean: "#41709a",
  fish: "#568fb2",
};

const blank = (side) => Object.assign(document.createElement("canvas"), { width: side, height: side });

export class Land {
  constructor(episode, sheet) {
    const { size, words } = episode;
    Object.assign(this, { size, sheet, names: words.materials, changed: [], patches: new Map() });
    const bytes = atob(episode.map);
    this.first = new Uint8Array(bytes.length).map((_, at) => bytes.charCodeAt(at));
    this.tiles = this.first.slice();
    this.dots = blank(size);
    this.pixels = new ImageData(size, size);
    this.colours = Object.values(this.names).map((name) => [
      ...FROM_AFAR[name].match(/\w\w/g).map((pair) => parseInt(pair, 16)),
      255,
    ]);
    this.tiles.forEach((material, at) => this.pixels.data.set(this.colours[material], 4 * at));
    this.areDotsStale = true;
  }

  nameAt(row, column) {
    const isInside = Math.min(row, column) >= 0 && Math.max(row, column) < this.size;
    return isInside ? this.names[this.tiles[row * this.size + column]] : "void";
  }

  /** `changed` are the places that differ from the first map. */
  update({ changed, materials }) {
    const now = new Set(changed);
    for (const at of this.changed) if (!now.has(at)) this.set(at, this.first[at]);
    changed.forEach((at, index) => this.set(at, materials[index]));
    this.changed = changed;
  }

  set(at, material) {
    if (this.tiles[at] === material) return;
    this.tiles[at] = material;
    this.pixels.data.set(this.colours[material], 4 * at);
    this.areDotsStale = true;
    const [row, column] = [Math.floor(at / this.size), at % this.size];
    const patch = this.patches.get(`${Math.floor(row / PATCH)} ${Math.floor(column / PATCH)}`);
    if (patch) this.paint(patch.getContext("2d"), row, column);
  }

  paint(pen, row, column) {
    const [x, y, name] = [(column % PATCH) * CELL, (row % PATCH) * CELL, this.nameAt(row, column)];
    if (name === "void") return pen.clearRect(x, y, CELL, CELL);
    pen.drawImage(
      this.sheet,
      this.tiles[row * this.size + column] * CELL,
      TILES * CELL,
      CELL,
      CELL,
      x,
      y,
      CELL,
      CELL,
    );
    const isWet = (other) => ["water", "ocean", "fish"].includes(other);
    const edges = (differs, sides) => {
      [
        [-1, 0],
        [0, -1],
        [0, 1],
        [1, 0],
      ].forEach(([down, right], side) => {
        if (!differs(this.nameAt(row + down, column + right))) return;
        const [colour, depth] = sides[side];
        const [width, height] = right ? [depth, CELL] : [CELL, depth];
        pen.fillStyle = colour;
        pen.fillRect(x + (right > 0) * (CELL - depth), y + (down > 0) * (CELL - depth), width, height);
      });
    };
    // Banks and cliffs, lit from the north, so that what cannot be walked on has an outline.
    const [foam, light, shade] = [
      ["#bfe6f8a0", 1],
      ["#ffffff40", 1],
      ["#16141e60", 1],
    ];
    if (isWet(name)) edges((other) => !isWet(other), [["#2c4a3cc0", 3], foam, foam, foam]);
    if (name === "stone") edges((other) => other !== name, [light, light, shade, ["#16141e80", 5]]);
  }

  patch(down, across) {
    const key = `${down} ${across}`;
    let patch = this.patches.get(key);
    if (!patch) {
      const pen = (patch = blank(PATCH * CELL)).getContext("2d");
      for (let at = 0; at < PATCH * PATCH; at++) {
        this.paint(pen, down * PATCH + Math.floor(at / PATCH), across * PATCH + (at % PATCH));
      }
    }
    this.patches.delete(key); // so that the least recent comes first
    this.patches.set(key, patch);
    if (this.patches.size > MOST_PATCHES) this.patches.delete(this.patches.keys().next().value);
    return patch;
  }

  draw(pen, view) {
    const stretch = (image, left, top, side) => {
      const [[x, y], [right, bottom]] = [0, side].map((far) =>
        view.toScreen(left + far, top + far).map(Math.round),
      );
      pen.drawImage(image, x, y, right - x, bottom - y);
    };
    const inView = (view.width / view.scale / PATCH + 2) * (view.height / view.scale / PATCH + 2);
    if (view.scale < LEAST_DETAILED || inView > MOST_PATCHES) {
      if (this.areDotsStale) this.dots.getContext("2d").putImageData(this.pixels, 0, 0);
      this.areDotsStale = false;
      pen.imageSmoothingEnabled = view.scale * devicePixelRatio < 2;
      return stretch(this.dots, 0, 0, this.size);
    }
    pen.imageSmoothingEnabled = view.scale * devicePixelRatio < CELL;
    const patchOf = (at) => Math.floor(Math.min(Math.max(at, 0), this.size - 1) / PATCH);
    const [[left, top], [right, bottom]] = [view.toMap(0, 0), view.toMap(view.width, view.height)];
    for (let down = patchOf(top); down <= patchOf(bottom); down++) {
      for (let across = patchOf(left); across <= patchOf(right); across++) {
        stretch(this.patch(down, across), across * PATCH, down * PATCH, PATCH);
      }
    }
  }
}
