// Choosing the domain that the page works in.
import { call, domain } from "../lib/api.js";
import { useLoad } from "../lib/load.js";
import { html } from "../lib/preact.js";
import { useStore } from "../lib/store.js";
import { Field, Options } from "../ui/controls.js";
import { openForm } from "../ui/dialogs.js";

export function useDomains() {
  const known = useLoad(() => call("list_domains")).data?.domains ?? [];
  return [...new Set([...known.map((one) => one.name), useStore(domain)])];
}

function create() {
  const fields = html`<${Field}
    label="Name"
    name="name"
    required
    hint="A domain is a separate memory with its own threads, such as work."
  />`;
  return openForm("New domain", "Create", fields, async (values) =>
    call("create_domain", values).then(() => values.name),
  );
}

export function DomainPicker({ onPicked }) {
  async function onChange({ target }) {
    const picked = target.value;
    target.value = domain.get();
    const name = picked || (await create());
    if (!name) return;
    domain.set(name);
    onPicked?.();
  }
  return html`<label class="domain">
    Domain
    <select value=${useStore(domain)} onChange=${onChange}>
      <${Options} options=${[...useDomains(), ["", "New domain…"]]} />
    </select>
  </label>`;
}
