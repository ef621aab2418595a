// Makes and finds elements. A string child is always text, never markup.
type Attributes = Record<string, string | number>;
export type Child = Node | string;

function fill<Made extends Element>(made: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

export const element = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] => fill(document.createElement(tag), attributes, children);

export const svg_element = (tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export function styled<Made extends HTMLElement>(made: Made, style: Record<string, string>): Made {
  for (const [name, value] of Object.entries(style)) made.style.setProperty(name, value);
  return made;
}

export const find = <Found extends HTMLElement = HTMLElement>(root: ParentNode, selector: string): Found =>
  root.querySelector<Found>(selector)!;

export const table_row = (...cells: Child[]): HTMLElement =>
  element('tr', {}, ...cells.map((cell) => element('td', {}, cell)));
