// Calling the game's JSON interface.

/** @import { Answers, Json } from "./api.js" */

/** A refusal by the game, or with the code `unreachable` a failure to reach it. */
export class ApiError extends Error {
  /** @param {{ code: string, message: string, span?: [number, number], suggestion?: string }} error */
  constructor({ code, message, span, suggestion }) {
    super(message);
    this.code = code;
    this.span = span;
    this.suggestion = suggestion;
  }

  /** Whether it is about the connection, and says nothing about what was asked. */
  get isTransient() {
    return ["unreachable", "stopped", "bad_token", "too_many"].includes(this.code);
  }
}

const token = () => new URLSearchParams(location.search).get("token") ?? "";

// A restarted game has a new token. The tab that opens its address hands that to the older tabs.
const otherTabs = new BroadcastChannel("token");
let isLockedOut = false;
let hasAnnounced = false;
/** @type {string | undefined} */
let offeredToken;
otherTabs.onmessage = ({ data }) => (offeredToken = String(data));

/**
 * @template {keyof Answers} Path
 * @param {Path} path
 * @param {Record<string, unknown>} [request]
 * @returns {Promise<Answers[Path]>}
 */
export async function call(path, request = {}) {
  if (isLockedOut && offeredToken) {
    history.replaceState(null, "", `?${new URLSearchParams({ token: offeredToken })}${location.hash}`);
    offeredToken = undefined;
  }
  const headers = { Authorization: `Bearer ${token()}`, "Content-Type": "application/json" };
  let response, text;
  try {
    response = await fetch(`api/${path}`, { method: "POST", headers, body: stringify(request) });
    text = await response.text();
  } catch {
    throw new ApiError({ code: "unreachable", message: "the game cannot be reached" });
  }
  isLockedOut = response.status === 401;
  if (!response.ok) throw new ApiError(JSON.parse(text).error);
  if (!hasAnnounced) otherTabs.postMessage(token());
  hasAnnounced = true;
  // A map is large and has only floats, so it takes the quick way.
  return path === "map" ? JSON.parse(text) : /** @type {Answers[Path]} */ (/** @type {unknown} */ (parse(text)));
}

/**
 * Parses JSON, and keeps every digit of an integer that is too large for a `number`.
 * @param {string} text
 * @returns {Json}
 */
export function parse(text) {
  /** @type {(key: string, value: unknown, context?: { source?: string }) => unknown} */
  const revive = (_, value, context) =>
    !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source ?? "") ? BigInt(context?.source ?? 0) : value;
  return JSON.parse(text, revive);
}

/**
 * The reverse of `parse`.
 * @param {unknown} value
 */
export function stringify(value) {
  const { rawJSON } = /** @type {{ rawJSON?: (text: string) => unknown }} */ (JSON);
  return JSON.stringify(value, (_, part) => (typeof part === "bigint" ? rawJSON?.(String(part)) : part));
}
