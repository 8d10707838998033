// Building elements. Strings always become text nodes, so no name is ever read as markup.

export const $ = (selector) => document.querySelector(selector);

export const html = (tag, attributes, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replace an element's children. Lists are flattened, and `null` and `false` are skipped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** The position that an arrow key, Home or End leads to. Undefined for any other key. */
export function stepByKey(event, position, length) {
  const steps = {
    ArrowDown: 1,
    ArrowRight: 1,
    ArrowUp: -1,
    ArrowLeft: -1,
    PageDown: 10,
    PageUp: -10,
  };
  const step = { ...steps, Home: -length, End: length }[event.key];
  if (step === undefined) return undefined;
  event.preventDefault();
  return Math.max(0, Math.min(position + step, length - 1));
}

/** Keeps a button's focus, which `disabled` would drop. Its handler must check `isOff`. */
export const turnOff = (button, off) => (button.ariaDisabled = off ? "true" : null);

export const isOff = (button) => button.ariaDisabled === "true";
