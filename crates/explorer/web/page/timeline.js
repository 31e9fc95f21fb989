// The recent steps: going back and forth in them, and going on from one.

/** @import { View } from "./state.js" */
import { changesCard, diffFeed } from "./changes.js";
import { h, inputOf } from "./dom.js";
import { bytes, count, plural } from "./format.js";
import { act, game, mayWrite, redraw } from "./state.js";
import { plotFeed, watchCard } from "./watch.js";
import { button, empty, icon, meter, problem } from "./widgets.js";

/** @type {number | undefined} The step that the slider is on, until the game has got there. */
let wanted;

/**
 * Goes to a step. While one request is under way, only the latest wish is kept.
 * @param {number} step
 */
async function seek(step) {
  const isUnderWay = wanted !== undefined;
  wanted = step;
  if (isUnderWay) return;
  for (let sent; sent !== wanted;) {
    sent = wanted;
    await act("timeline/seek", { step: sent });
  }
  wanted = undefined;
  redraw();
}

/** @param {-1 | 1} direction Forward from the last held step plays a new one. */
export async function stepBy(direction) {
  const status = game.status?.paused ? game.status : await act("pause");
  if (!status) return;
  const step = (wanted ?? status.step) + direction;
  if (status.timeline && status.timeline.first <= step && step <= status.timeline.last) await seek(step);
  else if (direction > 0) await act("step");
}

function render() {
  const { status } = game;
  if (!status) return undefined;
  const { timeline, notice } = status;
  if (!timeline) {
    return empty(
      "Go back in time",
      h(
        "p",
        {},
        "The timeline keeps the recent steps. Scrub through them, plot a field, find the system that wrote it, and go on from there.",
      ),
      problem(notice ?? undefined),
      mayWrite()
        ? button([icon("clock"), "Start the timeline"], () => act("timeline/start"), { class: "primary" })
        : h("p", {}, "It is off, and the explorer is read-only."),
    );
  }
  const { first, last, recording } = timeline;
  const step = wanted ?? status.step;
  const oninput = (/** @type {Event} */ event) => void seek(Number(inputOf(event).value));
  const slider = {
    type: "range",
    "aria-label": "Step",
    min: first,
    max: last,
    value: step,
    disabled: !mayWrite(),
    oninput,
  };
  return h(
    "div.scroll.cards",
    {},
    h(
      "section.card",
      { "aria-label": "Held steps" },
      h(
        "header",
        {},
        h("h3", {}, `Step ${count(step)}`),
        h(
          "span.muted.grow",
          {},
          step < last ? `Going on or editing drops the ${plural(last - step, "later step")}` : "The latest",
        ),
        mayWrite() &&
          step < last &&
          button([icon("play"), "Resume from here"], () => act("resume"), { class: "primary" }),
        mayWrite() &&
          button(recording ? "Stop, and end the recording" : "Stop the timeline", () => act("timeline/stop")),
      ),
      h("input.scrubber", { ...slider, style: { "--share": `${(100 * (step - first)) / (last - first || 1)}%` } }),
      h(
        "div.line.muted",
        {},
        h("span.mono.grow", {}, count(first)),
        h(
          "span",
          {},
          `${plural(last - first + 1, "step")} in ${bytes(timeline.bytes)} of ${bytes(timeline.max_bytes)}`,
        ),
        h("span.memory", {}, meter(timeline.bytes / timeline.max_bytes)),
        h("span.mono.grow.number", {}, count(last)),
      ),
      problem(notice ?? undefined),
    ),
    watchCard(),
    changesCard(),
  );
}

/** @type {View} */
export const timeline = { name: "Timeline", render, feeds: [plotFeed, diffFeed], inspects: true };
