// Under a reply: the memories that it used, and what was remembered, replaced or erased.
import { call } from "../lib/api.js";
import { count, day, dotted, shorten } from "../lib/format.js";
import { html, useState } from "../lib/preact.js";
import { href } from "../lib/router.js";
import { showMemory } from "../memory/detail.js";
import { Receipt } from "../memory/forget.js";
import { OUTCOMES, reasonOf } from "../memory/verdicts.js";
import { Button } from "../ui/controls.js";
import { Icon } from "../ui/icons.js";
import { toast } from "../ui/toasts.js";

const UNDOABLE = ["stored", "superseded", "historical"];

export function Used({ items }) {
  const [isOpen, setOpen] = useState(false);
  if (!items.length) return null;
  const memories = items.filter((item) => item.sort === "memory").length;
  const others = items.length - memories;
  const title = [memories && count(memories, "memory", "memories"), others && count(others, "passage")]
    .filter(Boolean)
    .join(" and ");
  return html`
    <${Button} kind="plain toggle" aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)}>Used ${title}<//>
    ${
      isOpen &&
      html`<ul class="used">
        ${items.map(
          (item) =>
            html`<li>
              ${item.sort === "memory" ? html`<${Button} kind="link" onClick=${() => showMemory(item.id)}>${item.text}<//>` : shorten(item.text, 240)}
              <small
                >${dotted(item.sort !== "memory" && `${item.sort}, ${item.source}`, day(item.at), item.in_doubt && "in doubt")}</small
              >
            </li>`,
        )}
      </ul>`
    }
  `;
}

function Saved({ saved, onChange }) {
  async function undo() {
    const { restored } = await call("undo_save", { id: saved.id });
    toast(["Taken back.", ...restored.map((memory) => `Current again: ${memory.text}`)].join(" "));
    await onChange();
  }
  return html`<li>
    <${Icon} name="memory" />
    <div class="grow">
      <b>${OUTCOMES[saved.outcome]}</b> <${Button} kind="link" onClick=${() => showMemory(saved.id)}>${saved.text}<//>
      ${saved.replaced?.map((text) => html`<div class="muted">Replaces <s>${text}</s></div>`)}
    </div>
    ${UNDOABLE.includes(saved.outcome) && html`<${Button} action=${undo}>Undo<//>`}
  </li>`;
}

function Unsaved({ verdict }) {
  return html`<li class="unsaved">
    <${Icon} name="info" />
    <div class="grow">
      <b>${OUTCOMES[verdict.outcome]}</b> ${verdict.text}
      <div class="muted">${reasonOf(verdict)}</div>
    </div>
    ${verdict.review && html`<a class="button" href=${href("memory", "review")}>Review</a>`}
  </li>`;
}

export function Written({ turn, onChange }) {
  // What is stored has the last word, since a save may have been undone or forgotten.
  const saved = (turn.written.length ? turn.written : turn.verdicts).filter((one) => one.id && one.text);
  const unsaved = turn.verdicts.filter((verdict) => !verdict.id);
  if (!saved.length && !unsaved.length && !turn.receipts.length) return null;
  return html`<ul class="written" aria-label="Changes to memory">
    ${saved.map((one) => html`<${Saved} saved=${one} onChange=${onChange} />`)}
    ${unsaved.map((verdict) => html`<${Unsaved} verdict=${verdict} />`)}
    ${turn.receipts.map((receipt) => html`<li class="unsaved"><${Icon} name="erase" /><${Receipt} receipt=${receipt} /></li>`)}
  </ul>`;
}
