// The front page, whose address says what it shows: the files, a search, one entity, or a graph.
"use strict";

/** How many lines of a list are shown at a time. */
const PAGE = 200;

/** @type {Record<string, string>} */
const BADGES = {
  subroutine: "p",
  function: "p",
  procedure: "p",
  generic: "p",
  binding: "p",
  intrinsic: "f",
  type: "t",
  module: "m",
  submodule: "m",
  program: "m",
  constant: "c",
  macro: "x",
};

const EXAMPLES = [
  ["defs:solve", "Definitions. module::name and type%name narrow a name, and * stands for anything."],
  ["refs:solve", "Every other mention, through renames, generics, bindings, COMMON and macros."],
  ["writes:n", "Where it may be set."],
  ["callers:solve", "The calls of it. callees: gives the calls in it."],
  ["unused:", "What nothing refers to."],
  ['path:src "to do"', "Text, in some files. A line is found if every term holds of it."],
];

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(catalog: Catalog, file: number) => string} */
const pageOf = (catalog, file) => `source/${catalog.files[file][0].split("/").map(encodeURIComponent).join("/")}.html`;

/** @param {string} kind */
const badge = (kind) => element("span", { class: `badge ${BADGES[kind] ?? "v"}`, title: kind }, kind[0]);

/** @type {(title: string, count: number | null, ...body: Node[]) => HTMLElement} */
function section(title, count, ...body) {
  const tally = count === null ? [] : [element("span", { class: "count" }, count.toLocaleString("en"))];
  return element("section", { "aria-label": title }, element("h2", {}, title, ...tally), ...body);
}

/**
 * @param {string} text
 * @param {string[]} names  Marked where they are whole words.
 * @param {string[]} phrases
 */
function marked(text, names, phrases) {
  const words = names.filter((name) => /^\w+$/.test(name)).map((name) => `\\b${name}\\b`);
  const all = words.concat(phrases.filter(Boolean).map(literal));
  const parts = all.length ? text.split(new RegExp(`(${all.join("|")})`, "i")) : [text];
  return parts.map((part, index) => (index % 2 ? element("mark", {}, part) : part));
}

/**
 * Lines, under the names of their files.
 * @param {Catalog} catalog
 * @param {Line[]} lines
 * @param {string[]} phrases  To mark.
 */
async function listLines(catalog, lines, phrases) {
  const list = element("div", { class: "hits" });
  const more = element("button", { class: "more" });
  let shown = 0;
  const showMore = async () => {
    const [start, page] = [shown, lines.slice(shown, (shown += PAGE))];
    /** @type {(file: number) => Promise<[number, string[]]>} */
    const linesOf = async (file) => [file, (await loadText(catalog, file))[0].split("\n")];
    const texts = new Map(await Promise.all([...new Set(page.map(({ file }) => file))].map(linesOf)));
    page.forEach(({ file, line, unit, names = [] }, index) => {
      if (file !== lines[start + index - 1]?.file) more.before(element("h3", {}, catalog.files[file][0]));
      const text = element("code", {}, ...marked((texts.get(file)?.[line - 1] ?? "").trim(), names, phrases));
      const parts = [
        element("span", { class: "number" }, String(line)),
        text,
        element("span", { class: "unit" }, catalog.labels[unit]?.[0] ?? ""),
      ];
      more.before(element("a", { class: "hit", href: `${pageOf(catalog, file)}#L${line}` }, ...parts));
    });
    more.textContent = `Show more of the other ${(lines.length - shown).toLocaleString("en")}`;
    more.hidden = shown >= lines.length;
  };
  list.append(more);
  more.addEventListener("click", showMore);
  await showMore();
  return list;
}

/**
 * @param {Catalog} catalog
 * @param {number[]} numbers
 */
async function listEntities(catalog, numbers) {
  const chip = async (/** @type {number} */ number) => {
    const [name, kind] = catalog.labels[number] ?? (await loadEntity(catalog, number).then((it) => [it.name, it.kind]));
    return element("a", { href: `?e=${number}` }, badge(kind), name);
  };
  return element("div", { class: "chips" }, ...(await Promise.all(numbers.map(chip))));
}

