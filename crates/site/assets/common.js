// What every page needs: the theme, the search box, and making elements. Also the shapes that `src/data.rs` writes.
"use strict";

/**
 * @typedef {object} Catalog
 * @property {[name: string, lines: number, hasErrors: boolean, bundle: number][]} files
 * @property {[name: string, first: number][]} names  Each name, and the first of the entities that have it.
 * @property {number} count  Of entities.
 * @property {number} shard  How many entities one script holds.
 * @property {Record<number, [name: string, kind: string, hasSource: boolean]>} labels  Of program units, procedures and types.
 * @property {Record<string, [name: string, entity: number][]>} exports  What each module passes on from others.
 * @property {number} unused  How many entities are.
 *
 * @typedef {object} Entity
 * @property {string} name  Qualified.
 * @property {string} kind
 * @property {string} declaration
 * @property {Record<string, number[] | undefined>} hits  By relation: file, line and unit, again and again.
 * @property {Record<string, number[] | undefined>} [related]
 * @property {string[]} [owners]
 *
 * @typedef {[text: string, units: [first: number, last: number, unit: number][]]} FileText
 * @typedef {[from: number, to: number]} Edge
 * @typedef {{calls: Edge[], uses: Edge[]}} Graphs
 * @typedef {{file: number, line: number, unit: number, names?: string[]}} Line  With the names that were found on it.
 */

/**
 * A string among the children is text, and never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

if (localStorage.oxfortTheme) document.documentElement.dataset.theme = localStorage.oxfortTheme;

addEventListener("DOMContentLoaded", () => {
  byId("theme").addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (document.documentElement.dataset.theme ?? system) === "dark" ? "light" : "dark";
    document.documentElement.dataset.theme = localStorage.oxfortTheme = next;
  });
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !(event.target instanceof HTMLInputElement)) {
      event.preventDefault();
      byId("query").focus();
    }
  });
});
