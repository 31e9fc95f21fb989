// The systems of each phase: their order, conditions, conflicts and times.

/** @import { System, Systems } from "./api.js" */
/** @import { View } from "./state.js" */
import { chart } from "./chart.js";
import { call } from "./client.js";
import { h } from "./dom.js";
import { duration, plural, shortName } from "./format.js";
import { Feed, href, param } from "./state.js";
import { chip, empty, meter, seriesColor } from "./widgets.js";

const SECONDS_SHOWN = 30;
/** Times are means over this many answers, which evens out systems that work now and then. */
const ANSWERS_AVERAGED = 3;

/**
 * @typedef {System & { seconds: number | null }} Timed
 * @typedef {{ name: string, systems: Timed[] }} Phase
 */

/** @type {{ at: number, phases: Phase[] }[]} The answers of the last while. */
let samples = [];

/**
 * Adds each system's mean time of late. One that has not run since keeps the time that it had.
 * @param {Systems["phases"][number]} phase
 * @returns {Phase}
 */
function withTimes({ name, systems }) {
  const [base, last] = [samples.at(-ANSWERS_AVERAGED) ?? samples[0], samples.at(-1)].map(
    (sample) => sample?.phases.find((it) => it.name === name)?.systems ?? [],
  );
  const timed = systems.map((system, index) => {
    const [then, previous] = [base?.[index], last?.[index]].map((it) => (it?.name === system.name ? it : undefined));
    const runs = system.timed_runs - (then?.timed_runs ?? 0);
    const mean = (system.total_seconds - (then?.total_seconds ?? 0)) / runs;
    return { ...system, seconds: runs > 0 ? mean : (previous?.seconds ?? null) };
  });
  return { name, systems: timed };
}

const feed = new Feed(
  400,
  () => true,
  async () => {
    const [answer, at] = [await call("systems"), performance.now() / 1000];
    samples = samples.filter((sample) => sample.at > at - SECONDS_SHOWN);
    const phases = answer.phases.map(withTimes);
    samples.push({ at, phases });
    return { phases };
  },
);

function chosen() {
  const phases = feed.data?.phases ?? [];
  const named = (/** @type {string} */ name) => phases.find((it) => it.name === name);
  const phase = named(param("phase")) ?? named("FixedUpdate") ?? phases[0];
  const index = Math.max(0, Math.min(parseInt(param("system")) || 0, (phase?.systems.length ?? 0) - 1));
  return { phase, index };
}

function conflictsRequest() {
  const { phase, index } = chosen();
  return phase && { phase: phase.name, system: index };
}

const conflictFeed = new Feed(3000, conflictsRequest, () => call("conflicts", conflictsRequest()));
const conflicts = () => (conflictFeed.isCurrent && conflictFeed.data?.conflicts) || [];

/** @param {Timed[]} systems */
const total = (systems) => systems.reduce((sum, system) => sum + (system.seconds ?? 0), 0);

/** @param {Phase} phase */
function timeChart({ name, systems }) {
  const now = samples.at(-1)?.at ?? 0;
  const stacks = samples.map(({ at, phases }) => {
    let sum = 0;
    const then = phases.find((it) => it.name === name)?.systems ?? [];
    return { at: at - now, tops: systems.map((_, index) => (sum += then[index]?.seconds ?? 0)) };
  });
  const high = 1.15 * Math.max(1e-6, ...stacks.map(({ tops }) => tops.at(-1) ?? 0));
  const x = {
    low: Math.min(-1, stacks[0]?.at ?? 0),
    high: 0,
    label: (/** @type {number} */ at) => (at ? `${at} s` : "now"),
  };
  return chart({ name: "Time per system", height: 190, x, y: { low: 0, high, label: duration } }, (toX, toY) =>
    systems.map((system, index) => {
      const edge = (/** @type {number} */ layer) => stacks.map(({ at, tops }) => `${toX(at)},${toY(tops[layer] ?? 0)}`);
      const points = [...edge(index), ...edge(index - 1).reverse()].join(" ");
      return h(
        "polygon.layer",
        { points, style: { fill: seriesColor(index) } },
        h("title", {}, shortName(system.name)),
      );
    }),
  );
}

