// Projects, and the log of work.
import { callInDomain } from "../lib/api.js";
import { day, fromNow } from "../lib/format.js";
import { useLoad } from "../lib/load.js";
import { html } from "../lib/preact.js";
import { Button, Field, Form } from "../ui/controls.js";
import { openDialog, openForm } from "../ui/dialogs.js";
import { Badge, Empty, Facts, Loaded, Row, Section } from "../ui/layout.js";

function start() {
  const fields = html`<${Field} label="Name" name="name" required /><${Field} label="Goal" name="goal" rows="3" />`;
  openForm("New project", "Start", fields, (values) => callInDomain("open_project", values));
}

function Status({ name }) {
  const lines = (texts) => texts.length > 0 && texts.map((text) => html`<div>${text}</div>`);
  return html`<${Loaded} from=${useLoad(() => callInDomain("project_status", { name }), [name])}>
    ${({ goal, decisions, files, work }) =>
      html`<${Facts}
        of=${{ Goal: goal || "None is set.", Decisions: lines(decisions), Files: files.join(", "), "Last work": work.at(-1)?.text }}
      />`}
  <//>`;
}

function Open({ name }) {
  return html`<div class="card stack">
    <div class="line spread">
      <h3>${name} <${Badge} tone="good">open<//></h3>
      <${Button} action=${() => callInDomain("close_project")}>Close<//>
    </div>
    <${Status} name=${name} />
    <${Form} kind="line" submit="Note it" resets action=${(values) => callInDomain("note_decision", values)}>
      <${Field} label="A decision" name="text" required />
    <//>
  </div>`;
}

function Closed({ project: { name, opened_at } }) {
  const actions = html`
    <${Button} onClick=${() => openDialog(name, () => html`<${Status} name=${name} />`)}>Details<//>
    <${Button} action=${() => callInDomain("open_project", { name })}>Reopen<//>
  `;
  return html`<${Row} title=${name} about="Last opened ${day(opened_at)}" actions=${actions} />`;
}

function Worklog() {
  const entries = useLoad(() => callInDomain("list_worklog")).data?.entries ?? [];
  if (!entries.length) return null;
  return html`<${Section} title="Recent work">
    <ul class="list">
      ${entries.toReversed().map((one) => html`<li class="row"><span class="grow">${one.text}</span><small>${fromNow(one.at)}</small></li>`)}
    </ul>
  <//>`;
}

export function Projects() {
  const show = ({ projects }) => html`
    ${projects.filter((one) => one.is_open).map((one) => html`<${Open} key=${one.name} name=${one.name} />`)}
    <ul class="list">
      ${projects.filter((one) => !one.is_open).map((one) => html`<${Closed} key=${one.name} project=${one} />`)}
    </ul>
    ${!projects.length && html`<${Empty} icon="work" title="No projects">Start one to keep a goal, its decisions and its files together.<//>`}
  `;
  return html`
    <${Section}
      title="Projects"
      about="Every turn is given the open project's goal and decisions."
      actions=${html`<${Button} kind="primary" icon="plus" onClick=${start}>New project<//>`}
    >
      <${Loaded} from=${useLoad(() => callInDomain("list_projects"))}>${show}<//>
    <//>
    <${Worklog} />
  `;
}
