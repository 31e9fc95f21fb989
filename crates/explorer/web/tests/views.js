// Each view, used as a person would use it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, open, picture, place, shows, startGame } from "./harness.js";

test("the tree is walked by keyboard, and the place outlasts a reload", async (t) => {
  const game = await startGame(t);
  const page = await open(t, game.address);
  const title = page.getByLabel("Inspector").getByRole("heading", { level: 2 });
  await page.getByRole("treeitem", { name: "Veil nebula" }).waitFor();
  await shows(title, "Resources");
  await page.getByRole("tree").focus();
  for (const key of ["Home", "ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
  await page.getByRole("treeitem", { name: "Aurora" }).waitFor();
  await page.keyboard.press("ArrowDown");
  await shows(title, "Aurora");
  await page.reload();
  await shows(page.getByRole("treeitem", { selected: true }), /Aurora/);
  await shows(page.getByRole("region", { name: "Sprite" }), /flagship\.png/);
  await picture(page, "entities");

  await page.getByRole("region", { name: "OwnedBy" }).getByRole("link").click();
  await shows(title, "Azure League");
  await page.goBack();
  await shows(title, "Aurora");
  await page.keyboard.press("/");
  await page.keyboard.type("comet 10");
  await shows(page.getByRole("main").getByRole("status"), "1 match");
  await page.keyboard.press("Enter");
  await shows(title, "Comet 10");
  await page.getByLabel("Show in the tree").click();
  await eventually(() => page.getByRole("treeitem", { name: "Comet 10" }).getAttribute("aria-level"), "2");

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await background(), "rgb(255, 255, 255)");
  await page.keyboard.press("t");
  await eventually(background, "rgb(20, 27, 36)");
});

test("a tree taller than any element is scrolled to its end, with few rows drawn", async (t) => {
  const game = await startGame(t, { entities: 400_000 });
  const page = await open(t, game.address);
  await page.getByRole("treeitem", { name: "Asteroid belt" }).dblclick();
  await shows(page.getByRole("main").getByRole("status"), /^3\d\d,\d\d\d rows$/);
  await page.getByRole("tree").evaluate((tree) => (tree.scrollTop = tree.scrollHeight));
  const last = await page.getByRole("treeitem", { name: "399999v1" }).boundingBox();
  assert.ok(last && Math.abs(last.y + last.height - 800) < 2, JSON.stringify(last));
  assert.ok((await page.locator(".row").count()) < 60);
});

test("values are live and can be edited, and a refused one says why", async (t) => {
  const game = await startGame(t);
  const aurora = await game.find("Aurora");
  const page = await open(t, game.address, { entity: aurora });
  const field = (/** @type {string} */ name) => page.getByLabel(name, { exact: true });
  /** @type {(name: string, text: string) => Promise<void>} */
  const type = async (name, text) => {
    await field(name).fill(text);
    await field(name).press("Enter");
  };
  /** @type {(name: string) => Promise<unknown>} */
  const stored = async (name) =>
    (await game.ask("entity", { entity: aurora })).components.find((/** @type {any} */ it) => it.type === name)?.value;

  await game.ask("step", { count: 10 });
  await eventually(() => field("Hp.now").inputValue(), "93");
  await type("Hp.now", "plenty");
  await shows(page.getByRole("alert"), /i32/);
  await picture(page, "refused");
  await type("Hp.now", "55");
  await eventually(() => stored("Hp"), { now: 55, max: 100 });
  await eventually(() => page.getByRole("alert").count(), 0);
  await type("Cargo.slots[1].count", "13");
  await eventually(async () => JSON.stringify(await stored("Cargo")), /"iron ore","count":13/);

  await page.getByRole("combobox", { name: "Orders" }).selectOption("Escort");
  await type("Orders.Escort.ward", await game.find("Comet 2"));
  await page.getByRole("region", { name: "Orders" }).getByRole("link", { name: "Comet 2" }).waitFor();
  await field("Component to add").selectOption("Player");
  await page.getByRole("button", { name: "Add" }).click();
  await type("Player.credits", "18446744073709551615");
  await field("Player.credits").blur();
  await eventually(() => stored("Player"), { credits: 2 ** 64 });
  await eventually(() => field("Player.credits").inputValue(), "18446744073709551615");
  await field("Remove Player").click();
  await eventually(() => stored("Player"), undefined);

  await field("Despawn").click();
  await page.getByText("This entity is gone").waitFor();
  await field("Show the resources").click();
  await field("Rules.taxes").click();
  await eventually(async () => JSON.stringify(await game.ask("resources")), /"taxes":false/);
});

test("a query is completed, corrected, paged and explained", async (t) => {
  const game = await startGame(t);
  const page = await open(t, game.address, { view: "query" });
  await page.getByText("Entities that have a component").waitFor();
  await picture(page, "query-empty");
  const editor = page.getByRole("textbox", { name: "Query" });
  await editor.pressSequentially("Shi");
  await shows(page.getByRole("option", { selected: true }), /^Ship/);
  await editor.press("Tab");
  await shows(page.getByRole("main").getByRole("status"), "1,001 results");
  await page.getByLabel("Next page").click();
  await page.getByText("51–100 of 1,001").waitFor();

  // The accent takes two bytes and one unit, so the mark shows whether places are converted.
  await editor.fill('Name != "ééé", Dokced, Ship ');
  await eventually(() => page.locator("mark").allTextContents(), ["Dokced"]);
  await picture(page, "query-error");
  await page.getByRole("button", { name: "Use Docked" }).click();
  assert.equal(await editor.inputValue(), 'Name != "ééé", Docked, Ship ');

  await editor.fill("Ship, !Docked, Hp.now < 20, OwnedBy($this, $player), AtWar($player, $enemy) ");
  await eventually(() => page.getByRole("columnheader").allTextContents(), /\$this,\$player,\$enemy,Hp\.now/);
  await shows(page.getByRole("list", { name: "Plan" }), /AtWar/);
  await page.getByRole("table").getByRole("link", { name: "Ember Court" }).first().click();
  await shows(page.getByLabel("Inspector").getByRole("heading", { level: 2 }), "Ember Court");
  await picture(page, "query");
});

test("the map is coloured, panned and zoomed, and a click inspects a point", async (t) => {
  const game = await startGame(t);
  const page = await open(t, game.address, { view: "map" });
  const map = page.getByRole("application");
  await shows(page.getByRole("main").getByRole("status"), /^1,8\d\d points$/);
  await page.getByLabel("Colour").selectOption("Banner");
  await shows(page.getByLabel("Legend"), /AzureEmberIrisRoseTide/);
  const emberPixels = await map.evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
    const data = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    return data.filter((red, at) => at % 4 === 0 && red > 220 && (data[at + 2] ?? 0) < 60).length;
  });
  assert.ok(emberPixels > 500, `${emberPixels} orange pixels`);
  await picture(page, "map");

  // The flagship is at (60, 0). At one unit a pixel, dragging by 100 puts it 160 right of the centre.
  await page.goto(`${game.address}#view=map&camera=0_0_1_1`);
  const box = (await map.boundingBox()) ?? assert.fail();
  const [x, y] = [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 100, y, { steps: 4 });
  await page.mouse.up();
  await eventually(async () => place(page, "camera"), "-100_0_1_1");
  await page.mouse.move(x + 160, y);
  await page.mouse.wheel(0, -400);
  await eventually(async () => place(page, "camera"), /_0\.367\d+$/);
  await page.mouse.click(x + 160, y);
  await shows(page.getByLabel("Inspector").getByRole("heading", { level: 2 }), "Aurora");
});