/**
 * @param {Timed[]} systems
 * @param {number} chosenIndex
 */
function table(systems, chosenIndex) {
  const longest = Math.max(...systems.map((system) => system.seconds ?? 0));
  const rows = systems.map(({ name, stage, seconds, conditions, exclusive }, index) => {
    const startsStage = stage !== systems[index - 1]?.stage;
    const swatch = h("i.swatch", { style: { background: seriesColor(index) } });
    return h(
      "tr",
      { class: `${index === chosenIndex ? "is-chosen" : ""} ${startsStage && index ? "starts-group" : ""}` },
      h("td.muted", {}, startsStage && stage + 1),
      h("td", {}, h("a.system", { href: href({ system: index }), title: name }, swatch, shortName(name))),
      h(
        "td.chips",
        {},
        exclusive && chip("exclusive", "write"),
        conditions.map((condition) => chip(`if ${shortName(condition)}`, "link")),
        conflicts().some((it) => it.system === index) && chip("conflicts", "warn"),
      ),
      h("td.mono.number", {}, seconds === null ? "" : duration(seconds)),
      h("td.bar", {}, meter((seconds ?? 0) / longest, seriesColor(index))),
    );
  });
  const head = h(
    "tr",
    {},
    h("th.narrow", {}, "Stage"),
    h("th", {}, "System"),
    h("th"),
    h("th.number", {}, "Time"),
    h("th"),
  );
  return h("table", { "aria-label": "Systems in running order" }, h("thead", {}, head), h("tbody", {}, rows));
}

/**
 * @param {Timed[]} systems
 * @param {number} index
 */
function details(systems, index) {
  const system = systems[index];
  if (!system) return undefined;
  /** @type {(title: string, names: string[], kind: string, none: string) => import("./dom.js").Child} */
  const list = (title, names, kind, none) => {
    const chips = names.length ? names.map((name) => chip(shortName(name), kind)) : h("span.muted", {}, none);
    return h("section.value", { "aria-label": title }, h("header", {}, h("h3", {}, title)), h("div.chips", {}, chips));
  };
  const rows = conflicts().map(({ system: other, over }) =>
    h(
      "div.link-row",
      {},
      h("span.label", {}, other < index ? "runs after" : "runs before"),
      h("a", { href: href({ system: other }) }, shortName(systems[other]?.name ?? "")),
      chip(over ? shortName(over) : "the world", "warn"),
    ),
  );
  const everything = (/** @type {boolean} */ holds) => (holds ? ["everything"] : []);
  return h(
    "aside.side",
    { "aria-label": "System" },
    h("header", {}, h("div.title", {}, h("h2", { title: system.name }, shortName(system.name)))),
    h(
      "div.scroll",
      {},
      list("Writes", [...everything(system.exclusive), ...system.writes], "write", "Nothing"),
      list("Reads", [...everything(system.reads_all), ...system.reads], "read", "Nothing"),
      list("Runs if", system.conditions, "link", "Always"),
      h(
        "section.value",
        { "aria-label": "Conflicts" },
        h("header", {}, h("h3", {}, "Conflicts")),
        rows.length ? rows : h("span.muted", {}, "None"),
      ),
    ),
  );
}

function render() {
  const { phase, index } = chosen();
  if (!phase) return feed.data && empty("No system has run yet");
  const tabs = feed.data?.phases.map(({ name }) =>
    h("a", { href: href({ phase: name, system: null }), "aria-current": name === phase.name }, name),
  );
  return h(
    "div.split",
    {},
    h(
      "div.column",
      {},
      h(
        "div.toolbar",
        {},
        h("nav.segments", { "aria-label": "Phases" }, tabs),
        h("span.grow"),
        h("span.muted", {}, `${plural(phase.systems.length, "system")}, ${duration(total(phase.systems))} a run`),
      ),
      h("div.pad", {}, timeChart(phase)),
      h("div.scroll", {}, table(phase.systems, index)),
    ),
    details(phase.systems, index),
  );
}

/** @type {View} */
export const systems = { name: "Systems", render, feeds: [feed, conflictFeed] };
