// The frame of the page: its tabs, the controls of time, the keyboard, and the connection to the game.

/** @import { View } from "./state.js" */
import { ApiError, call } from "./client.js";
import { h, patch } from "./dom.js";
import { entities } from "./entities.js";
import { count, plural } from "./format.js";
import { inspector, inspectorFeeds } from "./inspector.js";
import { map } from "./map.js";
import { query } from "./query.js";
import { Feed, act, game, href, markStale, mayWrite, paintWith, param, redraw } from "./state.js";
import { storage } from "./storage.js";
import { systems } from "./systems.js";
import { stepBy, timeline } from "./timeline.js";
import { chip, iconButton, sentence } from "./widgets.js";

const VIEWS = [entities, query, map, systems, storage, timeline];

const KEYS = [
  ["1 to 6", "Change the view"],
  ["/", "Go to the search or the query"],
  ["P", "Pause or resume"],
  [", and .", "One step back or forward"],
  ["T", "Light or dark"],
  ["Arrows, Home, End", "Move in the tree, or pan the map"],
  ["+ - 0 Enter", "Zoom the map, fit it, inspect its centre"],
  ["Ctrl+Space", "Complete a query"],
  ["Enter, Escape", "Apply or drop what was typed in a field"],
];

/** @type {Record<string, [state: string, explanation: string]>} */
const TROUBLES = {
  unreachable: ["Disconnected", "The game has stopped. This page goes on when it is back."],
  stopped: ["Not answering", "The game has stopped taking steps, as at a breakpoint. This page goes on when it does."],
  bad_token: ["Locked", "The game does not know this token. If it was restarted, open the address that it printed."],
};

/** @param {View} view */
const idOf = (view) => view.name.toLowerCase();
const shownView = () => VIEWS.find((view) => idOf(view) === param("view")) ?? entities;
const togglePause = () => act(game.status?.paused ? "resume" : "pause");
const help = () => document.querySelector("dialog");

const statusFeed = new Feed(
  200,
  () => true,
  async () => {
    const before = game.status;
    try {
      const status = await call("status");
      if (game.trouble || status.run !== before?.run) markStale();
      // An action that was answered meanwhile has brought a newer status.
      if (game.status === before) game.status = status;
      game.trouble = undefined;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.code in TROUBLES) game.trouble = error;
    }
  },
);
const typesFeed = new Feed(
  3000,
  () => game.status?.run,
  async () => void (game.types = await call("types")),
);

function poll() {
  if (document.hidden) return;
  const view = shownView();
  const others =
    game.status && !game.trouble ? [typesFeed, ...view.feeds, ...(view.inspects ? inspectorFeeds : [])] : [];
  [statusFeed, ...others].forEach((feed) => void feed.poll());
}

function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (localStorage.getItem("theme") ?? system) === "dark" ? "light" : "dark";
  if (theme === system) localStorage.removeItem("theme");
  else localStorage.setItem("theme", theme);
  redraw();
}

function header() {
  const { status, trouble } = game;
  const isPast = status?.timeline && status.step < status.timeline.last;
  const running = !status ? "Connecting" : isPast ? "In the past" : status.paused ? "Paused" : "Live";
  const state = TROUBLES[trouble?.code ?? ""]?.[0] ?? running;
  const disabled = !mayWrite() || Boolean(trouble);
  const canGoBack = status?.timeline && status.step > status.timeline.first;
  const tabs = VIEWS.map((view) =>
    h("a", { href: href({ view: idOf(view) }), "aria-current": view === shownView() && "page" }, view.name),
  );
  return h(
    "header.top",
    {},
    h(
      "div.brand",
      {},
      h("img", { src: "icon.svg", alt: "" }),
      h("h1", {}, "Shoal"),
      h("span.muted", {}, status?.title),
    ),
    h("nav.tabs", { "aria-label": "Views" }, tabs),
    h("span.grow"),
    status?.read_only && chip("read-only", "warn"),
    status && h("span.muted.population", {}, plural(status.entities, "entity", "entities")),
    h(
      "div.transport",
      {},
      iconButton("back", "Step back", () => stepBy(-1), { disabled: disabled || !canGoBack }),
      iconButton(status?.paused ? "play" : "pause", status?.paused ? "Resume" : "Pause", togglePause, { disabled }),
      iconButton("next", "Step forward", () => stepBy(1), { disabled }),
      h("span.mono", { id: "step", title: "Step" }, count(status?.step ?? 0)),
    ),
    h(
      "span.state",
      { id: "state", role: "status", class: trouble ? "is-bad" : state === "Live" ? "is-live" : "" },
      state,
    ),
    iconButton("theme", "Light or dark", toggleTheme),
    iconButton("keys", "Keyboard", () => help()?.showModal()),
  );
}

function page() {
  const [view, { trouble, refusal }] = [shownView(), game];
  const dismiss = () => {
    game.refusal = undefined;
    redraw();
  };
  return [
    header(),
    trouble && h("div.banner", { role: "alert" }, TROUBLES[trouble.code]?.[1]),
    h(
      "main.split",
      { class: trouble && "is-stale" },
      h("div.column", { key: view.name }, view.render()),
      view.inspects && inspector(),
    ),
    refusal &&
      h("div.toast", { role: "alert" }, h("span", {}, sentence(refusal)), iconButton("close", "Dismiss", dismiss)),
    h(
      "dialog",
      { "aria-label": "Keyboard" },
      h(
        "header",
        {},
        h("h2.grow", {}, "Keyboard"),
        iconButton("close", "Close", () => help()?.close()),
      ),
      h(
        "dl",
        {},
        KEYS.map(([key, does]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, does)]),
      ),
    ),
  ];
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  if (target.matches("textarea, select, input:not([type=range], [type=checkbox])")) {
    if (event.key === "Escape") target.blur();
    return;
  }
  const view = VIEWS[Number(event.key) - 1];
  /** @type {Record<string, () => unknown>} */
  const actions = {
    p: () => mayWrite() && togglePause(),
    ",": () => mayWrite() && stepBy(-1),
    ".": () => mayWrite() && stepBy(1),
    t: toggleTheme,
    "/": () => /** @type {HTMLElement | null} */ (document.querySelector("[data-slash]"))?.focus(),
    "?": () => help()?.showModal(),
  };
  const action = view ? () => (location.hash = href({ view: idOf(view) })) : actions[event.key.toLowerCase()];
  if (action) event.preventDefault();
  action?.();
}

paintWith(() => {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
  const title = `${shownView().name} · ${game.status?.title ?? "Shoal"}`;
  if (document.title !== title) document.title = title;
  patch(/** @type {Element} */ (document.getElementById("app")), page());
  poll();
});
addEventListener("keydown", onKey);
addEventListener("hashchange", redraw);
addEventListener("resize", redraw);
// A canvas does not follow the style sheet by itself.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
setInterval(poll, 20);
redraw();
