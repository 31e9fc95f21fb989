// Describing elements, and bringing the page in line with a description.
//
// Strings only ever become text nodes and attribute values, so no name or value can become markup.

/**
 * @typedef {Record<string, unknown>} Props
 * @typedef {{ tag: string, props: Props, children: Child[] }} Description
 * @typedef {Description | string | number | false | null | undefined} Child
 * @typedef {Child | Children[]} Children
 */

const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, Description>} */
const described = new WeakMap();
/** @type {(() => void)[]} */
let whenPatched = [];

/**
 * Describes an element. The tag may be followed by classes, as in `button.quiet`.
 *
 * Props are attributes, but for `on...` handlers, `style` as an object, and these:
 * - `key`: the element is replaced when it differs.
 * - `value`, `checked`: the state of an input. `live` is a value that waits while the input has focus.
 * - `ref`: called with the element after each patch.
 * @param {string} selector
 * @param {Props} [props]
 * @param {...Children} children
 * @returns {Description}
 */
export function h(selector, props = {}, ...children) {
  const [tag = "div", ...classes] = selector.split(".");
  const names = [...classes, props.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: names || undefined }, children: flatten(children) };
}

/**
 * @param {Children} children
 * @returns {Child[]}
 */
function flatten(children) {
  return Array.isArray(children) ? children.flatMap(flatten) : [children];
}

/**
 * Makes the children of `root` match, and keeps the nodes that can stay, with their focus and scroll.
 * @param {Element} root
 * @param {Children} children
 */
export function patch(root, children) {
  patchChildren(root, flatten(children));
  const calls = whenPatched;
  whenPatched = [];
  calls.forEach((call) => call());
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
function patchChildren(parent, children) {
  children.forEach((child, index) => {
    const old = parent.childNodes[index];
    // An absent child is an empty text, so that its siblings keep their places.
    const node =
      child && typeof child === "object"
        ? elementFor(child, old, parent)
        : textFor(String(child === false ? "" : (child ?? "")), old);
    if (!old) parent.append(node);
    else if (node !== old) old.replaceWith(node);
  });
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
}

/**
 * @param {string} text
 * @param {ChildNode | undefined} old
 */
function textFor(text, old) {
  if (!(old instanceof Text)) return new Text(text);
  if (old.data !== text) old.data = text;
  return old;
}

/**
 * @param {Description} description
 * @param {ChildNode | undefined} old
 * @param {Element} parent
 */
function elementFor(description, old, parent) {
  const { tag, props, children } = description;
  const before = old && described.get(old);
  const stays = before?.tag === tag && before.props.key === props.key;
  const create = () =>
    tag === "svg" || parent.namespaceURI === SVG ? document.createElementNS(SVG, tag) : document.createElement(tag);
  const element = /** @type {HTMLInputElement} */ (stays ? old : create());
  const earlier = stays ? before.props : {};
  described.set(element, description);

  patchChildren(element, children);
  for (const name of Object.keys({ ...earlier, ...props })) setProp(element, name, props[name], earlier[name]);
  return element;
}

/**
 * @param {HTMLInputElement} element
 * @param {string} name
 * @param {unknown} value
 * @param {unknown} earlier
 */
function setProp(element, name, value, earlier) {
  if (name === "key") return;
  if (name === "ref") {
    if (typeof value === "function") whenPatched.push(() => value(element));
  } else if (name === "value" || name === "live") {
    const waits = name === "live" && document.activeElement === element;
    const set = () => {
      if (!waits && element.value !== String(value ?? "")) element.value = String(value ?? "");
    };
    // An input's value is set last, since a slider clamps it to the bounds that it has at the time.
    if (element instanceof HTMLOptionElement) element.setAttribute("value", String(value));
    else whenPatched.push(set);
  } else if (name === "checked" || name.startsWith("on")) {
    Object.assign(element, { [name]: value ?? null });
  } else if (name === "style") {
    Object.keys(earlier ?? {}).forEach((property) => element.style.removeProperty(property));
    Object.entries(value ?? {}).forEach(([property, setting]) => element.style.setProperty(property, setting));
  } else if (value !== earlier) {
    const isState = name.startsWith("aria-");
    if (value === undefined || value === null || (value === false && !isState)) element.removeAttribute(name);
    else element.setAttribute(name, value === true && !isState ? "" : String(value));
  }
}

/**
 * The input on which an event was handled.
 * @param {Event} event
 */
export function inputOf(event) {
  return /** @type {HTMLInputElement} */ (event.currentTarget);
}
