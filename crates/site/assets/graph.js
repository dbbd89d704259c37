// Draws graphs in layers. An arrow leads from a caller to its callee, or from a user to its module.
"use strict";

const BOX = { height: 26, gap: 8, letter: 7.3, padding: 12, between: 56 };
const PAGE_WIDTH = 1180;
/** How many boxes a column of a neighbourhood may have. */
const TALLEST = 14;

/**
 * @param {Edge[]} edges
 * @param {0 | 1} from  Which end of an edge to start from.
 */
function neighbours(edges, from) {
  /** @type {Map<number, number[]>} */
  const next = new Map();
  for (const edge of edges) (next.get(edge[from]) ?? next.set(edge[from], []).get(edge[from]))?.push(edge[1 - from]);
  return (/** @type {number} */ node) => next.get(node) ?? [];
}

/**
 * What lies within two steps of one node, each way.
 * @param {Edge[]} edges
 * @param {number} focus
 */
function neighbourhood(edges, focus) {
  const seen = new Set([focus]);
  let leftOut = 0;
  /** @type {(column: number[], from: 0 | 1) => number[]} */
  const step = (column, from) => {
    const reached = [...new Set(column.flatMap(neighbours(edges, from)))].filter((node) => !seen.has(node));
    leftOut += Math.max(0, reached.length - TALLEST);
    return reached.slice(0, TALLEST).filter((node) => seen.add(node));
  };
  const [before, after] = [step([focus], 1), step([focus], 0)];
  const columns = [step(before, 1), before, [focus], after, step(after, 0)].filter((column) => column.length);
  const place = new Map(columns.flatMap((column, index) => column.map((node) => [node, index])));
  const joined = edges.filter(([from, to]) => (place.get(from) ?? NaN) + 1 === place.get(to));
  return { columns, edges: joined, leftOut };
}

/**
 * A whole graph, less each edge that a longer path implies.
 * @param {number[]} nodes
 * @param {Edge[]} edges
 */
function layers(nodes, edges) {
  const after = neighbours(edges, 0);
  /** @type {Map<number, {depth: number, below: Set<number>}>} */
  const known = new Map();
  /** @param {number} node */
  const visit = (node) => {
    const own = known.get(node) ?? { depth: 0, below: new Set() };
    if (known.has(node)) return own;
    known.set(node, own);
    for (const next of after(node)) {
      own.depth = Math.max(own.depth, visit(next).depth + 1);
      for (const reached of [next, ...visit(next).below]) own.below.add(reached);
    }
    return own;
  };
  const deepest = Math.max(0, ...nodes.map((node) => visit(node).depth));
  const columns = Array.from({ length: deepest + 1 }, (_, index) =>
    nodes.filter((node) => visit(node).depth === deepest - index),
  );
  const direct = edges.filter(([from, to]) => !after(from).some((other) => other !== to && visit(other).below.has(to)));
  return { columns, edges: direct, leftOut: 0 };
}

/**
 * Moves each box towards the mean place of its neighbours, which undoes most crossings.
 * @param {number[][]} columns
 * @param {Edge[]} edges
 */
