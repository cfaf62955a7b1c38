// Builds elements. Strings only ever become text nodes, so nothing that is stored can act as markup.

// As in the terminal: control codes, and marks that hide or reorder what is shown.
const UNSEEN = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

// h("a.row.wide", { href, onclick }, "text", [more]). Children that are null, false or empty are skipped.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (name === "style") Object.assign(element.style, value);
    else if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, children);
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

export function fill(element, ...children) {
  const shown = children.flat(Infinity).filter((child) => child || child === 0);
  const node = (child) => (child instanceof Node ? child : String(child).replace(UNSEEN, "\ufffd"));
  element.replaceChildren(...shown.map(node));
  return element;
}
