// Maps of |a - b|. cell_code() in html.cpp writes the cells.

const GREATEST_CODE = "?".charCodeAt(0);
const LEAST_LEVEL = 63;
const shareOf = (level) => 2 ** (-level / 3);

const SPECIAL_CELLS = {
  ".": { name: "equal", colour: [255, 255, 255] },
  " ": { name: "masked", colour: [178, 184, 192] },
  "!": { name: "one side only", colour: [0, 190, 230] },
};
// Lightness falls steadily, so that the order survives colour blindness and printing.
const FAILING_RAMP = [[253, 236, 176], [250, 176, 92], [229, 92, 74], [150, 36, 110], [36, 12, 78]];
// Each map has its own scale, so in those colours mere noise would look worst of all.
const PASSING_RAMP = [[240, 249, 238], [204, 234, 208], [96, 172, 146]];
// A step that is no longer tested has neither passed nor failed.
const UNTESTED_RAMP = [[240, 238, 248], [176, 170, 204], [84, 78, 116]];
const rampOf = (map) => (map.untested ? UNTESTED_RAMP : map.passed ? PASSING_RAMP : FAILING_RAMP);

function colourOf(cell, ramp) {
  if (cell in SPECIAL_CELLS) return SPECIAL_CELLS[cell].colour;
  const level = cell.charCodeAt(0) - GREATEST_CODE;
  const along =
    (byId("linear").checked ? shareOf(level) : 1 - level / LEAST_LEVEL) * (ramp.length - 1);
  const stop = Math.min(Math.floor(along), ramp.length - 2);
  return ramp[stop].map((from, i) => from + (ramp[stop + 1][i] - from) * (along - stop));
}

const storedRow = (map, row) => (byId("flip").checked ? map.rows - 1 - row : row);

function mapCanvas(map) {
  const size = { width: map.columns, height: map.rows };
  const canvas = html("canvas", { ...size, role: "img", "aria-label": "Map of the differences" });
  const image = new ImageData(map.columns, map.rows);
  const palette = {};
  for (let row = 0; row < map.rows; ++row) {
    for (let column = 0; column < map.columns; ++column) {
      const cell = map.cells[storedRow(map, row) * map.columns + column];
      palette[cell] ??= [...colourOf(cell, rampOf(map)), 255];
      image.data.set(palette[cell], 4 * (row * map.columns + column));
    }
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

const sizeText = (map, level) => (numberOf(map.greatest) * shareOf(level)).toExponential(1);
const axisName = (map, axis) => map.dimensions?.[axis] || `axis ${axis}`;

const planeText = (map) => map.plane.map((index, axis) =>
  `${map.dimensions?.[axis] || "index"} ${map.start[axis] + index}`).join(", ");

function mapKey(map) {
  const swatch = (background, kind = "") =>
    html("i", { class: kind, style: `background: ${background}` });
  const key = html("div", { class: "key" });
  if (numberOf(map.greatest) > 0) {
    const ramp = `linear-gradient(to right, ${rampOf(map).map((colour) => `rgb(${colour})`)})`;
    const least = byId("linear").checked ? "0" : sizeText(map, LEAST_LEVEL);
    key.append(least, swatch(ramp, "ramp"), sizeText(map, 0));
  }
  for (const [cell, { name, colour }] of Object.entries(SPECIAL_CELLS)) {
    if (map.cells.includes(cell)) key.append(swatch(`rgb(${colour})`), name);
  }
  return key;
}

function cellText(map, row, column) {
  const cell = map.cells[row * map.columns + column];
  const level = cell.charCodeAt(0) - GREATEST_CODE;
  const what = SPECIAL_CELLS[cell]?.name ??
    `${level === LEAST_LEVEL ? "at most" : "about"} ${sizeText(map, level)}`;
  const place = [row, column].map(
    (index, i) => `${axisName(map, map.plane.length + i)} ${map.start[map.plane.length + i] + index * map.cellSize}`);
  return `${place.join(", ")}: ${what}`;
}

function mapFigure(map) {
  const canvas = mapCanvas(map);
  const readout = html("div", { class: "readout" });
  canvas.addEventListener("mousemove", (event) => {
    const index = (share, count) => Math.max(0, Math.min(Math.floor(share * count), count - 1));
    const row = storedRow(map, index(event.offsetY / canvas.clientHeight, map.rows));
    const column = index(event.offsetX / canvas.clientWidth, map.columns);
    readout.textContent = cellText(map, row, column);
  });
  const axes = [0, 1].map((i) => axisName(map, map.plane.length + i)).join(" × ");
  const plane = map.plane.length ? `, at ${planeText(map)}` : "";
  const cells = map.cellSize > 1 ? `; the worst of each ${map.cellSize} × ${map.cellSize}` : "";
  const untested = map.untested ? "; no longer tested" : "";
  return figure("Map", `|a − b| over ${axes}${plane}${cells}${untested}`, canvas, mapKey(map), readout);
}
