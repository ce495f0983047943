// Having Ollama download a model. It is outside any view, since it goes on while the user looks elsewhere.
import { call } from "../lib/api.js";
import { lastEvent } from "../lib/events.js";
import { html } from "../lib/preact.js";
import { store, useStore } from "../lib/store.js";
import { toast } from "../ui/toasts.js";

const progress = store(null);

export async function pull({ model }) {
  progress.set({ text: `Asking for ${model}` });
  const unsubscribe = lastEvent.subscribe((event) => event.type === "progress" && !event.thread && progress.set(event));
  try {
    await call("ollama_pull", { model });
    toast(`${model} is ready.`);
  } finally {
    unsubscribe();
    progress.set(null);
  }
}

export function Download() {
  const step = useStore(progress);
  return (
    step && html`<label class="field muted small">${step.text}<progress value=${step.done ?? 0}></progress></label>`
  );
}
