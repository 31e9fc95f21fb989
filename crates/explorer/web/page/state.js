// What all views share: the place, which lives in the URL, and what is known about the game.

/** @import { Answers, Status, Types } from "./api.js" */
/** @import { Children } from "./dom.js" */
import { ApiError, call } from "./client.js";

/**
 * @typedef {object} View
 * @property {string} name
 * @property {() => Children} render
 * @property {Feed<unknown>[]} feeds What it keeps fetching while it is shown.
 * @property {boolean} [inspects] Whether the inspector is beside it.
 */

export const game = {
  /** @type {Status | undefined} */
  status: undefined,
  /** @type {Types} */
  types: { components: [], resources: [], links: [] },
  /** @type {ApiError | undefined} Why the game is not answering. */
  trouble: undefined,
  /** @type {string | undefined} Why the last action failed. */
  refusal: undefined,
};

/** The types of component that are worth offering. */
export const gameComponents = () => game.types.components.filter((type) => !type.internal);

/** Whether edits and the controls of time are on offer. */
export const mayWrite = () => game.status?.read_only === false;

/** @type {() => void} */
let paint = () => {};
let isPaintDue = false;

/** @param {() => void} painter */
export function paintWith(painter) {
  paint = painter;
}

/** Paints the page again, once for all the calls of this task. */
export function redraw() {
  if (isPaintDue) return;
  isPaintDue = true;
  queueMicrotask(() => {
    isPaintDue = false;
    paint();
  });
}

/** @typedef {Record<string, string | number | null | undefined>} Changes */

/** @param {string} name */
export function param(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name) ?? "";
}

/**
 * The present place with some parameters changed. Empty ones are left out.
 * @param {Changes} changes
 */
export function href(changes) {
  const params = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes)) {
    if (value || value === 0) params.set(name, String(value));
    else params.delete(name);
  }
  return `#${params}`;
}

/**
 * Changes the place, with no new entry in the browser's history.
 * @param {Changes} changes
 */
export function go(changes) {
  history.replaceState(null, "", href(changes));
  redraw();
}

/** Counts the actions so far. What was fetched before the last one is stale. */
let actions = 0;

/**
 * Asks the game to do something.
 * @template {keyof Answers} Path
 * @param {Path} path
 * @param {Record<string, unknown>} [request]
 * @param {(message: string) => void} [onRefusal] Shows a refusal, in place of the page's own notice.
 * @returns {Promise<Answers[Path] | undefined>}
 */
export async function act(path, request, onRefusal = (message) => (game.refusal = message)) {
  game.refusal = undefined;
  try {
    const answer = await call(path, request);
    if ("paused" in answer) game.status = answer;
    return answer;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    onRefusal(error.message);
  } finally {
    markStale();
  }
}

export function markStale() {
  actions += 1;
  redraw();
}

/** Milliseconds between the requests of one feed, which keeps the page within the rate that the game admits. */
const MIN_SPACING = 40;

/**
 * An answer that is kept up to date. It has one request under way at most.
 * @template T
 */
export class Feed {
  /** @type {T | undefined} The last answer. It stays while a newer one is on its way. */
  data;
  /** @type {ApiError | undefined} */
  error;
  #key = "";
  #actions = -1;
  #due = 0;
  #started = -Infinity;
  #isBusy = false;
  #interval;
  #subject;
  #load;

  /**
   * @param {number | (() => number)} interval Milliseconds between fetches.
   * @param {() => unknown} subject What is wanted now, or something falsy. A change fetches at once.
   * @param {(followsAction: boolean) => Promise<T>} load
   */
  constructor(interval, subject, load) {
    this.#interval = interval;
    this.#subject = subject;
    this.#load = load;
  }

  /** Whether `data` and `error` are of what is wanted now. */
  get isCurrent() {
    return this.#key === JSON.stringify(this.#subject());
  }

  /** Fetches, if that is due. */
  async poll() {
    const [subject, started, seen] = [this.#subject(), performance.now(), actions];
    const isRepeat = this.#actions !== seen || started >= this.#due;
    if (this.#isBusy || started < this.#started + MIN_SPACING || !subject || (this.isCurrent && !isRepeat)) return;
    [this.#isBusy, this.#started] = [true, started];
    try {
      [this.data, this.error] = [await this.#load(this.#actions !== seen), undefined];
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.isTransient) {
        this.#isBusy = false;
        return;
      }
      this.error = error;
    }
    // A costly answer is asked for less often, so that the game keeps most of its time.
    const now = performance.now();
    const interval = typeof this.#interval === "number" ? this.#interval : this.#interval();
    if (isRepeat) this.#due = now + Math.max(interval, 2 * (now - started));
    [this.#key, this.#actions, this.#isBusy] = [JSON.stringify(subject), seen, false];
    redraw();
  }
}
