// Small pieces that several views are made of.

/** @import { Names } from "./api.js" */
/** @import { Children, Props } from "./dom.js" */
import { h } from "./dom.js";
import { count } from "./format.js";
import { href } from "./state.js";

const ICONS = {
  pause: "M5.5 3v10M10.5 3v10",
  play: "M4.5 2.8v10.4L13 8z",
  next: "M3.5 3.5v9L10 8zM12.5 3.5v9",
  back: "M12.5 3.5v9L6 8zM3.5 3.5v9",
  right: "M6 3.5L10.5 8 6 12.5",
  arrow: "M1.5 8h12M9.5 4l4 4-4 4",
  left: "M10 3.5L5.5 8l4.5 4.5",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9",
  clock: "M8 1.8a6.2 6.2 0 100 12.4A6.2 6.2 0 008 1.8zM8 4.5V8l2.3 1.5",
  theme: "M13.5 9.5A6 6 0 016.5 2.5a6 6 0 107 7z",
  keys: "M1.5 4h13v8h-13zM4.5 6.5h.1M8 6.5h.1M11.5 6.5h.1M5 9.5h6",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  tree: "M3 2.5h4M5 2.5V12h4M5 7h4M11 7h2M11 12h2",
  scene: "M8 2l6 3.2-6 3.2-6-3.2zM2 8.2l6 3.2 6-3.2M2 11l6 3.2 6-3.2",
};

/** @param {keyof typeof ICONS} name */
export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": true }, h("path", { d: ICONS[name] }));

/**
 * A button that shows only an icon.
 * @param {keyof typeof ICONS} name
 * @param {string} label
 * @param {() => unknown} action
 * @param {Props} [props]
 */
export function iconButton(name, label, action, props = {}) {
  const onclick = () => void action();
  return h("button.quiet", { type: "button", "aria-label": label, title: label, onclick, ...props }, icon(name));
}

/**
 * @param {Children} label
 * @param {() => unknown} action
 * @param {Props} [props]
 */
export const button = (label, action, props = {}) =>
  h("button", { type: "button", onclick: () => void action(), ...props }, label);

/**
 * A link that shows the entity in the inspector.
 * @param {string} entity
 * @param {Names} names
 */
export function entityLink(entity, names) {
  const name = names[entity];
  const note = name === undefined && h("span.gone", {}, "gone");
  return h("a.entity", { href: href({ entity }) }, name && h("bdi", {}, name), h("span.handle", {}, entity), note);
}

/**
 * @param {string} text
 * @param {string} [kind]
 */
export const chip = (text, kind) => h("span.chip", { class: kind }, text);

/**
 * A bar that is filled from 0 to 1.
 * @param {number} share
 * @param {string} [color]
 */
export function meter(share, color = "var(--accent)") {
  const style = { width: `${100 * Math.min(1, share || 0)}%`, background: color };
  return h("span.meter", { "aria-hidden": true }, h("span", { style }));
}

/**
 * @param {string} title
 * @param {...Children} body
 */
export const empty = (title, ...body) => h("div.empty", {}, h("h3", {}, title), body);

/**
 * A message of the game's, in which the names between backticks are set as code.
 * @param {string} message
 */
export function sentence(message) {
  const parts = (message.charAt(0).toUpperCase() + message.slice(1)).split("`");
  return parts.map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/**
 * @param {string | undefined} message
 * @param {...Children} remedy
 */
export const problem = (message, ...remedy) =>
  message && h("p.problem", { role: "alert" }, h("span", {}, sentence(message)), remedy);

/**
 * @param {{ offset: number, total: number }} page
 * @param {number} size
 * @param {(offset: number) => void} turnTo
 */
export function pager({ offset, total }, size, turnTo) {
  const end = Math.min(offset + size, total);
  return h(
    "div.pager",
    {},
    h("span.muted", {}, `${count(Math.min(offset + 1, end))}–${count(end)} of ${count(total)}`),
    iconButton("left", "Previous page", () => turnTo(Math.max(0, offset - size)), { disabled: offset === 0 }),
    iconButton("right", "Next page", () => turnTo(offset + size), { disabled: end >= total }),
  );
}

/**
 * @param {string} label
 * @param {string} value
 */
export const stat = (label, value) => h("div.stat", {}, h("span.muted", {}, label), h("strong", {}, value));

/** @param {number} index */
export const seriesColor = (index) => `var(--series-${index % 10})`;
