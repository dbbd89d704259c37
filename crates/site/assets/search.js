// The query language of `oxfort xref`, over what `index/src/query.rs` has already found for each entity.
"use strict";

const RELATIONS = ["defs", "refs", "writes", "callers", "callees", "unused"];
const FOLLOW_STORAGE = ["defs", "refs", "writes"];

/** @type {Map<string, {promise: Promise<any>, resolve: (data: unknown) => void}>} */
const requests = new Map();

/**
 * Each script under data/ is one call of this.
 * @param {string} name
 * @param {unknown} data
 */
function receive(name, data) {
  requests.get(name)?.resolve(data);
}

/** @param {string} name */
function load(name) {
  const known = requests.get(name);
  if (known) return known.promise;
  /** @type {(data: unknown) => void} */
  let resolve = () => {};
  const promise = new Promise((fulfil, reject) => {
    resolve = fulfil;
    const script = document.head.appendChild(element("script", { src: `data/${name}.js` }));
    script.onerror = () => reject(new Error(`data/${name}.js is missing from this site`));
  });
  requests.set(name, { promise, resolve });
  return promise;
}

/** @type {(catalog: Catalog, file: number) => Promise<FileText>} */
const loadText = async (catalog, file) => (await load(`text/${catalog.files[file][3]}`))[file];

/**
 * @param {Catalog} catalog
 * @param {number} number
 * @returns {Promise<Entity>}
 */
async function loadEntity(catalog, number) {
  return (await load(`entities/${Math.floor(number / catalog.shard)}`))[number % catalog.shard];
}

/**
 * @param {number[]} [flat]
 * @returns {Line[]}
 */
function unpack(flat = []) {
  return Array.from({ length: flat.length / 3 }, (_, n) => ({
    file: flat[3 * n],
    line: flat[3 * n + 1],
    unit: flat[3 * n + 2],
  }));
}

