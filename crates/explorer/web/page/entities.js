// The tree of scenes and entities. Only the rows in sight are fetched and drawn.

/** @import { TreeRow } from "./api.js" */
/** @import { View } from "./state.js" */
import { call } from "./client.js";
import { h, inputOf } from "./dom.js";
import { count, plural } from "./format.js";
import { spawn } from "./inspector.js";
import { Feed, go, mayWrite, param, redraw } from "./state.js";
import { button, empty, icon, problem } from "./widgets.js";

const ROW_HEIGHT = 28;
/** Browsers cap an element's height, so past this a pixel of scrolling stands for several. */
const MAX_HEIGHT = 8_000_000;
/** Rows are fetched in blocks, with one to spare on each side. */
const BLOCK = 50;

let scrollTop = 0;
let viewHeight = 800;
/** The row that the keyboard is on. */
let cursor = -1;
/** Whether the cursor has moved to a row that is not yet in sight, or not yet chosen. */
let [mustScroll, mustChoose] = [false, false];

/** The entity that the tree last showed as chosen. One that is chosen elsewhere is revealed. */
let located = "";

const openKeys = () => param("open").split(" ").filter(Boolean).map(decodeURIComponent);
/** @param {string[]} keys */
const setOpen = (keys) => go({ open: [...new Set(keys)].slice(-200).map(encodeURIComponent).join(" ") });

/** How many pixels of rows one pixel of scrolling passes. */
function scale() {
  const height = (feed.data?.total ?? 0) * ROW_HEIGHT;
  return height > MAX_HEIGHT ? (height - viewHeight) / (MAX_HEIGHT - viewHeight) : 1;
}

/** @returns {{ search: string, open: string[], reveal?: string, offset: number, limit: number }} */
function request() {
  const block = Math.floor((scrollTop * scale()) / ROW_HEIGHT / BLOCK);
  const [offset, limit] = [Math.max(0, block - 1) * BLOCK, Math.ceil(viewHeight / ROW_HEIGHT / BLOCK + 3) * BLOCK];
  const [search, chosen] = [param("search"), param("entity")];
  const isNew = !search && chosen !== located && /^\d+v[1-9]\d*$/.test(chosen);
  return { search, open: openKeys(), reveal: param("reveal") || (isNew ? chosen : undefined), offset, limit };
}

/** @type {Feed<import("./api.js").Tree>} */
const feed = new Feed(300, request, async (followsAction) => {
  const asked = request();
  const tree = await call("tree", { ...asked, reuse: !followsAction && !param("reveal") });
  if (tree.revealed) {
    setOpen([...openKeys(), ...tree.revealed.open]);
    [cursor, mustScroll] = [tree.revealed.row, true];
  }
  if (asked.reveal) {
    located = asked.reveal;
    go({ reveal: null });
  }
  return tree;
});

/** @param {number} index */
const rowAt = (index) => feed.data?.rows[index - feed.data.offset];

/** @param {TreeRow} row */
function toggle({ key }) {
  const open = openKeys();
  setOpen(open.includes(key) ? open.filter((it) => it !== key) : [...open, key]);
}

/** @param {number} index */
function moveTo(index) {
  cursor = Math.max(0, Math.min(index, (feed.data?.total ?? 0) - 1));
  mustScroll = mustChoose = true;
  redraw();
}

/** @param {KeyboardEvent} event */
function onkeydown(event) {
  const [row, page] = [rowAt(cursor), Math.floor(viewHeight / ROW_HEIGHT) - 1];
  const isOpen = row && openKeys().includes(row.key);
  const parent = () => feed.data?.rows.findLastIndex((it, at) => at + offset < cursor && it.depth < (row?.depth ?? 0));
  const offset = feed.data?.offset ?? 0;
  /** @type {Record<string, () => unknown>} */
  const actions = {
    ArrowDown: () => moveTo(cursor + 1),
    ArrowUp: () => moveTo(cursor - 1),
    PageDown: () => moveTo(cursor + page),
    PageUp: () => moveTo(cursor - page),
    Home: () => moveTo(0),
    End: () => moveTo(Infinity),
    ArrowRight: () => row?.children && (isOpen ? moveTo(cursor + 1) : toggle(row)),
    ArrowLeft: () => (isOpen ? toggle(row) : row?.depth && moveTo(offset + (parent() ?? 0))),
    Enter: () => row?.children && toggle(row),
  };
  if (event.key in actions) event.preventDefault();
  actions[event.key]?.();
}

