// What the page does with hostile names, refused requests and a game that goes away.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { eventually, open, picture, shows, startGame } from "./harness.js";

test("a name that holds markup is shown as text in every view", async (t) => {
  const name = `<img src=x onerror="document.title='run'"><b>&amp;</b>`;
  const game = await startGame(t);
  const page = await open(t, game.address);
  /** @param {import("playwright-core").Locator} within */
  const isText = async (within) => {
    await within.getByText(name).first().waitFor();
    assert.equal(await page.locator("main img, main b").count(), 0);
  };
  await page.getByRole("button", { name: "Spawn" }).click();
  for (const component of ["Name", "Pos"]) {
    await page.getByLabel("Component to add").selectOption(component);
    await page.getByRole("button", { name: "Add" }).click();
    await page.getByRole("region", { name: component }).waitFor();
  }
  await game.ask("step");
  await page.getByRole("textbox", { name: "Name", exact: true }).fill(name);
  await page.keyboard.press("Enter");
  await isText(page.getByRole("tree"));
  await isText(page.getByLabel("Inspector"));

  await page.getByRole("link", { name: "Timeline" }).click();
  await page.getByRole("link", { name: "Name 1" }).click();
  await isText(page.getByRole("region", { name: "Changes" }));
  await page.getByRole("link", { name: "Query" }).click();
  await page.getByRole("textbox", { name: "Query" }).fill(`Name == ${JSON.stringify(name)}`);
  await isText(page.getByRole("table"));
  await page.getByRole("link", { name: "Map", exact: true }).click();
  await page.getByLabel("Colour").selectOption("Name");
  await isText(page.getByLabel("Legend"));
  assert.equal(await page.title(), "Map · explore");
});

test("a wrong token and a page from elsewhere are refused", async (t) => {
  const game = await startGame(t);
  const page = await open(t, new URL("/?token=0000000000000000", game.address));
  await shows(page.locator("body"), /token is missing or wrong/);

  const elsewhere = createServer((_, response) => response.end("another site")).listen(0, "127.0.0.1");
  await once(elsewhere, "listening");
  t.after(() => elsewhere.close().closeAllConnections());
  const { port } = /** @type {import("node:net").AddressInfo} */ (elsewhere.address());
  const other = await page.context().newPage();
  await other.goto(`http://127.0.0.1:${port}/`);
  // This is sent with no question asked first, and even has the token.
  const url = new URL(`api/edit${game.address.search}`, game.address).href;
  const answered = other.waitForResponse(url);
  await other.evaluate(
    (to) => fetch(to, { method: "POST", mode: "no-cors", body: '{"op":"spawn"}' }).catch(String),
    url,
  );
  assert.equal((await answered).status(), 403);
  assert.equal((await game.ask("status")).entities, 2000);
});

test("a read-only explorer offers no edits, and refuses those that are sent anyway", async (t) => {
  const game = await startGame(t, { flags: ["--read-only"] });
  const page = await open(t, game.address, { entity: await game.find("Aurora") });
  assert.equal(await page.getByLabel("Hp.now", { exact: true }).isEditable(), false);
  assert.equal(await page.getByRole("button", { name: /spawn|remove|add/i }).count(), 0);
  assert.ok(await page.getByRole("button", { name: "Resume" }).isDisabled());
  const send = async () => (await fetch(`api/resume${location.search}`, { method: "POST" })).status;
  assert.equal(await page.evaluate(send), 403);
});

test("the page says when the game has stopped, and goes on when it is back", async (t) => {
  const flags = ["--token", crypto.randomUUID()];
  const first = await startGame(t, { flags });
  const { port } = first.address;
  const page = await open(t, first.address, { view: "query", q: "Ship" });
  const results = page.getByRole("main").getByRole("status");
  await shows(results, "1,001 results");
  await first.stop();
  await shows(page.getByRole("alert"), /has stopped/);
  await picture(page, "stopped");

  const second = await startGame(t, { entities: 1000, port, flags });
  await shows(results, "501 results");
  await eventually(() => page.getByRole("alert").count(), 0);
  await second.stop();

  const third = await startGame(t, { entities: 4000, port });
  await shows(page.getByRole("alert"), /open the address that it printed/);
  await (await page.context().newPage()).goto(third.address.href);
  await shows(results, "2,001 results");
});
