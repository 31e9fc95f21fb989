// What differs between two of the held steps.

/** @import { Change, Json, Names } from "./api.js" */
import { call, stringify } from "./client.js";
import { h, inputOf } from "./dom.js";
import { brief, count, plural } from "./format.js";
import { join, rowsOf } from "./shape.js";
import { Feed, game, go, href, param } from "./state.js";
import { entityLink, icon, pager, problem } from "./widgets.js";

const PAGE = 25;

/** Unless two steps were chosen, it is the last step, and only while the game is paused. */
function request() {
  const { status } = game;
  if (!status?.timeline || !(status.paused || param("to"))) return undefined;
  const to = Number(param("to") || status.step);
  const from = Number(param("from") || Math.max(status.timeline.first, to - 1));
  const entity = (param("only") && param("entity")) || undefined;
  return { from, to, entity, type: param("changed") || undefined, offset: Number(param("change")), limit: PAGE };
}

export const diffFeed = new Feed(Infinity, request, () => call("timeline/diff", request()));

/**
 * The innermost parts of a value that differ, or else the whole.
 * @param {Change} change
 * @returns {{ path: string, before: Json | undefined, after: Json | undefined }[]}
 */
function parts({ type, entity, path: column, before, after }) {
  const whole = [{ path: column, before, after }];
  const shape = (entity ? game.types.components : game.types.resources).find((it) => it.name === type)?.shape;
  if (!shape || column || before === undefined || after === undefined) return whole;
  const earlier = new Map(rowsOf(shape, before).map((row) => [row.path, row.value]));
  const pairs = rowsOf(shape, after).map(({ path, value }) => ({ path, before: earlier.get(path), after: value }));
  const changed = pairs.filter((it) => earlier.has(it.path) && stringify(it.before) !== stringify(it.after));
  const isWithin = (/** @type {string} */ inner, /** @type {string} */ outer) =>
    inner !== outer && (!outer || inner.startsWith(`${outer}.`) || inner.startsWith(`${outer}[`));
  const innermost = changed.filter((it) => !changed.some((other) => isWithin(other.path, it.path)));
  return innermost.length ? innermost : whole;
}

/**
 * @param {Change} change
 * @param {Names} names
 */
function rows(change, names) {
  const { entity, scene, type } = change;
  return parts(change).map(({ path, before, after }, index) => {
    const watch = href({ watch: JSON.stringify({ entity: entity ?? undefined, type, path }) });
    const isValue = !type.startsWith("(");
    const [was, now] = brief(before) === brief(after) ? [before, after].map(stringify) : [before, after].map(brief);
    return h(
      "tr",
      {},
      h(
        "td",
        {},
        index === 0 &&
          (entity ? entityLink(entity, names) : h("span.muted", {}, scene ? `resource of ${scene}` : "resource")),
      ),
      h(
        "td.mono",
        {},
        isValue && !scene ? h("a", { href: watch, title: "Plot it" }, join(type, path)) : join(type, path),
      ),
      h("td", {}, isValue && h("span.change.mono", {}, h("del", {}, was), icon("arrow"), h("ins", {}, now))),
    );
  });
}

export function changesCard() {
  const [asked, { data, error }] = [request(), diffFeed];
  /** @param {"from" | "to"} name */
  const stepInput = (name) => {
    const onchange = (/** @type {Event} */ event) => go({ [name]: inputOf(event).value, change: null });
    const props = { type: "number", min: 0, live: param(name), placeholder: asked?.[name], onchange };
    return h(
      "label",
      {},
      h("span.muted", {}, name),
      h("input.step", { ...props, "aria-label": `Changes ${name} step` }),
    );
  };
  const onchange = (/** @type {Event} */ event) => go({ only: inputOf(event).checked ? 1 : null, change: null });
  const head = h(
    "header",
    {},
    h("h3", {}, "Changes"),
    stepInput("from"),
    stepInput("to"),
    h("label", {}, h("input", { type: "checkbox", checked: Boolean(param("only")), onchange }), "chosen entity only"),
    h("span.grow"),
    asked && data && !error && pager(data, PAGE, (change) => go({ change })),
  );
  const card = (/** @type {import("./dom.js").Children} */ body) =>
    h("section.card", { "aria-label": "Changes" }, head, body);
  if (!asked) return card(h("p.muted", {}, "Pause the game to see what each step changed, or enter two steps."));
  if (error) return card(problem(error.message));
  if (!data) return card(h("p.muted", {}, "Comparing…"));

  const all = Object.values(data.counts).reduce((sum, number) => sum + number, 0);
  /** @type {(changed: string, label: string) => import("./dom.js").Child} */
  const filter = (changed, label) =>
    h("a", { href: href({ changed, change: null }), "aria-current": changed === param("changed") }, label);
  const filters = Object.entries(data.counts).map(([type, number]) => filter(type, `${type} ${count(number)}`));
  return card(
    h(
      "div",
      { class: !diffFeed.isCurrent && "is-stale" },
      h("nav.segments", { "aria-label": "Kinds of change" }, filter("", plural(all, "change")), filters),
      h(
        "table",
        {},
        h(
          "tbody",
          {},
          data.changes.map((change) => rows(change, data.names)),
        ),
      ),
    ),
  );
}