/** @param {HTMLElement} list */
function afterPatch(list) {
  const top = cursor * ROW_HEIGHT;
  const inSight = Math.max(top + ROW_HEIGHT - viewHeight, Math.min(scrollTop * scale(), top));
  if (mustScroll) list.scrollTop = (inSight > scrollTop * scale() ? Math.ceil : Math.floor)(inSight / scale());
  mustScroll = false;
  const row = rowAt(cursor);
  if (mustChoose && row) {
    mustChoose = false;
    if (row.kind !== "scene") {
      located = row.key;
      go({ entity: located });
    }
  }
  if (scrollTop !== list.scrollTop || viewHeight !== list.clientHeight) redraw();
  [scrollTop, viewHeight] = [list.scrollTop, list.clientHeight];
}

/**
 * @param {number} index
 * @param {string[]} open
 * @param {string} chosen
 */
function drawRow(index, open, chosen) {
  const row = rowAt(index);
  const style = { top: `${Math.round(index * ROW_HEIGHT - scrollTop * (scale() - 1))}px` };
  if (!row) return h("div.row.is-loading", { style }, h("span"));
  const { key, kind, name, depth, children, tags } = row;
  const onToggle = (/** @type {Event} */ event) => {
    event.stopPropagation();
    toggle(row);
  };
  return h(
    "div.row",
    {
      id: `row-${index}`,
      role: "treeitem",
      class: `is-${kind}${index === cursor ? " is-cursor" : ""}`,
      style: { ...style, "padding-left": `${8 + Math.min(depth, 24) * 18}px` },
      "aria-level": depth + 1,
      "aria-selected": key === chosen,
      "aria-expanded": children > 0 ? open.includes(key) : undefined,
      onclick: () => (kind === "scene" ? toggle(row) : moveTo(index)),
      ondblclick: () => void (kind !== "scene" && children > 0 && toggle(row)),
    },
    h("span.twist", { onclick: children > 0 ? onToggle : undefined }, children > 0 && icon("right")),
    kind === "scene" && icon("scene"),
    name !== null && h("bdi.name", {}, name),
    kind !== "scene" && h("span.handle", {}, key),
    children > 0 && h("span.badge", {}, count(children)),
    h("span.tags", {}, kind === "gone" ? "gone" : tags.join("  ·  ")),
  );
}

function render() {
  const [total, search, open, chosen] = [feed.data?.total ?? 0, param("search"), openKeys(), param("entity")];
  const first = Math.max(0, Math.floor((scrollTop * scale()) / ROW_HEIGHT) - 8);
  const length = Math.max(0, Math.min(total - first, Math.ceil(viewHeight / ROW_HEIGHT) + 16));
  const oninput = (/** @type {Event} */ event) => {
    [cursor, mustScroll] = [-1, true];
    go({ search: inputOf(event).value });
  };
  const enterList = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    document.getElementById("tree")?.focus();
    moveTo(0);
  };
  const label = "Search by name or handle";
  return [
    h(
      "div.toolbar",
      {},
      h("input.search", {
        type: "search",
        "aria-label": label,
        placeholder: label,
        value: search,
        oninput,
        onkeydown: enterList,
        "data-slash": true,
      }),
      h(
        "span.muted.grow",
        { role: "status" },
        feed.data && plural(total, search ? "match" : "row", search ? "matches" : "rows"),
      ),
      mayWrite() && button([icon("plus"), "Spawn"], () => spawn()),
    ),
    problem(feed.error?.message),
    feed.data?.total === 0 && empty(search ? "No entity has that name" : "The world is empty"),
    h(
      "div.scroll.tree",
      {
        id: "tree",
        role: "tree",
        tabindex: 0,
        "aria-label": "Entities",
        "aria-activedescendant": rowAt(cursor) && `row-${cursor}`,
        onkeydown,
        onscroll: (/** @type {Event} */ event) => afterPatch(inputOf(event)),
        ref: afterPatch,
      },
      h(
        "div.rows",
        { style: { height: `${Math.min(total * ROW_HEIGHT, MAX_HEIGHT)}px` } },
        Array.from({ length }, (_, at) => drawRow(first + at, open, chosen)),
      ),
    ),
  ];
}

/** @type {View} */
export const entities = { name: "Entities", render, feeds: [feed], inspects: true };
