// The built-in guide, with the server's own list of slash commands.
import { get } from "../lib/api.js";
import { useLoad } from "../lib/load.js";
import { html } from "../lib/preact.js";
import { Facts, Loaded, Section } from "../ui/layout.js";
import { Markdown } from "../ui/markdown.js";

const load = () => Promise.all([fetch("/web/guide.md").then((response) => response.text()), get("commands")]);

export function Guide() {
  return html`<${Loaded} from=${useLoad(load, [], { live: false })}>
    ${([text, { commands }]) => html`
      <${Markdown} text=${text} breaks=${false} />
      <${Section} title="Slash commands" about="Type / in the chat.">
        <div class="card">
          <${Facts} of=${Object.fromEntries(commands.map((one) => [one.name, one.description]))} />
        </div>
      <//>
      <${Section} title="For programs">
        <p>
          All that this page does is open to your own programs. The
          <a href="/docs" target="_blank">API documentation</a> lists the routes.
        </p>
      <//>
    `}
  <//>`;
}
