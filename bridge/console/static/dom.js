// Elements from plain values. A string only ever becomes a text node, so nothing is read as HTML.

export const h = (name, ...rest) => build(name, (tag) => document.createElement(tag), rest);

export const svg = (name, ...rest) =>
  build(name, (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), rest);

/** `name` is "tag.class.class". An object of attributes may come before the children. */
function build(name, create, rest) {
  const [tag, ...classes] = name.split(".");
  const element = create(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (value === null || value === undefined) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "class") classes.push(value);
    // The content security policy forbids the style attribute, but not the CSS object model.
    else if (key === "style")
      Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else if (key.startsWith("aria-")) element.setAttribute(key, value);
    else if (value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  element.classList.add(...classes.filter(Boolean));
  for (const child of present(rest)) element.append(child);
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** Replace the children, and give the focus back to the element with the same `data-focus`. */
export function refill(container, ...children) {
  const key = container.contains(document.activeElement) && document.activeElement.dataset.focus;
  container.replaceChildren(...present(children));
  if (key)
    container.querySelector(`[data-focus="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Whether an input method owns this key press. Safari ends the composition first, and sends 229. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;
