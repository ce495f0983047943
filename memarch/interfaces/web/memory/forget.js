// Forgetting: the preview, the question, and the receipt.
import { call } from "../lib/api.js";
import { count } from "../lib/format.js";
import { refresh } from "../lib/load.js";
import { html } from "../lib/preact.js";
import { store } from "../lib/store.js";
import { Button } from "../ui/controls.js";
import { confirm, openDialog } from "../ui/dialogs.js";

/** Tells the views that hold text of their own to drop it. */
export const erasures = store();

function counted(erased) {
  const singular = (place) => (place === "memories" ? "memory" : place.slice(0, -1));
  const parts = Object.entries(erased)
    .filter(([, n]) => n)
    .map(([place, n]) => count(n, singular(place), place));
  return new Intl.ListFormat("en").format(parts) || "nothing";
}

export function Receipt({ receipt }) {
  return html`<div class="receipt">
    <p><b>Erased</b> ${counted(receipt.erased)}.</p>
    ${receipt.remaining.map((place) => html`<p class="notice warning">Its words are still in ${place}.</p>`)}
    ${!receipt.remaining.length && html`<p class="muted">A scan of the home folder found nothing left.</p>`}
  </div>`;
}

export function showReceipt(receipt) {
  erasures.set();
  refresh();
  openDialog(
    "Forgotten",
    (close) =>
      html`<div class="stack">
        <${Receipt} receipt=${receipt} />
        <div class="actions"><${Button} kind="primary" onClick=${close}>Done<//></div>
      </div>`,
  );
}

/** Resolves to whether it was erased. `onAgreed` runs before the erasing does. */
export async function forget(operation, input, what, onAgreed) {
  const preview = await call(operation, { ...input, preview: true });
  const question = html`
    <p>This erases ${counted(preview.erased)} for good.</p>
    ${
      preview.memories.length > 0 &&
      html`<ul class="list">
        ${preview.memories.map((memory) => html`<li class="row">${memory.text}</li>`)}
      </ul>`
    }
  `;
  if (!(await confirm(`Forget ${what}?`, question, "Forget for good"))) return false;
  onAgreed?.();
  showReceipt(await call(operation, input));
  return true;
}
