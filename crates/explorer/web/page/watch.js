// One field through the held steps, and who wrote it.

/** @import { Json, Plot, Write, Writers } from "./api.js" */
import { chart } from "./chart.js";
import { call, stringify } from "./client.js";
import { h } from "./dom.js";
import { brief, count, rounded, shortName } from "./format.js";
import { extent } from "./scatter.js";
import { join } from "./shape.js";
import { Feed, act, game, go, href, mayWrite, param, redraw } from "./state.js";
import { button, chip, icon, iconButton, problem } from "./widgets.js";

/** @returns {{ entity?: string, type: string, path: string } | undefined} */
function watched() {
  try {
    const { entity, type, path } = JSON.parse(param("watch"));
    return { entity: entity && String(entity), type: String(type), path: String(path) };
  } catch {
    return undefined;
  }
}

export const plotFeed = new Feed(
  400,
  () => game.status?.timeline && watched(),
  () => call("timeline/plot", watched()),
);

/** @type {{ watch: string, writers?: Writers, refusal?: string } | undefined} With neither, it is under way. */
let answer;

/**
 * Asks who last changed the field, up to `step`. The game pauses first, or the step would soon be dropped.
 * @param {number} [step]
 */
async function askWriter(step) {
  /** @type {NonNullable<typeof answer>} */
  const asked = { watch: param("watch") };
  answer = asked;
  redraw();
  const refuse = (/** @type {string} */ message) => (asked.refusal = message);
  if (await act("pause", {}, refuse)) asked.writers = await act("timeline/writer", { ...watched(), step }, refuse);
  redraw();
}

/** @param {Plot} plot */
function line({ first, values }) {
  const isNumeric = values.every((value) => value === null || ["number", "bigint"].includes(typeof value));
  // Any other kind of value gets a level of its own.
  const levels = isNumeric ? [] : [...new Set(values.map(stringify))];
  const levelOf = (/** @type {Json} */ value) => (isNumeric ? Number(value) : levels.indexOf(stringify(value)));
  const numbers = values.map((value) => (value === null ? null : levelOf(value)));
  const { low, high } = extent(numbers);
  const room = (high - low) / 10 || Math.abs(high) / 10 || 1;
  const levelName = (/** @type {number} */ level) =>
    numbers.includes(level) ? brief(values[numbers.indexOf(level)]).slice(0, 9) : "";
  const y = { low: low - room, high: high + room, label: isNumeric ? rounded : levelName, leastGap: isNumeric ? 0 : 1 };
  const x = { low: first, high: first + values.length - 1, label: count, leastGap: 1 };
  const onPick = mayWrite() ? (/** @type {number} */ step) => void askWriter(Math.floor(step + 0.3)) : undefined;

  return chart(
    { name: "The field by step", height: 180, x, y, onPick, props: { class: onPick && "is-pickable" } },
    (toX, toY) => {
      const d = numbers.map((number, index) => {
        if (number === null) return (numbers[index - 1] ?? null) === null ? "" : `H${toX(first + index)}`;
        const isJoined = (numbers[index - 1] ?? null) !== null;
        return isJoined ? `H${toX(first + index)}V${toY(number)}` : `M${toX(first + index)} ${toY(number)}h0`;
      });
      const present = Math.max(x.low, Math.min(x.high, game.status?.step ?? 0));
      const written = answer?.watch === param("watch") ? (answer.writers?.step ?? NaN) : NaN;
      const value = numbers[written - first] ?? null;
      return [
        h("line.present", { x1: toX(present), x2: toX(present), y1: toY(y.low), y2: toY(y.high) }),
        h("path.series", { d: d.join("") }),
        value !== null && h("circle.pick", { cx: toX(written), cy: toY(value), r: 5 }),
      ];
    },
  );
}

/** @param {Write} write */
function writer({ by, name }) {
  const system = h("strong", { title: name }, shortName(name ?? ""));
  return {
    system: [chip("system", "write"), system],
    commands: [chip("commands of", "write"), system],
    edit: [chip("edit", "link"), h("strong", {}, name?.startsWith("shoal:") ? "made in the explorer" : name)],
    app: [chip("app", "link"), h("strong", {}, "the clock, a change of state or a delayed command")],
    outside: [
      chip("outside a step", "warn"),
      h("strong", {}, "code that ran between two steps, such as an Update system"),
    ],
  }[by];
}

/** @param {Writers} writers */
function verdict({ step, first, writes }) {
  if (step === null) return h("p.muted", {}, `It has not changed since step ${count(first)}, the oldest that is held.`);
  const items = writes.map((write) =>
    h(
      "li",
      {},
      writer(write),
      h("span.change.mono", {}, h("del", {}, brief(write.before)), icon("arrow"), h("ins", {}, brief(write.after))),
    ),
  );
  return [
    h(
      "div.line",
      {},
      h("span.grow", {}, `Written in step ${count(step)} by`),
      button("Earlier change", () => askWriter(step - 1)),
      button("Go to the step before", () => act("timeline/seek", { step: step - 1 })),
      h("a", { href: href({ from: step - 1, to: step, change: null }) }, "All changes of this step"),
    ),
    h("ol.writes", {}, items),
  ];
}

export function watchCard() {
  const field = watched();
  if (!field) {
    const hint = [
      "Press ",
      icon("clock"),
      " beside any field in the inspector to plot it here, and to find the system that wrote it.",
    ];
    return h("section.card", {}, h("header", {}, h("h3", {}, "Who wrote it?")), h("p.muted", {}, hint));
  }
  const asked = answer?.watch === param("watch") ? answer : undefined;
  const isBusy = asked && !asked.writers && !asked.refusal;
  const { data, error, isCurrent } = plotFeed;
  return h(
    "section.card",
    { "aria-label": "Watched field" },
    h(
      "header",
      {},
      h("h3.mono", {}, join(field.type, field.path)),
      field.entity && h("a.handle", { href: href({ entity: field.entity }) }, field.entity),
      h("span.muted.grow", {}, mayWrite() && "Click the chart to ask about a step"),
      mayWrite() && button("Who wrote it?", () => askWriter(), { class: "primary", disabled: isBusy }),
      iconButton("close", "Stop watching", () => go({ watch: null })),
    ),
    isCurrent && (error ? problem(error.message) : data && line(data)),
    asked &&
      h(
        "div.verdict",
        { role: "status", "aria-label": "Writers" },
        isBusy && h("p.muted", {}, "Playing the step again, one system at a time…"),
        problem(asked.refusal),
        asked.writers && verdict(asked.writers),
      ),
  );
}