test("systems show their order, conditions, conflicts and times, and storage its tables", async (t) => {
  const game = await startGame(t);
  await game.ask("resume");
  const page = await open(t, game.address, { view: "systems" });
  const order = ["orbit", "flare", "repair", "dock"];
  await eventually(async () => (await page.getByRole("table").getByRole("link").allTextContents()).slice(0, 4), order);
  await page.getByRole("table").getByRole("link", { name: "flare" }).click();
  await shows(page.getByRole("region", { name: "Runs if" }), /flare_is_due/);
  await shows(page.getByRole("region", { name: "Conflicts" }), /runs afterorbitPosruns beforerepairHp/);
  await shows(page.getByRole("row", { name: "orbit" }), /\d [nµm]s/);
  await eventually(() => page.locator("polygon").first().getAttribute("points"), /^(\S+ ){5}/);
  await picture(page, "systems");

  await page.keyboard.press("5");
  await shows(page.locator(".stats"), /Archetypes\d+Sparse sets5/);
  await picture(page, "storage");
  await page.getByLabel("Filter by component").fill("turret");
  await shows(page.locator("tbody"), /^NameTurret100178%/);
  await page.getByRole("link", { name: "100", exact: true }).click();
  await shows(page.getByRole("main").getByRole("status"), "100 results");
});

test("the timeline finds which of two systems wrote a field, and resumes from the past", async (t) => {
  const game = await startGame(t);
  const aurora = await game.find("Aurora");
  await game.ask("step", { count: 47 });
  const page = await open(t, game.address, { entity: aurora });
  const [writers, hp] = [page.getByLabel("Writers"), page.getByLabel("Hp.now", { exact: true })];
  await page.getByLabel("History of Hp.now").click();
  await page.getByRole("button", { name: "Who wrote it?" }).click();
  await shows(writers, /step 45 .*systemrepair8488$/);
  await page.getByRole("button", { name: "Earlier change" }).click();
  await shows(writers, /step 40 .*systemflare9184$/);
  await page.getByRole("link", { name: "All changes of this step" }).click();
  await page.getByLabel("chosen entity only").check();
  await shows(page.getByRole("region", { name: "Changes" }), /Aurora\w+Hp\.now9184/);
  await picture(page, "timeline");
  await page.getByRole("img", { name: "The field by step" }).click({ position: { x: 260, y: 80 } });
  await shows(writers, /step 10 .*systemflare10093$/);

  await page.getByRole("slider").fill("9");
  await eventually(() => hp.inputValue(), "100");
  await shows(page.locator("#state"), "In the past");
  await page.keyboard.press(".");
  await eventually(() => hp.inputValue(), "93");
  await hp.fill("90");
  await hp.press("Enter");
  await eventually(async () => (await game.ask("status")).timeline.last, 10);
  await page.getByRole("button", { name: "Who wrote it?" }).click();
  await shows(writers, /flare10093editmade in the explorer9390$/);

  await page.getByRole("button", { name: "Go to the step before" }).click();
  await page.getByRole("button", { name: "Resume from here" }).click();
  await shows(page.locator("#state"), "Live");
  await eventually(async () => (await game.ask("status")).step > 12, true);
  await page.getByRole("button", { name: "Stop the timeline" }).click();
  await page.getByRole("button", { name: "Start the timeline" }).click();
  await page.getByRole("slider").waitFor();
});