function untangle(columns, edges) {
  const [after, before] = [neighbours(edges, 0), neighbours(edges, 1)];
  /** @type {Map<number, number>} */
  const row = new Map();
  const number = (/** @type {number[]} */ column) =>
    column.forEach((node, index) => row.set(node, index - (column.length - 1) / 2));
  columns.forEach(number);
  for (let sweep = 0; sweep < 8; sweep++) {
    for (const column of sweep % 2 ? columns : [...columns].reverse()) {
      const pull = (/** @type {number} */ node) => {
        const others = [...after(node), ...before(node)];
        return others.reduce((sum, other) => sum + (row.get(other) ?? 0), 0) / others.length || 0;
      };
      column.sort((a, b) => pull(a) - pull(b));
      number(column);
    }
  }
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @typedef {Record<number, {x: number, y: number, width: number}>} Boxes  `x` is the left edge, and `y` the middle. */

/**
 * A neighbourhood has few layers, which stand side by side.
 * @param {number[][]} columns
 * @param {(node: number) => number} widthOf
 */
function inColumns(columns, widthOf) {
  const pitch = BOX.height + BOX.gap;
  const height = Math.max(...columns.map((column) => column.length)) * pitch;
  /** @type {Boxes} */
  const boxes = {};
  let x = 2;
  for (const column of columns) {
    const width = Math.max(0, ...column.map(widthOf));
    column.forEach(
      (node, row) => (boxes[node] = { x, y: height / 2 + (row - (column.length - 1) / 2) * pitch, width }),
    );
    x += width + BOX.between;
  }
  /** @param {Edge} edge */
  const route = ([from, to]) => {
    const [a, b] = [boxes[from], boxes[to]];
    const [start, end] = [a.x + a.width, b.x - 5];
    return `M${start},${a.y} C${start + BOX.between / 2},${a.y} ${end - BOX.between / 2},${b.y} ${end},${b.y}`;
  };
  return { boxes, route, width: x - BOX.between + 2, height };
}

/**
 * A whole graph has many layers, which go down the page. One that is too wide takes several rows.
 * @param {number[][]} layers
 * @param {(node: number) => number} widthOf
 */
function inRows(layers, widthOf) {
  /** @type {Boxes} */
  const boxes = {};
  const span = (/** @type {number[]} */ row) => row.reduce((sum, node) => sum + widthOf(node) + BOX.gap, 0);
  let y = BOX.height / 2 + 2;
  for (const layer of layers) {
    const count = Math.ceil(span(layer) / (PAGE_WIDTH * 0.85));
    for (let index = 0; index < count; index++) {
      const row = layer.filter((_, place) => place % count === index);
      const extra = Math.max(0, Math.min(2 * BOX.between, (PAGE_WIDTH - span(row)) / row.length));
      let x = Math.max(2, (PAGE_WIDTH - span(row) - extra * (row.length - 1)) / 2);
      for (const node of row) {
        boxes[node] = { x, y, width: widthOf(node) };
        x += widthOf(node) + BOX.gap + extra;
      }
      y += BOX.height + BOX.gap;
    }
    y += BOX.between / 2;
  }
  /** @param {Edge} edge */
  const route = ([from, to]) => {
    const [a, b] = [boxes[from], boxes[to]];
    const [x1, x2, y1, y2] = [a.x + a.width / 2, b.x + b.width / 2, a.y + BOX.height / 2, b.y - BOX.height / 2 - 5];
    return `M${x1},${y1} C${x1},${(y1 + y2) / 2} ${x2},${(y1 + y2) / 2} ${x2},${y2}`;
  };
  const width = Math.max(PAGE_WIDTH, ...Object.values(boxes).map((box) => box.x + box.width + 2));
  return { boxes, route, width, height: y - BOX.between / 2 - BOX.height / 2 };
}

/**
 * @param {Catalog} catalog
 * @param {{columns: number[][], edges: Edge[], leftOut: number}} graph
 * @param {number} [focus]  Of a neighbourhood.
 */
function drawGraph(catalog, { columns, edges, leftOut }, focus) {
  const label = (/** @type {number} */ node) => catalog.labels[node][0].split("::").pop() ?? "";
  const widthOf = (/** @type {number} */ node) => label(node).length * BOX.letter + 2 * BOX.padding;
  untangle(columns, edges);
  const { boxes, route, width, height } = (focus === undefined ? inRows : inColumns)(columns, widthOf);
  const paths = edges.map((edge) => shape("path", { d: route(edge), "marker-end": "url(#arrow)" }));
  const nodes = columns.flat().map((node) => {
    const [{ x, y, width }, [name, kind]] = [boxes[node], catalog.labels[node]];
    const box = shape(
      "a",
      { href: `?e=${node}`, class: node === focus ? "focus" : kind },
      shape("title", {}, `${kind} ${name}`),
      shape("rect", { x, y: y - BOX.height / 2, width, height: BOX.height, rx: 6 }),
      shape("text", { x: x + BOX.padding, y: y + 4 }, label(node)),
    );
    const light = (/** @type {boolean} */ isOn) =>
      paths.forEach((it, n) => it.classList.toggle("lit", isOn && edges[n].includes(node)));
    box.addEventListener("mouseenter", () => light(true));
    box.addEventListener("mouseleave", () => light(false));
    return box;
  });
  const head = shape("polygon", { points: "0,0 6,3 0,6" });
  const arrow = shape(
    "marker",
    { id: "arrow", markerUnits: "userSpaceOnUse", markerWidth: 6, markerHeight: 6, refX: 1, refY: 3, orient: "auto" },
    head,
  );
  const picture = shape("svg", { width, height }, arrow, ...paths, ...nodes);
  const caption = leftOut ? [element("figcaption", {}, `${leftOut} more do not fit.`)] : [];
  return element("figure", { class: "graph" }, picture, ...caption);
}
