// Making, listing and removing the links between memories.
import { call } from "../lib/api.js";
import { shorten } from "../lib/format.js";
import { useLoad, useSettled } from "../lib/load.js";
import { html, useState } from "../lib/preact.js";
import { Button, Field, Search } from "../ui/controls.js";
import { openForm } from "../ui/dialogs.js";
import { Badge } from "../ui/layout.js";

export const typeOf = (link) => link.type.replaceAll("_", " ");

async function candidates(memory, query) {
  if (query) return (await call("recall_memory", { query, all_domains: true, limit: 20 })).hits;
  return (await call("list_memories", { domain: memory.domain, limit: 50 })).memories;
}

function Target({ memory }) {
  const [typed, setTyped] = useState("");
  const query = useSettled(typed.trim());
  const found = useLoad(() => candidates(memory, query), [query]).data ?? [];
  const options = found.filter((one) => one.id !== memory.id).map((one) => [one.id, shorten(one.text, 80)]);
  return html`
    <${Search} label="Search for the other memory" value=${typed} onChange=${setTyped} />
    <${Field} label="Link to" name="target" required options=${options} />
  `;
}

export function addLink(memory) {
  const fields = html`
    <${Target} memory=${memory} />
    <${Field}
      label="Kind of link"
      name="type"
      placeholder="related_to"
      suggestions=${["related_to", "depends_on", "part_of"]}
    />
  `;
  return openForm("Link the memory", "Link", fields, (values) =>
    call("link_memories", { source: memory.id, ...values }),
  );
}

export function LinkList({ linked }) {
  const textOf = (id) => linked.memories.find((memory) => memory.id === id)?.text;
  return html`<ul class="list">
    ${linked.links.map(
      ({ source, target, type }) =>
        html`<li class="row">
          <span class="grow small">${textOf(source)} <${Badge}>${typeOf({ type })}<//> ${textOf(target)}</span>
          <${Button}
            kind="plain"
            icon="close"
            label="Remove the link"
            action=${() => call("unlink_memories", { source, target, type })}
          />
        </li>`,
    )}
  </ul>`;
}
