// The links between memories, drawn.
import { call, domain } from "../lib/api.js";
import { useLoad } from "../lib/load.js";
import { html, useMemo } from "../lib/preact.js";
import { Empty, Loaded, Section } from "../ui/layout.js";
import { showMemory } from "./detail.js";
import { LAYERS } from "./layers.js";
import { LinkList, typeOf } from "./linking.js";
import { place } from "./placing.js";

const MAX_DRAWN = 120;
// In pixels: a link's length across and down, and half a node's size with its margin.
const STEP = { x: 260, y: 130 };
const HALF = { x: 84, y: 32 };

/** The links that touch this domain. */
async function load() {
  const { memories, links } = await call("traverse_links");
  const here = new Set(memories.filter((memory) => memory.domain === domain.get()).map((memory) => memory.id));
  return { memories, links: links.filter((link) => here.has(link.source) || here.has(link.target)) };
}

function Edge({ link, from, to }) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const inside = Math.min(HALF.x / Math.abs(dx), HALF.y / Math.abs(dy), 0.45);
  return html`
    <line x1=${from.x} y1=${from.y} x2=${to.x - dx * inside} y2=${to.y - dy * inside} marker-end="url(#arrow)" />
    <text x=${from.x + dx / 2} y=${from.y + dy / 2}>${typeOf(link)}</text>
  `;
}

function Graph({ memories, links }) {
  const ids = [...new Set(links.flatMap((link) => [link.source, link.target]))];
  const points = useMemo(() => place(ids, links), [JSON.stringify(links)]);
  const at = (id) => ({ x: HALF.x + points.get(id).x * STEP.x, y: HALF.y + points.get(id).y * STEP.y });
  const [width, height] = ["x", "y"].map((axis) => Math.max(...ids.map((id) => at(id)[axis])) + HALF[axis]);
  const drawn = memories.filter((memory) => points.has(memory.id));
  return html`
    <div class="card graph" role="group" aria-label="Graph of links">
      <div style=${{ width: `${width}px`, height: `${height}px` }}>
        <svg width=${width} height=${height} aria-hidden="true">
          <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0l8 4-8 4z" /></marker>
          ${links.map((link) => html`<${Edge} link=${link} from=${at(link.source)} to=${at(link.target)} />`)}
        </svg>
        ${drawn.map(
          ({ id, text, layer }) => html`<button class="node ${layer}" title=${text} style=${{ left: `${at(id).x}px`, top: `${at(id).y}px` }} onClick=${() => showMemory(id)}>
            <span>${text}</span>
          </button>`,
        )}
      </div>
    </div>
    <div class="chips muted small">${[...new Set(drawn.map((memory) => memory.layer))].map((layer) => html`<span><i class="dot ${layer}"></i>${LAYERS[layer]}</span>`)}</div>
  `;
}

export function Links() {
  const show = (linked) => {
    if (!linked.links.length) return html`<${Empty} icon="link" title="No links yet">Open a memory and choose Link, to tie it to another.<//>`;
    return html`
      <${Graph} memories=${linked.memories} links=${linked.links.slice(0, MAX_DRAWN)} />
      <${Section} title="All links" about=${linked.links.length > MAX_DRAWN && `The first ${MAX_DRAWN} are drawn.`}><${LinkList} linked=${linked} /><//>
    `;
  };
  return html`<${Loaded} from=${useLoad(load)}>${show}<//>`;
}
