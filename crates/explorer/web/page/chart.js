// The frame of a chart: axes, grid lines and the scales between values and pixels.

/** @import { Children, Props } from "./dom.js" */
import { h } from "./dom.js";
import { ticks } from "./format.js";
import { redraw } from "./state.js";

/**
 * @typedef {{ low: number, high: number, label: (value: number) => string, leastGap?: number }} Axis
 * @typedef {(value: number) => number} Scale
 */

const MARGIN = { left: 64, right: 16, top: 12, bottom: 24 };

/** @type {Map<string, number>} The width that each chart had when it was last laid out. */
const widths = new Map();

/**
 * @param {{ name: string, height: number, x: Axis, y: Axis, onPick?: (x: number) => void, props?: Props }} chart
 * @param {(x: Scale, y: Scale) => Children} marks
 */
export function chart({ name, height, x, y, onPick, props }, marks) {
  const width = widths.get(name) ?? 600;
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  /** @type {(axis: Axis, from: number, to: number) => Scale} */
  const scale =
    ({ low, high }, from, to) =>
    (value) =>
      Math.round(10 * (from + ((to - from) * (value - low)) / (high - low || 1))) / 10;
  const [toX, toY] = [scale(x, MARGIN.left, right), scale(y, bottom, MARGIN.top)];
  const ref = (/** @type {Element} */ element) => {
    if (element.clientWidth !== width) redraw();
    widths.set(name, element.clientWidth);
  };
  const onclick = (/** @type {MouseEvent} */ event) => {
    const left = event.clientX - /** @type {Element} */ (event.currentTarget).getBoundingClientRect().left;
    onPick?.(
      Math.max(x.low, Math.min(x.high, x.low + ((x.high - x.low) * (left - MARGIN.left)) / (right - MARGIN.left))),
    );
  };
  return h(
    "svg.chart",
    { height, role: "img", "aria-label": name, ref, onclick, ...props },
    h(
      "g",
      {},
      ticks(y.low, y.high, height / 45, y.leastGap).map((value) => [
        h("line.grid", { x1: MARGIN.left, x2: right, y1: toY(value), y2: toY(value) }),
        h("text", { x: MARGIN.left - 8, y: toY(value) + 4, "text-anchor": "end" }, y.label(value)),
      ]),
      ticks(x.low, x.high, width / 100, x.leastGap).map((value) =>
        h("text", { x: toX(value), y: height - 6, "text-anchor": "middle" }, x.label(value)),
      ),
    ),
    h("g", {}, marks(toX, toY)),
  );
}
