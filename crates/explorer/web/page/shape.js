// Taking a value apart into rows of fields, guided by the shape of its type.

/** @import { Json, Part, Type } from "./api.js" */

/**
 * @typedef {object} Row
 * @property {string} path
 * @property {string} label
 * @property {number} depth
 * @property {Part} part
 * @property {boolean} isOptional
 * @property {Json} value
 */

/** Later items of a list are only reached through its text. */
const MAX_ITEMS = 32;
/** A type may contain itself, so its shape is only followed this far where there is no value to end it. */
const MAX_DEPTH = 6;

/**
 * The part that has this number, within any newtypes and options.
 * @param {Part[]} shape
 * @param {number | undefined} number
 */
function resolve(shape, number) {
  /** @type {Part} */
  let part = shape[number ?? -1] ?? { kind: "unknown" };
  let isOptional = false;
  for (let depth = 0; depth < MAX_DEPTH && (part.kind === "newtype" || part.kind === "option"); depth++) {
    isOptional ||= part.kind === "option";
    part = shape[part.item] ?? { kind: "unknown" };
  }
  return { part, isOptional };
}

/**
 * @param {string} path
 * @param {string} step
 */
export const join = (path, step) => (path && step && !step.startsWith("[") ? `${path}.${step}` : path + step);

/** @param {string} name */
const member = (name) => (/^\w+$/.test(name) ? name : `[${JSON.stringify(name)}]`);

/**
 * @param {Json} value
 * @returns {[string, Json][]}
 */
const entries = (value) => (value && typeof value === "object" ? Object.entries(value) : []);

/**
 * The name of an enum's variant.
 * @param {Json} value
 */
export const variantOf = (value) => (typeof value === "string" ? value : (entries(value)[0]?.[0] ?? ""));

/**
 * A row for the value and for each thing in it. A struct at the top, or in a variant, has none of its own.
 * @param {Part[]} shape
 * @param {Json} whole
 */
export function rowsOf(shape, whole) {
  /** @type {Row[]} */
  const rows = [];
  /** @type {(number: number | undefined, value: Json, path: string, label: string, depth: number) => void} */
  const visit = (number, value, path, label, depth) => {
    const { part, isOptional } = resolve(shape, number);
    const isHidden = !label && !isOptional && ["struct", "tuple", "unit"].includes(part.kind);
    if (!isHidden) rows.push({ path, label: label || "value", depth, part, isOptional, value });
    const inner = isHidden ? depth : depth + 1;
    for (const [name, item] of entries(value).slice(0, part.kind === "struct" ? undefined : MAX_ITEMS)) {
      if (part.kind === "struct" || part.kind === "enum") {
        const found = part.members.find((it) => it.name === name)?.part;
        visit(found, item, join(path, member(name)), part.kind === "enum" ? "" : name, inner);
      } else if (part.kind === "tuple") {
        visit(part.items[Number(name)], item, join(path, name), name, inner);
      } else if (part.kind === "list") {
        visit(part.item, item, `${path}[${name}]`, name, inner);
      } else if (part.kind === "map" && !Array.isArray(value)) {
        const key = resolve(shape, part.key).part.kind === "integer" ? name : JSON.stringify(name);
        visit(part.item, item, `${path}[${key}]`, name || '""', inner);
      }
    }
  };
  visit(0, whole, "", "", 0);
  return rows;
}

/**
 * A value of zeros and empty things, for a variant that has just been chosen.
 * @param {Part[]} shape
 * @param {Part} choices
 * @param {string} name
 * @param {number} [depth]
 * @returns {Json}
 */
export function blankVariant(shape, choices, name, depth = 0) {
  const number = "members" in choices ? choices.members.find((it) => it.name === name)?.part : undefined;
  return shape[number ?? -1]?.kind === "unit" ? name : { [name]: blank(shape, number, depth + 1) };
}

/**
 * @param {Part[]} shape
 * @param {number | undefined} number
 * @param {number} depth
 * @returns {Json}
 */
function blank(shape, number, depth) {
  const { part, isOptional } = resolve(shape, number);
  if (isOptional || depth > MAX_DEPTH) return null;
  if (part.kind === "enum") return blankVariant(shape, part, part.members[0]?.name ?? "", depth);
  if (part.kind === "tuple") return part.items.map((item) => blank(shape, item, depth + 1));
  if (part.kind === "struct") {
    return Object.fromEntries(part.members.map((it) => [it.name, blank(shape, it.part, depth + 1)]));
  }
  /** @type {Record<string, Json>} */
  const plain = { bool: false, integer: 0, float: 0, text: "", entity: "PLACEHOLDER", list: [], set: [], map: {} };
  return plain[part.kind] ?? null;
}

/**
 * The single values that every instance of a type has, such as `Hp.now`.
 * @param {Type} type
 */
export function fieldsOf({ name, shape }) {
  /** @type {{ name: string, kind: Part["kind"], isNumber: boolean }[]} */
  const fields = [];
  /** @type {(number: number, path: string, depth: number) => void} */
  const visit = (number, path, depth) => {
    const { part } = resolve(shape, number);
    if (depth > MAX_DEPTH || fields.length > 200) return;
    if (part.kind === "struct") part.members.forEach((it) => visit(it.part, join(path, member(it.name)), depth + 1));
    else if (part.kind === "tuple") part.items.forEach((item, index) => visit(item, `${path}.${index}`, depth + 1));
    else if (["bool", "integer", "float", "text", "entity", "enum"].includes(part.kind)) {
      fields.push({ name: path, kind: part.kind, isNumber: part.kind === "integer" || part.kind === "float" });
    }
  };
  visit(0, name, 0);
  return fields;
}
