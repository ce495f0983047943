// The providers and their keys.
import { call } from "../lib/api.js";
import { count } from "../lib/format.js";
import { useLoad } from "../lib/load.js";
import { html } from "../lib/preact.js";
import { Button, Field } from "../ui/controls.js";
import { confirm, openForm } from "../ui/dialogs.js";
import { Badge, Loaded, Row, Section } from "../ui/layout.js";
import { toast } from "../ui/toasts.js";

function setKey({ name, title }) {
  const field = html`<${Field} label="API key" name="api_key" type="password" required />`;
  openForm(`Key for ${title}`, "Save", field, (values) => call("set_api_key", { provider: name, ...values }));
}

async function removeKey({ name, title }) {
  const warning = html`<p>Its models stop working until you enter another.</p>`;
  if (await confirm(`Remove the key for ${title}?`, warning, "Remove"))
    await call("set_api_key", { provider: name, api_key: "" });
}

async function test({ name, title }) {
  const { models } = await call("list_offered_models", { provider: name });
  toast(`${title} answers, and lists ${count(models.length, "model")}.`);
}

function Provider({ provider }) {
  const { title, key, needs_key: needsKey, is_stored: isStored } = provider;
  return html`<${Row}
    title=${html`${title} ${key && html`<${Badge} tone="good">${key}${!isStored && ", from the environment"}<//>`}`}
    about=${provider.base_url}
    actions=${html`
      ${(key || !needsKey) && html`<${Button} action=${() => test(provider)}>Test<//>`}
      ${needsKey && html`<${Button} onClick=${() => setKey(provider)}>${key ? "Change key" : "Add key"}<//>`}
      ${isStored && html`<${Button} kind="plain" icon="erase" label="Remove the key for ${title}" action=${() => removeKey(provider)} />`}
    `}
  />`;
}

export function Providers() {
  return html`<${Section}
    title="Providers and keys"
    about="A key is stored encrypted, and is sent only to its own provider."
  >
    <${Loaded} from=${useLoad(() => call("list_providers"))}>
      ${({ providers }) =>
        html`<ul class="list">
          ${providers.map((one) => html`<${Provider} key=${one.name} provider=${one} />`)}
        </ul>`}
    <//>
  <//>`;
}
