// A query's results, plotted by two fields and coloured by a third.

/** @import { Points } from "./api.js" */
/** @import { Camera } from "./scatter.js" */
/** @import { View } from "./state.js" */
import { call } from "./client.js";
import { h, inputOf } from "./dom.js";
import { editor } from "./editor.js";
import { count, plural, rounded } from "./format.js";
import { extent, fit, nearest, paint } from "./scatter.js";
import { fieldsOf } from "./shape.js";
import { Feed, game, gameComponents, go, param, redraw } from "./state.js";
import { empty, iconButton, seriesColor } from "./widgets.js";

/** The two axes, and the component of the first. By default they are what looks most like a position. */
function axes() {
  const all = gameComponents().map((type) => ({ type, numbers: fieldsOf(type).filter((it) => it.isNumber) }));
  const pairs = all.filter(({ numbers }) => numbers.length > 1);
  const likely = pairs.find(({ type }) => /pos|transl|transform|place|locat/i.test(type.name)) ?? pairs[0];
  const [first, second] = likely?.numbers ?? all.flatMap(({ numbers }) => numbers);
  const [x, y] = [param("x") || first?.name, param("y") || (second ?? first)?.name];
  return { x, y, owner: all.find(({ numbers }) => numbers.some((it) => it.name === x))?.type.name ?? "" };
}

function request() {
  const { x, y, owner } = axes();
  return x && y
    ? { query: param("q").trim() ? param("q") : owner, x, y, color: param("color") || undefined }
    : undefined;
}

const feed = new Feed(
  () => (game.status?.paused ? 1500 : 100),
  request,
  () => call("map", request()),
);

/** @type {Camera | undefined} The camera while it is not the one in the URL: on the move, or fitted. */
let moved;
let [fittedTo, saveTimer] = ["", 0];
/** @type {{ x: number, y: number, distance: number } | undefined} */
let drag;
/** @type {[number, number] | undefined} From the canvas's centre. */
let pointer;
/** @type {unknown[]} What the canvas shows. */
let painted = [];

const canvas = () => /** @type {HTMLCanvasElement} */ (document.getElementById("map"));

/** @returns {Camera} */
function camera() {
  const [x = NaN, y = NaN, across = NaN, down = NaN] = param("camera").split("_").map(Number);
  const isSaved = [x, y].every(Number.isFinite) && across > 0 && down > 0;
  return isSaved && !saveTimer ? [x, y, across, down] : (moved ?? [0, 0, 1, 1]);
}

/**
 * Moves the camera by pixels, after zooming in by `factor` about a place.
 * @param {number} right
 * @param {number} below
 * @param {number} [factor]
 * @param {[number, number]} [about]
 */
function move(right, below, factor = 1, about = [0, 0]) {
  const [x, y, across, down] = camera();
  const kept = 1 - 1 / factor;
  const next = [
    x + across * (right + kept * about[0]),
    y - down * (below + kept * about[1]),
    across / factor,
    down / factor,
  ];
  moved = /** @type {Camera} */ (next.map((number) => Number(number.toPrecision(9))));
  // Browsers limit how often the URL may change.
  clearTimeout(saveTimer);
  saveTimer = window.setTimeout(() => {
    saveTimer = 0;
    go({ camera: moved?.join("_") });
  }, 200);
  redraw();
}

/** @param {Record<string, string>} [changes] */
function refit(changes) {
  clearTimeout(saveTimer);
  [fittedTo, saveTimer] = ["", 0];
  go({ ...changes, camera: null });
}

/**
 * @param {[number, number]} offset
 * @param {number} reach
 */
function choose(offset, reach) {
  const entity = feed.data?.entities[nearest(feed.data, camera(), offset, reach)];
  if (entity) go({ entity });
}

/**
 * @param {MouseEvent} event
 * @returns {[number, number]}
 */
const offsetOf = (event) => [event.offsetX - canvas().clientWidth / 2, event.offsetY - canvas().clientHeight / 2];

const handlers = {
  onpointerdown(/** @type {PointerEvent} */ event) {
    canvas().setPointerCapture(event.pointerId);
    drag = { x: event.clientX, y: event.clientY, distance: 0 };
  },
  onpointermove(/** @type {PointerEvent} */ event) {
    pointer = drag ? undefined : offsetOf(event);
    if (!drag) return redraw();
    const [right, below] = [drag.x - event.clientX, drag.y - event.clientY];
    drag = { x: event.clientX, y: event.clientY, distance: drag.distance + Math.hypot(right, below) };
    move(right, below);
  },
  onpointerup(/** @type {PointerEvent} */ event) {
    if (drag && drag.distance < 4) choose(offsetOf(event), 16);
    drag = undefined;
  },
  onpointercancel: () => void (drag = undefined),
  onpointerleave() {
    pointer = undefined;
    redraw();
  },
  onwheel(/** @type {WheelEvent} */ event) {
    event.preventDefault();
    move(0, 0, Math.exp(-event.deltaY / (event.deltaMode ? 15 : 400)), offsetOf(event));
  },
  onkeydown(/** @type {KeyboardEvent} */ event) {
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => move(-60, 0),
      ArrowRight: () => move(60, 0),
      ArrowUp: () => move(0, -60),
      ArrowDown: () => move(0, 60),
      "+": () => move(0, 0, 1.5),
      "=": () => move(0, 0, 1.5),
      "-": () => move(0, 0, 1 / 1.5),
      0: () => refit(),
      Enter: () => choose([0, 0], Infinity),
    };
    if (event.ctrlKey || event.metaKey || !(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]?.();
  },
};

