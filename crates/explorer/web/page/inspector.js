// The panel that shows the chosen entity, or else the resources.

/** @import { Entity, Held, LinkList, Names, Type } from "./api.js" */
import { call } from "./client.js";
import { h, inputOf } from "./dom.js";
import { fields } from "./fields.js";
import { rowsOf } from "./shape.js";
import { Feed, act, game, gameComponents, go, href, mayWrite, param } from "./state.js";
import { button, chip, empty, entityLink, icon, iconButton, problem } from "./widgets.js";

const entityFeed = new Feed(
  200,
  () => param("entity"),
  () => call("entity", { entity: param("entity") }),
);
const resourceFeed = new Feed(
  250,
  () => !param("entity"),
  () => call("resources"),
);

export const inspectorFeeds = [entityFeed, resourceFeed];

export function inspector() {
  const entity = param("entity");
  return h(
    "aside.side",
    { "aria-label": "Inspector", key: "inspector" },
    entity ? entityPanel(entity) : resourcePanel(),
  );
}

function resourcePanel() {
  const { resources = [], names = {} } = resourceFeed.data ?? {};
  return [
    h("header", {}, h("div.title", {}, h("h2", {}, "Resources"), h("span.muted", {}, "or choose an entity"))),
    h(
      "div.scroll",
      { key: "resources" },
      resources.map((held) => section(held, game.types.resources, undefined, names)),
    ),
  ];
}

/** @param {string} entity */
function entityPanel(entity) {
  const close = iconButton("close", "Show the resources", () => go({ entity: null }));
  const { data, error } = entityFeed;
  if (error && entityFeed.isCurrent) {
    const note = "It was despawned, or is not alive at this step. It shows here again if it comes back.";
    return [
      h("header", {}, h("div.title", {}, h("h2", {}, entity)), close),
      error.code === "gone" ? empty("This entity is gone", h("p", {}, note)) : problem(error.message),
    ];
  }
  if (!data || error) return h("header", {}, h("div.title", {}, h("h2", {}, entity)), close);

  const { names, ancestors, scene } = data;
  const inTree = "Show in the tree";
  const reveal = href({ view: "entities", reveal: data.entity, search: null });
  return [
    h(
      "header",
      {},
      h("div.title", {}, h("h2", {}, names[data.entity] ?? "Entity"), h("span.handle", {}, data.entity)),
      h("a.quiet", { href: reveal, "aria-label": inTree, title: inTree }, icon("tree")),
      mayWrite() && iconButton("plus", "Spawn a child", () => spawn(data.entity)),
      mayWrite() && iconButton("trash", "Despawn", () => act("edit", { op: "despawn", entity: data.entity })),
      close,
    ),
    h(
      "div.scroll",
      { key: data.entity },
      (scene !== null || ancestors.length > 0) &&
        h(
          "nav.crumbs",
          { "aria-label": "Ancestors" },
          scene !== null && chip(`scene ${scene}`),
          ancestors.toReversed().map((ancestor) => [entityLink(ancestor, names), icon("right")]),
        ),
      h(
        "div",
        {},
        data.components.map((held) => section(held, game.types.components, data.entity, names)),
      ),
      h(
        "div",
        {},
        data.links.map((list) => linkSection(list, data)),
      ),
      mayWrite() && additions(data),
    ),
  ];
}

/** @param {string} [parent] */
export async function spawn(parent) {
  const entity = (await act("edit", { op: "spawn", parent }))?.entity;
  if (entity) go({ entity, reveal: entity, search: null });
}

/**
 * @param {Held} held
 * @param {Type[]} types
 * @param {string | undefined} entity
 * @param {Names} names
 */
function section({ type: name, scene, value, abridged, text }, types, entity, names) {
  const type = types.find((it) => it.name === name);
  // A value that has no fields of its own goes beside its name, if that leaves room.
  const isOneLine =
    type && value !== undefined && !scene && name.length <= 12 && rowsOf(type.shape, value)[0]?.path === "";
  const remove = () => act("edit", { op: "remove", entity, type: name });
  return h(
    "section.value",
    { key: name, "aria-label": name, class: isOneLine && "is-one-line" },
    h(
      "header",
      {},
      h("h3", { title: type?.type_name }, name),
      scene !== undefined && chip(`scene ${scene}`),
      value === undefined &&
        h("span.muted", { title: "Give the type `save` or `reflect` to edit it" }, "not reflected"),
      entity && mayWrite() && iconButton("close", `Remove ${name}`, remove),
    ),
    text && h("pre", {}, text),
    type && value !== undefined && fields({ type, entity, scene, abridged }, value, names),
  );
}

/**
 * @param {LinkList} list
 * @param {Entity} of
 */
function linkSection({ type: name, targets, more_targets, sources, more_sources }, { entity, names }) {
  const type = game.types.links.find((it) => it.name === name);
  /** @param {string} q */
  const all = (q) => h("a.more", { href: href({ view: "query", q, page: null }) }, "Show all");
  /** @param {string} target */
  const unlink = (target) => act("edit", { op: "unlink", entity, type: name, target });
  return h(
    "section.value",
    { key: name, "aria-label": name },
    h("header", {}, h("h3", { title: type?.type_name }, name), chip("link", "link")),
    targets.map(({ entity: target, value, abridged }) => [
      h(
        "div.link-row",
        {},
        h("span.label", {}, "to"),
        entityLink(target, names),
        mayWrite() && iconButton("close", `Unlink ${name} to ${target}`, () => unlink(target)),
      ),
      type && value !== undefined && fields({ type, entity, target, abridged }, value, names),
    ]),
    more_targets && all(`${name}(#${entity}, $this)`),
    sources.map((source) => h("div.link-row", {}, h("span.label", {}, "from"), entityLink(source, names))),
    more_sources && all(`${name}($this, #${entity})`),
  );
}

/** @param {Entity} of */
function additions({ entity, components }) {
  const absent = gameComponents().filter((it) => it.reflected && !components.some((held) => held.type === it.name));
  const links = game.types.links.filter((it) => it.reflected);
  /** @type {(types: Type[]) => import("./dom.js").Children} */
  const options = (types) => types.map(({ name }) => h("option", { value: name }, name));
  /** @type {(op: string, types: Type[]) => (event: SubmitEvent) => void} */
  const submit = (op, types) => (event) => {
    event.preventDefault();
    const form = Object.fromEntries(new FormData(inputOf(event).closest("form") ?? undefined));
    const value = types.find((it) => it.name === form.type)?.example;
    void act("edit", { op, entity, value, ...form });
  };
  return h(
    "section.value.additions",
    {},
    h(
      "form",
      { onsubmit: submit("insert", absent) },
      h("select", { name: "type", "aria-label": "Component to add" }, options(absent)),
      button([icon("plus"), "Add"], () => {}, { type: "submit", disabled: absent.length === 0 }),
    ),
    links.length > 0 &&
      h(
        "form",
        { onsubmit: submit("link", links) },
        h("select", { name: "type", "aria-label": "Kind of link" }, options(links)),
        h("input", { name: "target", "aria-label": "Target of the link", placeholder: "to 3v1", required: true }),
        button([icon("plus"), "Link"], () => {}, { type: "submit" }),
      ),
  );
}
