// The editor of query text, with colours, completion and errors in place.
//
// A transparent text area lies over a coloured copy of its text.

/** @import { Completions } from "./api.js" */
import { ApiError, call } from "./client.js";
import { h, inputOf } from "./dom.js";
import { go, param, redraw } from "./state.js";
import { button, problem } from "./widgets.js";

const TOKENS =
  /(?<comment>\/\/.*)|(?<string>"(?:[^"\\]|\\.)*"?)|(?<variable>\$\w*)|(?<number>#\d+v\d+|\b\d[\d.]*)|(?<keyword>\b(?:order|by|asc|desc|limit|up|of|as|true|false|none)\b|[!?|<>=~+*]+)|(?<type>\b[A-Z]\w*)|\w+|[^]/gu;

/** @type {{ start: number, end: number, items: Completions["items"], chosen: number } | undefined} */
let menu;
/** Counts the requests for completions, so that a late answer is dropped. */
let asked = 0;

/**
 * The game counts in bytes of UTF-8, and JavaScript in units of UTF-16.
 * @param {string} text
 * @param {[number, number]} span
 * @returns {[number, number]}
 */
function toUnits(text, [start, end]) {
  const bytes = new TextEncoder().encode(text);
  const units = (/** @type {number} */ offset) => new TextDecoder().decode(bytes.slice(0, offset)).length;
  return [units(start), units(end)];
}

function closeMenu() {
  [menu, asked] = [undefined, asked + 1];
  redraw();
}

/** @param {HTMLInputElement} area */
async function complete(area) {
  const [query, number] = [area.value, ++asked];
  const cursor = new TextEncoder().encode(query.slice(0, area.selectionStart ?? 0)).length;
  try {
    const { span, items } = await call("complete", { query, cursor });
    if (number !== asked) return;
    const [start, end] = toUnits(query, span);
    const isTyped = items.some((item) => item.text === query.slice(start, end));
    menu = items.length > Number(isTyped) ? { start, end, items: items.slice(0, 12), chosen: 0 } : undefined;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    menu = undefined;
  }
  redraw();
}

/**
 * @param {string} text
 * @param {number} start
 * @param {number} end
 */
function replace(text, start, end) {
  const area = /** @type {HTMLTextAreaElement} */ (document.getElementById("query"));
  area.focus();
  area.setRangeText(text, start, end, "end");
  go({ q: area.value, page: null });
  closeMenu();
}

/** @param {Event} event */
function oninput(event) {
  const area = inputOf(event);
  go({ q: area.value, page: null });
  closeMenu();
  if (/[\w.$]/.test(area.value.charAt((area.selectionStart ?? 0) - 1))) void complete(area);
}

/** @param {KeyboardEvent} event */
function onkeydown(event) {
  if (event.key === " " && event.ctrlKey) void complete(inputOf(event));
  else if (!menu) return;
  else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    menu.chosen = (menu.chosen + (event.key === "ArrowUp" ? menu.items.length - 1 : 1)) % menu.items.length;
    redraw();
  } else if (event.key === "Enter" || event.key === "Tab") {
    replace(menu.items[menu.chosen]?.text ?? "", menu.start, menu.end);
  } else if (event.key === "Escape") closeMenu();
  else return;
  event.preventDefault();
}

/**
 * @param {string} text
 * @param {[number, number] | undefined} fault
 */
function coloured(text, fault) {
  // The space gives an error at the very end something to underline, and an empty last line its height.
  const [start, end] = fault ? [fault[0], Math.max(fault[1], fault[0] + 1)] : [0, 0];
  return [...`${text} `.matchAll(TOKENS)].map(({ 0: token, index, groups = {} }) => {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined) ?? "plain";
    const isFaulty = index < end && index + token.length > start;
    const isAnchor = menu && index <= menu.start && menu.start < index + token.length;
    return h(isFaulty ? "mark" : "span", { class: `token-${kind}`, id: isAnchor && "menu-anchor" }, token);
  });
}

/** @param {HTMLElement} list */
function placeMenu(list) {
  const anchor = document.getElementById("menu-anchor");
  list.style.left = `${(anchor?.offsetLeft ?? 0) - 10}px`;
  list.style.top = `${(anchor?.offsetTop ?? 0) + 22}px`;
}

/**
 * @param {ApiError | undefined} error Of the text as it is now.
 * @param {string} placeholder
 */
export function editor(error, placeholder) {
  const [text, open] = [param("q"), menu];
  const fault = error?.span && toUnits(text, error.span);
  const fix = error?.suggestion;
  const options = open?.items.map((item, index) => {
    const onmousedown = (/** @type {Event} */ event) => {
      event.preventDefault();
      replace(item.text, open.start, open.end);
    };
    const props = { role: "option", id: `option-${index}`, "aria-selected": index === open.chosen, onmousedown };
    return h("li", props, h("code", {}, item.text), h("span.muted", {}, item.kind));
  });
  return h(
    "div.editor",
    {},
    h(
      "div.layers",
      {},
      h("pre", { "aria-hidden": true }, coloured(text, fault)),
      h("textarea", {
        id: "query",
        rows: 1,
        value: text,
        placeholder,
        spellcheck: "false",
        "data-slash": true,
        "aria-label": "Query",
        "aria-invalid": Boolean(fault),
        "aria-autocomplete": "list",
        "aria-controls": open && "menu",
        "aria-activedescendant": open && `option-${open.chosen}`,
        oninput,
        onkeydown,
        onblur: closeMenu,
        onclick: closeMenu,
      }),
      open && h("ul.menu", { id: "menu", role: "listbox", "aria-label": "Completions", ref: placeMenu }, options),
    ),
    problem(error?.message, fix && fault && button(`Use ${fix}`, () => replace(fix, ...fault))),
  );
}