/** @type {(catalog: Catalog, ...kinds: string[]) => number[]} */
const ofKind = (catalog, ...kinds) =>
  Object.keys(catalog.labels)
    .map(Number)
    .filter((it) => kinds.includes(catalog.labels[it][1]));

/** @param {Catalog} catalog */
async function overview(catalog) {
  const figures = /** @type {const} */ ([
    [catalog.files.length, "files"],
    [catalog.files.reduce((sum, [, lines]) => sum + lines, 0), "lines"],
    [ofKind(catalog, "module", "submodule").filter((module) => catalog.labels[module][2]).length, "modules"],
    [ofKind(catalog, "subroutine", "function").length, "procedures"],
    [ofKind(catalog, "type").length, "types"],
    [catalog.unused, "unused names"],
  ]).map(([figure, noun]) => element("div", {}, element("strong", {}, figure.toLocaleString("en")), noun));
  const help = EXAMPLES.flatMap(([query, meaning]) => [
    element("dt", {}, element("code", {}, query)),
    element("dd", {}, meaning),
  ]);
  /** @type {Map<string, HTMLElement[]>} */
  const folders = new Map();
  catalog.files.forEach(([path, lines, hasErrors], file) => {
    const cut = path.lastIndexOf("/") + 1;
    const size = element(
      "span",
      { class: hasErrors ? "size faulty" : "size" },
      hasErrors ? "errors" : lines.toLocaleString("en"),
    );
    const link = element("a", { href: pageOf(catalog, file), title: path }, element("span", {}, path.slice(cut)), size);
    const folder = path.slice(0, cut) || "./";
    (folders.get(folder) ?? folders.set(folder, []).get(folder))?.push(link);
  });
  const listing = [...folders].map(([folder, links]) => {
    const files = element("div", { class: "files" }, ...links);
    const summary = element("summary", {}, counted(links.length, "file"));
    const body = links.length > 100 ? element("details", {}, summary, files) : files;
    return element("div", { class: "folder" }, element("h3", {}, folder), body);
  });
  const title = element("h1", {}, document.title);
  return [
    title,
    element("div", { class: "figures" }, ...figures),
    section("Searching", null, element("dl", { class: "help" }, ...help)),
    section("Files", catalog.files.length, element("div", { class: "folders" }, ...listing)),
  ];
}

/**
 * @param {Catalog} catalog
 * @param {string} text
 */
async function searchResults(catalog, text) {
  const query = parseQuery(text);
  const lines = await runQuery(catalog, query);
  const files = new Set(lines.map(({ file }) => file)).size;
  const summary = lines.length ? `${counted(lines.length, "line")} in ${counted(files, "file")}` : "Nothing matches.";
  const named = /^\w+$/.test(text) ? (await findEntities(catalog, text)).slice(0, 40).map(({ number }) => number) : [];
  return [
    element("h1", {}, element("code", {}, text)),
    element("p", { id: "summary" }, summary),
    ...(named.length ? [await listEntities(catalog, named)] : []),
    ...(lines.length ? [await listLines(catalog, lines, query.phrases)] : []),
  ];
}

/**
 * @param {Catalog} catalog
 * @param {number} number
 */
