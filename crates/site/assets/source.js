// The page of one file: a card for the name under the pointer, line anchors, and an outline that follows the reader.
"use strict";

const code = /** @type {HTMLElement} */ (document.querySelector("ol.code"));
/** @type {[name: string, kind: string, declaration: string][]} */
const cards = JSON.parse(code.dataset.cards ?? "[]");
const card = document.body.appendChild(element("div", { id: "card", role: "tooltip", hidden: "" }));
/** @type {Element[]} */
let lit = [];

/** @param {Event} event */
function showCard({ target }) {
  for (const link of lit) link.classList.remove("lit");
  const number = target instanceof HTMLAnchorElement ? target.dataset.n : undefined;
  lit = number ? [...code.querySelectorAll(`[data-n="${number}"]`)] : [];
  card.hidden = !number;
  if (!(target instanceof HTMLAnchorElement) || !number) return;
  for (const link of lit) link.classList.add("lit");
  const [name, kind, declaration] = cards[Number(number)];
  card.replaceChildren(
    element("div", {}, element("span", { class: "kind" }, kind), name),
    element("pre", {}, declaration),
  );
  const { left, top, bottom } = target.getBoundingClientRect();
  const fitsBelow = bottom + card.offsetHeight + 12 < innerHeight;
  card.style.left = `${Math.max(8, Math.min(left, innerWidth - card.offsetWidth - 16))}px`;
  card.style.top = `${fitsBelow ? bottom + 6 : top - card.offsetHeight - 6}px`;
}

for (const type of ["mouseover", "mouseleave", "focusin"]) code.addEventListener(type, showCard);

code.addEventListener("click", ({ target, offsetX }) => {
  const isOnNumber = target instanceof HTMLLIElement && offsetX < parseFloat(getComputedStyle(target).paddingLeft);
  if (isOnNumber) location.hash = target.id;
});

const entries = [...byId("outline").querySelectorAll("a")].map((link) => ({ link, line: Number(link.hash.slice(2)) }));

function followReader() {
  const { left, top } = byId("source").getBoundingClientRect();
  const line = document.elementFromPoint(left + 8, top + innerHeight * 0.25 + 8)?.closest("li")?.value ?? 0;
  const current = entries.filter((entry) => entry.line <= line).pop()?.link;
  byId("outline").querySelector(".current")?.classList.remove("current");
  current?.classList.add("current");
  current?.scrollIntoView({ block: "nearest" });
}

byId("source").addEventListener("scroll", () => {
  card.hidden = true;
  requestAnimationFrame(followReader);
});
byId("source").tabIndex = -1;
byId("source").focus({ preventScroll: true });
