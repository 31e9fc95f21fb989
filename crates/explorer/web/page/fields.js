// The rows of inputs that show one value and edit it.

/** @import { Json, Names, Type } from "./api.js" */
/** @import { Row } from "./shape.js" */
import { parse, stringify } from "./client.js";
import { h, inputOf } from "./dom.js";
import { blankVariant, join, rowsOf, variantOf } from "./shape.js";
import { act, href, mayWrite, redraw } from "./state.js";
import { entityLink, icon, problem } from "./widgets.js";

/**
 * @typedef {object} Owner Where a value is. A resource has no entity, and only a link has a target.
 * @property {Type} type
 * @property {string} [entity]
 * @property {string} [target]
 * @property {string} [scene]
 * @property {boolean} [abridged] Whether the game left out items. Writing a list back would then lose them.
 */

/** @type {{ place: string, message: string } | undefined} The last value that was refused. */
let refused;

/**
 * @param {Owner} owner
 * @param {Json} value
 * @param {Names} names
 */
export function fields(owner, value, names) {
  const { type, entity, target, scene } = owner;
  return rowsOf(type.shape, value).map((row) => {
    const name = join(type.name, row.path);
    const place = JSON.stringify([entity, target, scene, name]);
    const isRefused = refused?.place === place;
    /** @param {string} message */
    const refuse = (message) => {
      refused = { place, message };
      redraw();
    };
    /** @param {() => Json} read */
    const commit = (read) => {
      refused = undefined;
      try {
        void act("edit", { op: "set", entity, target, scene, type: type.name, path: row.path, value: read() }, refuse);
      } catch (error) {
        if (!(error instanceof SyntaxError)) throw error;
        refuse(`this is not JSON: ${error.message}`);
      }
    };

    const watch = JSON.stringify({ entity, type: type.name, path: row.path });
    const label = `History of ${name}`;
    const history = { href: href({ view: "timeline", watch, at: null }), "aria-label": label, title: label };
    return h(
      "div.field",
      { key: place },
      h("span.label", { style: { "padding-left": `${row.depth * 12}px` }, title: name }, row.label),
      control(row, owner, { "aria-label": name, "aria-invalid": isRefused }, commit),
      type.saved && !target && !scene ? h("a.quiet.history", history, icon("clock")) : h("span"),
      row.part.kind === "entity" && typeof row.value === "string" && h("span.aside", {}, entityLink(row.value, names)),
      isRefused && problem(refused?.message),
    );
  });
}

/**
 * @param {Row} row
 * @param {Owner} owner
 * @param {Record<string, unknown>} props
 * @param {(read: () => Json) => void} commit
 */
function control({ part, value, isOptional }, { type, abridged }, props, commit) {
  const disabled = !mayWrite();
  if (part.kind === "bool" && !isOptional) {
    const onchange = (/** @type {Event} */ event) => commit(() => inputOf(event).checked);
    return h("input", { ...props, type: "checkbox", checked: value, disabled, onchange });
  }
  if (part.kind === "enum" && !isOptional) {
    const onchange = (/** @type {Event} */ event) => commit(() => blankVariant(type.shape, part, inputOf(event).value));
    const options = part.members.map(({ name }) => h("option", { value: name }, name));
    return h("select", { ...props, live: variantOf(value), disabled, onchange }, options);
  }
  if (["struct", "tuple", "unit"].includes(part.kind) && !isOptional) return h("span");

  // An input would drop the line breaks of a text, so such a text is edited as JSON.
  const isScalar = ["text", "entity", "integer", "float"].includes(part.kind) && !/[\r\n]/.test(String(value));
  if (abridged && value && typeof value === "object") return h("span.muted", {}, "shown in part");
  const shown = value === null && isOptional ? "" : isScalar ? String(value) : stringify(value);
  /** @param {string} text */
  const read = (text) => {
    if (isOptional && !text) return null;
    if (!isScalar) return parse(text);
    if (part.kind === "text") return text;
    // What is no number goes as text, and the game says what it expected.
    const [trimmed, number] = [text.trim(), Number(text.trim() || NaN)];
    if (/^-?[1-9]\d*$/.test(trimmed)) return parse(trimmed);
    return Number.isFinite(number) ? number : trimmed;
  };
  return h("input", {
    ...props,
    class: `is-${part.kind}`,
    live: shown,
    placeholder: isOptional && "none",
    readonly: disabled,
    spellcheck: "false",
    onchange: (/** @type {Event} */ event) => commit(() => read(inputOf(event).value)),
    onblur: redraw,
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== "Escape") return;
      [inputOf(event).value, refused] = [shown, undefined];
      inputOf(event).blur();
    },
  });
}
