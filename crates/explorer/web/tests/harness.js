// Starting the `explore` example, and opening its page in Chromium.
//
// EXPLORE and CHROMIUM may name the two programs. With SCREENSHOTS set to a folder, pictures are left there.

/** @import { TestContext } from "node:test" */
/** @import { Locator, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

/** Generous, since the game is unoptimised and the machine may be busy. No test waits this long to pass. */
const PATIENCE = 40_000;

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

/**
 * Starts a game, which is paused at step 0 and ends with the test.
 * @param {TestContext} test
 * @param {{ entities?: number, port?: string, flags?: string[] }} [options]
 */
export async function startGame(test, { entities = 2000, port = "0", flags = [] } = {}) {
  const program = process.env.EXPLORE ?? join(import.meta.dirname, "../../../../target/debug/examples/explore");
  const options = ["--paused", "--entities", String(entities), "--port", port, ...flags];
  const child = spawn(program, options, { stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "exit");
  const stop = async () => {
    child.kill("SIGKILL");
    await ended;
  };
  test.after(stop);
  const failed = ended.then(() => [""]);
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  const address = new URL(/http\S+/.exec(line)?.[0] ?? assert.fail("the game printed no address"));

  /** @type {(path: string, request?: object) => Promise<any>} */
  const ask = async (path, request = {}) => {
    const url = new URL(`api/${path}${address.search}`, address);
    const response = await fetch(url, { method: "POST", body: JSON.stringify(request) });
    assert.equal(response.status, 200, await response.clone().text());
    return response.json();
  };
  /** @type {(name: string) => Promise<string>} */
  const find = async (name) => (await ask("tree", { search: name })).rows[0].key;
  return { address, ask, find, stop };
}

/**
 * Opens the page. The test fails if that throws, breaks its content policy or asks another server for anything.
 * @param {TestContext} test
 * @param {URL} address
 * @param {Record<string, string>} [place]
 */
export async function open(test, address, place = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  context.setDefaultTimeout(PATIENCE);
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin !== address.origin && faults.push(request.url()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${address}#${new URLSearchParams(place)}`);
  return page;
}

/**
 * Waits until `read` gives what is expected.
 * @param {() => Promise<unknown>} read
 * @param {unknown} expected A pattern is matched, and anything else compared.
 */
export async function eventually(read, expected) {
  for (const end = Date.now() + PATIENCE; ; await sleep(40)) {
    const found = await read();
    try {
      return expected instanceof RegExp ? assert.match(String(found), expected) : assert.deepEqual(found, expected);
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/**
 * @param {Locator} locator
 * @param {string | RegExp} expected
 */
export const shows = (locator, expected) => eventually(() => locator.textContent(), expected);

/**
 * @param {Page} page
 * @param {string} name
 */
export const place = (page, name) => new URLSearchParams(new URL(page.url()).hash.slice(1)).get(name);

/**
 * @param {Page} page
 * @param {string} name
 */
export async function picture(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (!folder) return;
  for (const colorScheme of /** @type {const} */ (["dark", "light"])) {
    await page.emulateMedia({ colorScheme });
    await sleep(500);
    await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
  }
}
