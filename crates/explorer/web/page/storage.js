// The archetypes and sparse sets, with their chunks, fill and memory.

/** @import { Table } from "./api.js" */
/** @import { View } from "./state.js" */
import { call } from "./client.js";
import { h, inputOf } from "./dom.js";
import { bytes, count } from "./format.js";
import { Feed, game, go, href, param } from "./state.js";
import { chip, meter, pager, seriesColor, stat } from "./widgets.js";

const PAGE = 100;

const feed = new Feed(
  1000,
  () => true,
  () => call("storage"),
);

/** @type {Record<string, (table: Table) => number>} */
const MEASURES = {
  Rows: (table) => table.rows,
  Chunks: (table) => table.chunks,
  Fill: (table) => table.rows / (table.capacity || 1),
  Memory: (table) => table.bytes,
};

/**
 * @param {Table} table
 * @param {string} color
 * @param {number} largest
 */
function row(table, color, largest) {
  const { components, sparse, rows, chunks, capacity } = table;
  const known = [...game.types.components, ...game.types.links].map((type) => type.name);
  const q = components.filter((name) => known.includes(name)).join(", ");
  return h(
    "tr",
    {},
    h("td.narrow", {}, h("i.swatch", { style: { background: color } })),
    h(
      "td.chips",
      {},
      components.map((name) => chip(name)),
      !components.length && h("span.muted", {}, "no components"),
      sparse && chip("sparse", "link"),
    ),
    h(
      "td.mono.number",
      {},
      q
        ? h("a", { href: href({ view: "query", q, page: null }), title: "Query these components" }, count(rows))
        : count(rows),
    ),
    h("td.mono.number", {}, count(chunks)),
    h("td.mono.number", {}, `${Math.floor((100 * rows) / (capacity || 1))}%`),
    h("td.bar.short", {}, meter(rows / capacity, "var(--muted)")),
    h("td.mono.number", {}, bytes(table.bytes)),
    h("td.bar", {}, meter(table.bytes / largest, color)),
  );
}

function render() {
  if (!feed.data) return undefined;
  const { tables, pooled_bytes } = feed.data;
  const sum = (/** @type {(table: Table) => number} */ measure) =>
    tables.reduce((all, table) => all + measure(table), 0);
  const bySize = tables.toSorted((a, b) => b.bytes - a.bytes).slice(0, 10);
  const colorOf = (/** @type {Table} */ table) =>
    bySize.includes(table) ? seriesColor(bySize.indexOf(table)) : "var(--muted)";
  const [sort, filter, memory] = [param("sort") || "Memory", param("filter"), sum((table) => table.bytes)];
  const measure = MEASURES[sort] ?? (() => 0);
  const shown = tables.filter((table) => table.components.join(" ").toLowerCase().includes(filter.toLowerCase()));
  shown.sort((a, b) => measure(b) - measure(a));
  const offset = Math.max(0, Math.min(parseInt(param("table")) || 0, shown.length - 1));

  const heads = Object.keys(MEASURES).map((name) => [
    h(
      "th.number",
      { "aria-sort": name === sort ? "descending" : undefined },
      h("a", { href: href({ sort: name }) }, name),
    ),
    ["Fill", "Memory"].includes(name) && h("th"),
  ]);
  const slices = bySize.map((table) =>
    h("span", {
      title: table.components.join(", "),
      style: { width: `${(100 * table.bytes) / memory}%`, background: colorOf(table) },
    }),
  );
  const oninput = (/** @type {Event} */ event) => go({ filter: inputOf(event).value, table: null });
  const label = "Filter by component";
  return [
    h(
      "div.pad",
      {},
      h(
        "div.stats",
        {},
        stat("Archetypes", count(sum((table) => Number(!table.sparse)))),
        stat("Sparse sets", count(sum((table) => Number(table.sparse)))),
        stat("Chunks", count(sum((table) => table.chunks))),
        stat("Fill", `${Math.floor((100 * sum((table) => table.rows)) / (sum((table) => table.capacity) || 1))}%`),
        stat("In tables", bytes(memory)),
        stat("In the page pool", bytes(pooled_bytes)),
      ),
      h("div.stack", { role: "img", "aria-label": "Memory by table" }, slices),
    ),
    h(
      "div.toolbar",
      {},
      h("input.search", {
        type: "search",
        "aria-label": label,
        placeholder: label,
        value: filter,
        oninput,
        "data-slash": true,
      }),
      h("span.grow"),
      pager({ offset, total: shown.length }, PAGE, (table) => go({ table })),
    ),
    h(
      "div.scroll",
      {},
      h(
        "table",
        { "aria-label": "Tables" },
        h("thead", {}, h("tr", {}, h("th.narrow"), h("th", {}, "Components"), heads)),
        h(
          "tbody",
          {},
          shown.slice(offset, offset + PAGE).map((table) => row(table, colorOf(table), bySize[0]?.bytes ?? 1)),
        ),
      ),
    ),
  ];
}

/** @type {View} */
export const storage = { name: "Storage", render, feeds: [feed] };
