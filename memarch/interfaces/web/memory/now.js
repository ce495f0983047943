// What memarch believes now: by layer, or as the answer to a search.
import { callInDomain } from "../lib/api.js";
import { count, day, dotted } from "../lib/format.js";
import { useLoad, useSettled } from "../lib/load.js";
import { html, useState } from "../lib/preact.js";
import { Button, Field, Search } from "../ui/controls.js";
import { openForm } from "../ui/dialogs.js";
import { Badge, Empty, Loaded } from "../ui/layout.js";
import { showMemory } from "./detail.js";
import { LAYERS, SOURCES } from "./layers.js";
import { announce } from "./verdicts.js";

const PAGE = 25;
const KINDS = { episodic: "Episode", reflective: "Lesson" };

function add() {
  const fields = html`
    <${Field} label="One fact" name="text" rows="3" required placeholder="I prefer short answers" />
    <${Field} label="Layer" name="layer" options=${[["", "Let memarch decide"], ...Object.entries(LAYERS)]} />
  `;
  openForm("Add a memory", "Remember", fields, async (values) => announce(await callInDomain("save_memory", values)));
}

function MemoryList({ memories }) {
  return html`<ul class="list">
    ${memories.map(
      (one) =>
        html`<li key=${one.id}>
          <button class="row" onClick=${() => showMemory(one.id)}>
            <span class="grow">
              <span class="text">${one.text}</span>
              <small
                >${dotted(day(one.at), SOURCES[one.source], one.expires_at && `until ${day(one.expires_at)}`)}</small
              >
            </span>
            ${KINDS[one.kind] && html`<${Badge}>${KINDS[one.kind]}<//>`}
            ${one.sensitive && html`<${Badge}>Sensitive<//>`}
            ${one.in_doubt && html`<${Badge} tone="warning">In doubt<//>`}
          </button>
        </li>`,
    )}
  </ul>`;
}

function Layer({ layer, total }) {
  const [limit, setLimit] = useState(PAGE);
  return html`<section class="layer" aria-label=${LAYERS[layer]}>
    <h2><i class="dot ${layer}"></i>${LAYERS[layer]} <span class="muted">${total.toLocaleString()}</span></h2>
    <${Loaded} from=${useLoad(() => callInDomain("list_memories", { layer, limit }), [limit])}>
      ${({ memories, cursor }) => html`
        <${MemoryList} memories=${memories} />
        ${cursor && html`<${Button} kind="plain" onClick=${() => setLimit(Math.min(limit * 4, 10_000))}>Show more<//>`}
      `}
    <//>
  </section>`;
}

function Everything() {
  const layers = ({ counts, by_layer: totals }) => {
    if (!counts.memories)
      return html`<${Empty} icon="memory" title="Nothing is remembered yet"
        >Tell memarch about yourself in the chat, or add a memory here.<//
      >`;
    return html`
      ${Object.keys(LAYERS).map((layer) => totals[layer] && html`<${Layer} key=${layer} layer=${layer} total=${totals[layer]} />`)}
      <p class="muted small">
        ${dotted(count(counts.memories, "current memory", "current memories"), `${counts.history.toLocaleString()} replaced or expired`, count(counts.messages, "message"))}
      </p>
    `;
  };
  return html`<${Loaded} from=${useLoad(() => callInDomain("memory_stats"))}>${layers}<//>`;
}

function Found({ query }) {
  return html`<${Loaded} from=${useLoad(() => callInDomain("recall_memory", { query, limit: 30 }), [query])}>
    ${({ hits }) => (hits.length ? html`<${MemoryList} memories=${hits} />` : html`<${Empty} icon="search" title="Nothing bears on that">Search looks at meaning as well as words.<//>`)}
  <//>`;
}

export function Now() {
  const [typed, setTyped] = useState("");
  const query = useSettled(typed.trim());
  return html`
    <div class="line">
      <${Search} label="Search memory" value=${typed} onChange=${setTyped} />
      <${Button} kind="primary" icon="plus" onClick=${add}>Add<//>
    </div>
    ${query ? html`<${Found} query=${query} />` : html`<${Everything} />`}
  `;
}