async function entityPage(catalog, number) {
  if (!(number >= 0 && number < catalog.count)) throw new Error("this site has no such name");
  const { name, kind, declaration, hits, related } = await loadEntity(catalog, number);
  document.title = `${name} · ${document.title}`;
  /** @type {Node[]} */
  const parts = [element("h1", {}, element("span", { class: "kind" }, kind), element("code", {}, name))];
  if (declaration) parts.push(element("pre", { class: "declaration" }, declaration));
  if (hits.unused) parts.push(element("p", { id: "summary" }, "Nothing in the project refers to it."));
  const listed = new Set();
  /** @type {(title: string, relation: string) => Promise<void>} */
  const list = async (title, relation) => {
    const lines = unpack(hits[relation]).filter(
      ({ file, line }) => relation !== "refs" || !listed.has(`${file}:${line}`),
    );
    for (const { file, line } of lines) listed.add(`${file}:${line}`);
    const named = lines.map((line) => ({ ...line, names: partsOf(name).slice(-1) }));
    if (lines.length) parts.push(section(title, lines.length, await listLines(catalog, named, [])));
  };
  await list("Definitions", "defs");
  listed.clear();
  for (const [title, numbers = []] of Object.entries(related ?? {})) {
    parts.push(section(title, numbers.length, await listEntities(catalog, numbers)));
  }
  if (catalog.labels[number]) {
    /** @type {Graphs} */
    const { calls, uses } = await load("graphs");
    for (const [title, edges] of /** @type {const} */ ([
      ["Call graph", calls],
      ["Module graph", uses],
    ])) {
      const graph = neighbourhood(edges, number);
      if (graph.edges.length) parts.push(section(title, null, drawGraph(catalog, graph, number)));
    }
  }
  await list("Callers", "callers");
  await list("Writes", "writes");
  await list("Declarations", "declarations");
  await list(hits.callers || hits.writes ? "Other references" : "References", "refs");
  await list("Calls in it", "callees");
  return parts;
}

/** @param {Catalog} catalog */
async function moduleGraph(catalog) {
  /** @type {Graphs} */
  const { uses } = await load("graphs");
  const modules = ofKind(catalog, "module").filter((module) => catalog.labels[module][2]);
  const title = element("h1", {}, "Modules");
  if (!modules.length) return [title, element("p", { id: "summary" }, "The project has none.")];
  const isModule = new Set(modules);
  const graph = layers(
    modules,
    uses.filter((edge) => edge.every((node) => isModule.has(node))),
  );
  const text =
    "An arrow leads to a module that is used, unless a longer path does. A module's own page shows all its users.";
  return [
    title,
    element("p", { id: "summary" }, text),
    drawGraph(catalog, graph),
    section("All modules", modules.length, await listEntities(catalog, modules)),
  ];
}

/** @param {Catalog} catalog */
async function callGraph(catalog) {
  /** @type {Graphs} */
  const { calls } = await load("graphs");
  const [callees, callers] = [neighbours(calls, 0), neighbours(calls, 1)];
  /** @type {(nodes: number[], next: typeof callees) => number[]} */
  const busiest = (nodes, next) =>
    nodes.filter((node) => next(node).length).sort((a, b) => next(b).length - next(a).length);
  const procedures = ofKind(catalog, "subroutine", "function", "procedure");
  const roots = busiest(ofKind(catalog, "program"), callees).concat(
    busiest(
      procedures.filter((it) => !callers(it).length),
      callees,
    ),
  );
  const title = element("h1", {}, "Calls");
  if (!calls.length) return [title, element("p", { id: "summary" }, "The project has none.")];
  const focus = roots[0] ?? calls[0][0];
  return [
    title,
    element("p", { id: "summary" }, "Each procedure's own page has the graph around it."),
    drawGraph(catalog, neighbourhood(calls, focus), focus),
    section("Not called from within the project", roots.length, await listEntities(catalog, roots.slice(0, PAGE))),
    section("Called from most places", null, await listEntities(catalog, busiest(procedures, callers).slice(0, 40))),
  ];
}

async function chooseView() {
  const parameters = new URLSearchParams(location.search);
  const [text, entity, view] = ["q", "e", "view"].map((name) => parameters.get(name)?.trim());
  /** @type {HTMLInputElement} */ (byId("query")).value = text ?? "";
  /** @type {Catalog} */
  const catalog = await load("catalog");
  if (text) return searchResults(catalog, text);
  if (entity) return entityPage(catalog, Number(entity));
  return view === "modules" ? moduleGraph(catalog) : view === "calls" ? callGraph(catalog) : overview(catalog);
}

byId("view").setAttribute("aria-busy", "true");
chooseView()
  .catch((error) => [element("p", { id: "summary", role: "alert" }, error.message)])
  .then((parts) => {
    byId("view").replaceChildren(...parts);
    byId("view").setAttribute("aria-busy", "false");
  });
