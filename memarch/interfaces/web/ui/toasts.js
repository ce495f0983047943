// Short messages that go away by themselves. An error stays until it is dismissed or the user goes elsewhere.
import { html, useEffect, useRef } from "../lib/preact.js";
import { route } from "../lib/router.js";
import { store, useStore } from "../lib/store.js";
import { Icon } from "./icons.js";
import { Told } from "./told.js";

const SHOWN_MS = 6000;
const toasts = store([]);
const dismiss = (gone) => toasts.set(toasts.get().filter((one) => one !== gone));

route.subscribe(() => toasts.set(toasts.get().filter((one) => one.tone !== "danger")));

export function toast(text, tone = "") {
  const one = { text, tone };
  toasts.set([...toasts.get().filter((other) => other.text !== text), one].slice(-3));
  if (tone !== "danger") setTimeout(() => dismiss(one), SHOWN_MS);
}

export const complain = (error) => toast(error.message, "danger");
export const copy = (text) => navigator.clipboard.writeText(text).then(() => toast("Copied."), complain);

export function Toasts() {
  const shown = useStore(toasts);
  const element = useRef();
  useEffect(() => {
    // Opening it again puts it above any dialog.
    element.current.togglePopover(false);
    element.current.togglePopover(true);
  }, [shown]);
  return html`<div class="toasts" role="status" popover="manual" ref=${element}>
    ${shown.map(
      (one) =>
        html`<div class="toast ${one.tone}">
          <span><${Told} text=${one.text} /></span>
          <button class="plain" aria-label="Dismiss" onClick=${() => dismiss(one)}><${Icon} name="close" /></button>
        </div>`,
    )}
  </div>`;
}