/** @param {string} text */
function parseQuery(text) {
  /** @type {{relations: [relation: string, pattern: string][], paths: string[], phrases: string[]}} */
  const query = { relations: [], paths: [], phrases: [] };
  for (const term of text.toLowerCase().match(/(?:[^\s"]|"[^"]*"?)+/g) ?? []) {
    const [, prefix, quoted] = term.match(/^(\w+):(.*)$/) ?? ["", "", ""];
    const rest = quoted.replaceAll('"', "");
    if (prefix === "path") query.paths.push(rest);
    else if (!RELATIONS.includes(prefix)) query.phrases.push(term.replaceAll('"', ""));
    else if (rest || prefix === "unused") query.relations.push([prefix, rest || "*"]);
    else throw new Error(`${prefix}: needs a name straight after it`);
  }
  return query;
}

/** @type {(text: string) => string} */
const literal = (text) => text.replace(/[^\w]/g, "\\$&");

/**
 * `*` stands for anything, unless it is the operator in `operator(*)`.
 * @param {string} pattern
 */
function wildcard(pattern) {
  const parts = pattern.endsWith(")") ? [pattern] : pattern.split("*");
  return new RegExp(`^${parts.map(literal).join(".*")}$`, "i");
}

/** @param {string} name */
function partsOf(name) {
  return name.split(/::|%/).map((part) => part.replace(/^\/(.*)\/$/, "$1"));
}

/**
 * The entities that a name, perhaps qualified, stands for.
 * @param {Catalog} catalog
 * @param {string} pattern
 * @param {Record<number, Entity>} [among]  By default, all.
 */
async function findEntities(catalog, pattern, among) {
  const isWanted = (/** @type {number} */ number) => !among || number in among;
  const qualifiers = partsOf(pattern);
  const name = qualifiers.pop() ?? "";
  const [fitsName, tests] = [wildcard(name), qualifiers.map(wildcard)];
  const numbers = catalog.names.flatMap(([own, first], index) => {
    const length = fitsName.test(own) ? (catalog.names[index + 1]?.[1] ?? catalog.count) - first : 0;
    return Array.from({ length }, (_, offset) => first + offset);
  });
  /** @param {string[]} around */
  const qualifies = (around) =>
    around.reduce((next, part) => next + Number(tests[next]?.test(part) ?? 0), 0) === tests.length;
  /** @param {number} number */
  const withEntity = async (number) => ({ number, entity: among?.[number] ?? (await loadEntity(catalog, number)) });
  const found = (await Promise.all(numbers.filter(isWanted).map(withEntity))).filter(({ entity }) => {
    const isOfItsKind = !pattern.endsWith("/") || entity.kind === "common block";
    return isOfItsKind && [partsOf(entity.name).slice(0, -1), ...(entity.owners ?? []).map(partsOf)].some(qualifies);
  });
  const exported = Object.entries(catalog.exports).flatMap(([module, all]) =>
    `${module}::${name}` === pattern ? all : [],
  );
  const passedOn = exported.filter(([own, number]) => own === name && isWanted(number));
  return found.concat(await Promise.all(passedOn.map(([, number]) => withEntity(number))));
}

/**
 * @param {Catalog} catalog
 * @param {string} relation
 * @param {string} pattern
 */
async function relatedLines(catalog, relation, pattern) {
  const found = await findEntities(catalog, pattern, relation === "unused" ? await load("unused") : undefined);
  const entities = found.map(({ entity }) => entity);
  const sharing = FOLLOW_STORAGE.includes(relation)
    ? entities.flatMap((it) => it.related?.["Shares storage with"] ?? [])
    : [];
  const others = await Promise.all(sharing.map((number) => loadEntity(catalog, number)));
  /** @type {Map<string, Line>} */
  const lines = new Map();
  for (const entity of entities.concat(others)) {
    for (const line of unpack(entity.hits[relation])) {
      const key = `${line.file}:${line.line}`;
      const own = relation === "callees" ? [] : partsOf(entity.name).slice(-1);
      lines.set(key, { ...line, names: own.concat(lines.get(key)?.names ?? []) });
    }
  }
  return lines;
}

/**
 * The lines of a file that have all the phrases. With none, its first line.
 * @param {Catalog} catalog
 * @param {number} file
 * @param {string[]} phrases
 * @returns {Promise<Line[]>}
 */
async function linesWith(catalog, file, phrases) {
  const [written, units] = await loadText(catalog, file);
  const hasPhrases = (/** @type {string} */ text) => phrases.every((phrase) => text.includes(phrase));
  const whole = written.toLowerCase();
  return (hasPhrases(whole) ? whole.split("\n", phrases.length ? undefined : 1) : []).flatMap((text, index) => {
    const line = index + 1;
    if (!hasPhrases(text)) return [];
    return [{ file, line, unit: units.filter(([first, last]) => first <= line && line <= last).pop()?.[2] ?? -1 }];
  });
}

/**
 * A line is found if every term holds of it.
 * @param {Catalog} catalog
 * @param {ReturnType<typeof parseQuery>} query
 */
async function runQuery(catalog, { relations, paths, phrases }) {
  const tests = paths.map((part) => wildcard(`*${part}*`));
  /** @param {number} file */
  const isSearched = (file) => tests.every((test) => test.test(catalog.files[file][0]));
  const [first, ...others] = await Promise.all(relations.map((term) => relatedLines(catalog, ...term)));
  const related = [...(first ?? [])].filter(
    ([key, { file }]) => isSearched(file) && others.every((other) => other.has(key)),
  );
  let lines = related.map(([, line]) => line);
  if (!first || phrases.length) {
    const files = first ? [...new Set(lines.map(({ file }) => file))] : [...catalog.files.keys()].filter(isSearched);
    const worded = (await Promise.all(files.map((file) => linesWith(catalog, file, phrases)))).flat();
    const keys = new Set(worded.map(({ file, line }) => `${file}:${line}`));
    lines = first ? related.filter(([key]) => keys.has(key)).map(([, line]) => line) : worded;
  }
  return lines.sort((a, b) => a.file - b.file || a.line - b.line);
}
