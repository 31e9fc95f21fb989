// Numbers, names and values as short text.

/** @import { Json } from "./api.js" */

/** @param {number} number */
export const count = (number) => number.toLocaleString("en-US");

/**
 * @param {number} number
 * @param {string} one
 * @param {string} [many]
 */
export const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

/** @param {number} number */
export const rounded = (number) => String(Number.isInteger(number) ? number : Number(number.toPrecision(5)));

/**
 * @param {number} number
 * @param {number} factor
 * @param {string[]} units
 */
function scaled(number, factor, units) {
  const power = Math.min(units.length - 1, Math.floor(Math.log(Math.max(number, 1)) / Math.log(factor)));
  return `${Number((number / factor ** power).toPrecision(3))} ${units[power]}`;
}

/** @param {number} number */
export const bytes = (number) => scaled(number, 1024, ["B", "KiB", "MiB", "GiB"]);

/** @param {number} seconds */
export const duration = (seconds) => (seconds ? scaled(seconds * 1e9, 1000, ["ns", "µs", "ms", "s"]) : "0");

/**
 * A Rust path without its modules. A closure keeps the name of its function.
 * @param {string} name
 */
export const shortName = (name) => name.replace(/\b(?:\w+::)+(?!\{)/g, "");

/**
 * A value on one line, with floats rounded.
 * @param {Json | undefined} value
 * @returns {string}
 */
export function brief(value) {
  if (value === undefined) return "absent";
  if (value === null) return "none";
  if (typeof value === "number") return rounded(value);
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `[${value.slice(0, 8).map(brief).join(", ")}${value.length > 8 ? ", …" : ""}]`;
  const fields = Object.entries(value).map(([name, field]) => `${name}: ${brief(field)}`);
  return `{ ${fields.slice(0, 8).join(", ")}${fields.length > 8 ? ", …" : ""} }`;
}

/**
 * About `wanted` round numbers from `low` to `high`.
 * @param {number} low
 * @param {number} high
 * @param {number} wanted
 * @param {number} [leastGap]
 */
export function ticks(low, high, wanted, leastGap = 0) {
  const rough = (high - low) / Math.max(wanted, 1);
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const gap = Math.max(leastGap, magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= rough) ?? 10));
  const first = Math.ceil(low / gap);
  const length = Math.min(50, Math.floor(high / gap) - first + 1) || 0;
  return Array.from({ length }, (_, index) => Number(((first + index) * gap).toPrecision(12)));
}
