// Dictation, where the browser has it.
import { html, useEffect, useState } from "../lib/preact.js";
import { kept } from "../lib/store.js";
import { Button } from "../ui/controls.js";
import { confirm } from "../ui/dialogs.js";
import { toast } from "../ui/toasts.js";

const Recognition = window.SpeechRecognition ?? window.webkitSpeechRecognition;
const isAgreed = kept("dictation", false);

async function mayListen() {
  const warning = html`<p>
    Your browser turns speech into text, and may send the audio to its maker to do so. memarch gets only the text.
  </p>`;
  if (!isAgreed.get()) isAgreed.set(Boolean(await confirm("Use dictation?", warning, "Use dictation", "primary")));
  return isAgreed.get();
}

export function VoiceButton({ onHeard }) {
  const [listening, setListening] = useState(null);
  useEffect(() => () => listening?.abort(), [listening]);
  async function start() {
    if (!(await mayListen())) return;
    const recognition = Object.assign(new Recognition(), {
      lang: navigator.language,
      continuous: true,
      onresult: (event) => onHeard(event.results[event.resultIndex][0].transcript.trim()),
      onerror: (event) =>
        event.error === "aborted" || toast(`The browser could not take dictation: ${event.error}.`, "danger"),
      onend: () => setListening(null),
    });
    recognition.start();
    setListening(recognition);
  }
  return (
    Recognition &&
    html`<${Button}
      kind="plain"
      icon="voice"
      label="Dictate"
      aria-pressed=${Boolean(listening)}
      onClick=${() => (listening ? listening.stop() : start())}
    />`
  );
}
