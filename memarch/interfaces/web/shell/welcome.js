// The first run: choosing a model, or going on without one.
import { call } from "../lib/api.js";
import { useLoad } from "../lib/load.js";
import { html } from "../lib/preact.js";
import { kept, useStore } from "../lib/store.js";
import { ConnectModel } from "../settings/connect.js";
import { Button } from "../ui/controls.js";

export const wasSeen = kept("welcomed", false);

async function hasNoChoice() {
  const [{ models }, { settings }] = await Promise.all([call("list_models"), call("get_config")]);
  return !models.length && !settings.model;
}

/** Undefined until it is known. */
export function useFirstRun() {
  const seen = useStore(wasSeen);
  const { data, error } = useLoad(async () => !seen && hasNoChoice(), [], { live: false });
  return seen || error ? false : data;
}

export function Welcome() {
  return html`<main class="splash">
    <div class="stack narrow">
      <img src="/web/icon.svg" alt="" width="48" height="48" />
      <h1>Welcome to memarch</h1>
      <p class="muted">
        It keeps one memory of you on this machine, and keeps it true as your life changes. Choose the model that it
        talks with.
      </p>
      <div class="card"><${ConnectModel} submit="Start chatting" onDone=${() => wasSeen.set(true)} /></div>
      <p class="muted small">
        <${Button} kind="link" onClick=${() => wasSeen.set(true)}>Go on without a model<//>. It then remembers and looks
        things up, and your words stay on this machine.
      </p>
    </div>
  </main>`;
}
