// A query's results, page by page, and its plan.

/** @import { Results } from "./api.js" */
/** @import { View } from "./state.js" */
import { call } from "./client.js";
import { h } from "./dom.js";
import { editor } from "./editor.js";
import { brief, duration, plural } from "./format.js";
import { fieldsOf } from "./shape.js";
import { Feed, game, gameComponents, go, href, param } from "./state.js";
import { empty, entityLink, pager } from "./widgets.js";

const PAGE = 50;

const request = () => ({ query: param("q"), offset: PAGE * Math.max(0, parseInt(param("page")) || 0), limit: PAGE });
const feed = new Feed(
  500,
  () => param("q").trim() && request(),
  () => call("query", request()),
);

/** Queries to start from, made of this game's own types. */
function examples() {
  const [components, links] = [gameComponents(), game.types.links];
  const numeric = components.find((type) => fieldsOf(type).some((field) => field.isNumber));
  const number = numeric && fieldsOf(numeric).find((field) => field.isNumber)?.name;
  const [one, other] = [numeric?.name, components.find((type) => type !== numeric && type.reflected)?.name];
  const link = links.at(-1)?.name;
  return [
    one && [one, "Entities that have a component"],
    one && other && [`${one}, !${other}`, "One component without another"],
    number && [`${number} > 0 order by ${number} desc limit 10`, "The ten with the largest value"],
    link && [`${link}($this, $other)`, "Both ends of each link"],
    links.some((it) => it.name === "ChildOf") && ["ChildOf+($this, $ancestor)", "Every ancestor"],
  ].filter((example) => Array.isArray(example));
}

function introduction() {
  const items = examples().map(([q, says]) =>
    h("a", { href: href({ q }) }, h("code", {}, q), h("span.muted", {}, says)),
  );
  return empty(
    "Ask the world a question",
    h("p", {}, "Results follow the game as it runs."),
    h("div.examples", {}, items),
  );
}

/** @param {Results} results */
function table({ variables, columns, rows, names }) {
  const isNumeric = columns.map((_, column) => rows.some((row) => typeof row.values[column] === "number"));
  const chosen = param("entity");
  const body = rows.map(({ entities, values }) =>
    h(
      "tr",
      { class: entities[0] === chosen && "is-chosen" },
      entities.map((entity) => h("td", {}, entity ? entityLink(entity, names) : h("span.muted", {}, "none"))),
      values.map((value, column) => h("td.mono", { class: isNumeric[column] && "number" }, brief(value))),
    ),
  );
  const head = [
    variables.map((name) => h("th", {}, `$${name}`)),
    columns.map((name, column) => h("th", { class: isNumeric[column] && "number" }, name)),
  ];
  return h("table", { "aria-label": "Results" }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
}

/** @param {Results} results */
function plan({ plan: steps }) {
  const items = steps.map(({ depth, step, rows }) =>
    h(
      "li",
      { style: { "margin-left": `${depth * 18}px` } },
      h("code", {}, step),
      h("span.muted", {}, `about ${plural(Math.round(rows), "row")}`),
    ),
  );
  return h("details.plan", { open: true }, h("summary", {}, "Plan"), h("ol", { "aria-label": "Plan" }, items));
}

function render() {
  const [hasText, results] = [Boolean(param("q").trim()), feed.data];
  const head = h(
    "div.pad",
    {},
    editor(hasText && feed.isCurrent ? feed.error : undefined, "Type a query. Ctrl+Space completes."),
  );
  if (!hasText) return [head, introduction()];
  if (!results) return head;
  const turnTo = (/** @type {number} */ offset) => go({ page: offset / PAGE || null });
  return [
    head,
    h(
      "div.toolbar",
      { class: feed.error && "is-stale" },
      h("strong", { role: "status" }, plural(results.total, "result")),
      h("span.muted.grow", {}, `in ${duration(results.seconds)}`),
      h("a", { href: href({ view: "map" }) }, "Show on the map"),
      pager(results, PAGE, turnTo),
    ),
    h("div.scroll", { class: feed.error && "is-stale" }, results.total ? table(results) : empty("Nothing matches")),
    plan(results),
  ];
}

/** @type {View} */
export const query = { name: "Query", render, feeds: [feed], inspects: true };
