// Painting many points on a canvas, and finding the one under the pointer.

/** @import { Points } from "./api.js" */
import { rounded, ticks } from "./format.js";

/**
 * @typedef {[x: number, y: number, xPerPixel: number, yPerPixel: number]} Camera Its centre and scale.
 * @typedef {[number, number, number]} Rgb
 */

/** With more points in sight than this, they are set as pixels, which is far quicker than as discs. */
const MAX_DISCS = 5000;
const SHADES = 64;

/** @param {(number | null)[]} numbers */
export function extent(numbers) {
  let [low, high] = [Infinity, -Infinity];
  for (const number of numbers) {
    if (number !== null) [low, high] = [Math.min(low, number), Math.max(high, number)];
  }
  return low <= high ? { low, high } : { low: 0, high: 1 };
}

/**
 * A camera that sees every point. Axes with like ranges get one scale, so that a world keeps its shape.
 * @param {Points} points
 * @param {HTMLElement} canvas
 * @returns {Camera}
 */
export function fit(points, { clientWidth, clientHeight }) {
  const [x, y] = [extent(points.x), extent(points.y)];
  const [width, height] = [x.high - x.low || 1, y.high - y.low || 1];
  const [across, down] = [(1.15 * width) / clientWidth, (1.15 * height) / clientHeight];
  const shared = width < 3 * height && height < 3 * width ? Math.max(across, down) : undefined;
  return [(x.low + x.high) / 2, (y.low + y.high) / 2, shared ?? across, shared ?? down];
}

/**
 * The index of the point nearest to a place on the canvas, if one is within `reach` pixels.
 * @param {Points} points
 * @param {Camera} camera
 * @param {[number, number]} offset From the centre, in pixels.
 * @param {number} reach
 */
export function nearest({ x, y }, [centreX, centreY, across, down], [right, below], reach) {
  let [found, least] = [-1, reach * reach];
  for (let index = 0; index < x.length; index++) {
    const distance =
      (((x[index] ?? 0) - centreX) / across - right) ** 2 + ((centreY - (y[index] ?? 0)) / down - below) ** 2;
    if (distance <= least) [found, least] = [index, distance];
  }
  return found;
}

/**
 * A colour of the style sheet, as the present theme has it.
 * @param {HTMLElement} canvas
 * @param {string} name
 * @returns {Rgb}
 */
function themeColor(canvas, name) {
  canvas.style.color = `var(--${name})`;
  const [red = 0, green = 0, blue = 0] =
    getComputedStyle(canvas)
      .color.match(/[\d.]+/g)
      ?.map(Number) ?? [];
  return [red, green, blue];
}

/**
 * The colours in use, and for each point the index of its own.
 * @param {HTMLElement} canvas
 * @param {Points} points
 */
function palette(canvas, { color, categories }) {
  const { low, high } = extent(color);
  const stops = [0, 1, 2, 3].map((stop) => themeColor(canvas, `ramp-${stop}`));
  const shade = (/** @type {number} */ index) => {
    const [stop, rest] = [Math.floor((3 * index) / SHADES), ((3 * index) / SHADES) % 1];
    return [0, 1, 2].map((it) =>
      Math.round((stops[stop]?.[it] ?? 0) * (1 - rest) + (stops[stop + 1]?.[it] ?? 0) * rest),
    );
  };
  const colors = categories
    ? Array.from({ length: 10 }, (_, index) => themeColor(canvas, `series-${index}`))
    : Array.from({ length: SHADES }, (_, index) => shade(index));
  const plain = colors.push(themeColor(canvas, color.length ? "muted" : "accent")) - 1;
  const indexOf = (/** @type {number} */ point) => {
    const value = color[point] ?? null;
    if (value === null) return plain;
    return categories ? value % 10 : Math.round(((SHADES - 1) * (value - low)) / (high - low || 1));
  };
  return { colors, indexOf };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Points} points
 * @param {Camera} camera
 * @param {number[]} ringed The indices of points to mark.
 */
export function paint(canvas, points, [centreX, centreY, across, down], ringed) {
  const [width, height, density] = [canvas.clientWidth, canvas.clientHeight, devicePixelRatio];
  [canvas.width, canvas.height] = [Math.round(width * density), Math.round(height * density)];
  const context = canvas.getContext("2d");
  if (!context || !width || !height) return;
  const left = (/** @type {number} */ x) => (x - centreX) / across + width / 2;
  const top = (/** @type {number} */ y) => (centreY - y) / down + height / 2;
  /** @type {(index: number) => [number, number]} */
  const place = (index) => [left(points.x[index] ?? 0), top(points.y[index] ?? 0)];
  const css = (/** @type {string} */ name) => `rgb(${themeColor(canvas, name).join(" ")})`;
  /** @type {(index: number, radius: number) => void} */
  const circle = (index, radius) => {
    context.beginPath();
    context.arc(...place(index), radius, 0, 2 * Math.PI);
  };

  const { colors, indexOf } = palette(canvas, points);
  const inSight = [];
  for (let index = 0; index < points.x.length; index++) {
    const [x, y] = place(index);
    if (x >= 0 && x < width && y >= 0 && y < height) inSight.push(index);
  }
  if (inSight.length > MAX_DISCS) {
    const image = context.createImageData(canvas.width, canvas.height);
    const pixels = new Uint32Array(image.data.buffer);
    const packed = new Uint32Array(new Uint8Array(colors.flatMap((rgb) => [...rgb, 235])).buffer);
    const size = Math.round(density * (inSight.length > 25_000 ? 1 : 2));
    for (const index of inSight) {
      const [x, y] = place(index);
      const [column, row] = [Math.min(Math.floor(x * density), image.width - size), Math.floor(y * density)];
      for (let start = row * image.width + column, line = 0; line < size; line++, start += image.width) {
        pixels.fill(packed[indexOf(index)] ?? 0, start, start + size);
      }
    }
    context.putImageData(image, 0, 0);
  }
  context.scale(density, density);
  if (inSight.length <= MAX_DISCS) {
    const styles = colors.map((rgb) => `rgb(${rgb.join(" ")} / 0.9)`);
    for (const index of inSight) {
      context.fillStyle = styles[indexOf(index)] ?? "";
      circle(index, inSight.length > 500 ? 2.2 : 4);
      context.fill();
    }
  }

  [context.strokeStyle, context.lineWidth] = [css("text"), 1.5];
  for (const index of ringed.filter((it) => it >= 0)) {
    circle(index, 8);
    context.stroke();
  }

  const xs = ticks(centreX - (across * width) / 2, centreX + (across * width) / 2, width / 110);
  const ys = ticks(centreY - (down * height) / 2, centreY + (down * height) / 2, height / 110);
  [context.fillStyle, context.font] = [css("muted"), `11px ${getComputedStyle(canvas).fontFamily}`];
  xs.forEach((x) => context.fillText(rounded(x), left(x) + 4, height - 6));
  ys.forEach((y) => context.fillText(rounded(y), 6, top(y) - 4));
  [context.fillStyle, context.globalCompositeOperation] = [css("line"), "destination-over"];
  xs.forEach((x) => context.fillRect(Math.round(left(x)), 0, 1, height));
  ys.forEach((y) => context.fillRect(0, Math.round(top(y)), width, 1));
}