/**
 * @param {HTMLCanvasElement} element
 * @param {number} hovered
 */
function afterPatch(element, hovered) {
  const points = feed.data;
  if (!points) return;
  const subject = JSON.stringify({ ...request(), color: null });
  if (fittedTo !== subject && feed.isCurrent && !feed.error && points.x.length) {
    [moved, fittedTo] = [fit(points, element), subject];
  }
  const theme = getComputedStyle(document.body).color;
  const shown = [
    element,
    points,
    String(camera()),
    hovered,
    param("entity"),
    theme,
    element.clientWidth,
    element.clientHeight,
  ];
  if (shown.every((part, index) => part === painted[index])) return;
  painted = shown;
  paint(element, points, camera(), [hovered, points.entities.indexOf(param("entity"))]);
}

/** @param {Points} points */
function legend({ color, categories }) {
  if (categories) {
    const swatch = (/** @type {number} */ index) => h("i.swatch", { style: { background: seriesColor(index) } });
    const items = categories.slice(0, 10).map((name, index) => h("span", {}, swatch(index), name));
    return [items, categories.length > 10 && h("span.muted", {}, `and ${count(categories.length - 10)} more`)];
  }
  const { low, high } = extent(color);
  return h("span", {}, rounded(low), h("i.ramp"), rounded(high));
}

/**
 * @param {Points} points
 * @param {number} index
 */
function readout({ entities, x, y, color, categories }, index) {
  const value = color[index] ?? null;
  const third = value !== null && (categories?.[value] ?? rounded(value));
  return [entities[index], `${rounded(x[index] ?? 0)}, ${rounded(y[index] ?? 0)}`, third].filter(Boolean).join("   ");
}

function render() {
  const { x, y, owner } = axes();
  if (!x) return empty("Nothing to plot", h("p", {}, "No reflected component has a number in it."));
  const all = gameComponents().flatMap(fieldsOf);
  const numbers = all.filter((field) => field.isNumber).map((field) => field.name);
  /** @type {(label: string, value: string | undefined, names: string[], set: (name: string) => void) => import("./dom.js").Child} */
  const picker = (label, value = "", names, set) => {
    const options = [...new Set([...names, value])].map((name) => h("option", { value: name }, name || "none"));
    const onchange = (/** @type {Event} */ event) => set(inputOf(event).value);
    return h("label", {}, h("span.muted", {}, label), h("select", { value, onchange, "aria-label": label }, options));
  };
  const points = feed.data;
  const hovered = points && pointer ? nearest(points, camera(), pointer, 16) : -1;
  const label = "Map. The arrows pan, plus and minus zoom, and Enter inspects the point nearest the centre.";
  return [
    h("div.pad", {}, editor(feed.isCurrent ? feed.error : undefined, `${owner}   (type a query to narrow it)`)),
    h(
      "div.toolbar",
      {},
      picker("Across", x, numbers, (name) => refit({ x: name })),
      picker("Up", y, numbers, (name) => refit({ y: name })),
      picker("Colour", param("color"), ["", ...all.map((field) => field.name)], (color) => go({ color })),
      h("span.grow"),
      points &&
        h(
          "span.muted",
          { role: "status" },
          plural(points.x.length, "point"),
          points.x.length < points.total && ` of ${count(points.total)}`,
        ),
    ),
    h(
      "div.map",
      { class: feed.error && "is-stale" },
      h("canvas", {
        id: "map",
        tabindex: 0,
        role: "application",
        "aria-label": label,
        ...handlers,
        ref: (/** @type {HTMLCanvasElement} */ it) => afterPatch(it, hovered),
      }),
      h(
        "div.overlay.zoom",
        {},
        iconButton("plus", "Zoom in", () => move(0, 0, 1.5)),
        iconButton("minus", "Zoom out", () => move(0, 0, 1 / 1.5)),
        iconButton("fit", "Fit all points", () => refit()),
      ),
      points &&
        points.color.length > 0 &&
        h("div.overlay.legend", { "aria-label": "Legend" }, h("strong", {}, param("color")), legend(points)),
      points && hovered >= 0 && h("div.overlay.readout.mono", {}, readout(points, hovered)),
    ),
  ];
}

/** @type {View} */
export const map = { name: "Map", render, feeds: [feed], inspects: true };
