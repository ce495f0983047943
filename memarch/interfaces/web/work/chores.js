// Chores, their parked approvals, and their runs.
import { call } from "../lib/api.js";
import { count, dotted, fromNow, moment } from "../lib/format.js";
import { useLoad } from "../lib/load.js";
import { html } from "../lib/preact.js";
import { Approval } from "../ui/approval.js";
import { Button } from "../ui/controls.js";
import { confirm } from "../ui/dialogs.js";
import { Badge, Empty, Loaded, Section } from "../ui/layout.js";
import { Markdown } from "../ui/markdown.js";
import { editChore } from "./chore-form.js";
import { every } from "./intervals.js";

const TONES = { done: "good", failed: "danger", running: "" };
const Status = ({ run }) => html`<${Badge} tone=${TONES[run.status] ?? "warning"}>${run.status}<//>`;

async function remove(name) {
  if (await confirm(`Remove ${name}?`, html`<p>Its runs and its standing answers go with it.</p>`, "Remove"))
    await call("remove_chore", { name });
}

function scheduleOf(chore) {
  if (chore.interval_seconds) return every(chore.interval_seconds);
  return chore.cron ? `Cron ${chore.cron}` : "Only when asked";
}

function Chore({ chore }) {
  const { name, enabled, last_run: last } = chore;
  const answer = (given) => call("answer_chore", { name, answer: given, approval_id: last.approval_id });
  return html`<section class="card stack" aria-label=${name}>
    <div>
      <h3>
        ${name} ${!enabled && html`<${Badge}>${chore.proposed ? "proposed by the model" : "paused"}<//>`}
        ${last && html`<${Status} run=${last} />`}
      </h3>
      ${chore.description !== name && html`<p>${chore.description}</p>`}
      <small
        >${dotted(scheduleOf(chore), chore.due_at && `next ${fromNow(chore.due_at)}`, chore.specialist, `up to ${count(chore.max_tokens, "token")}`, `in ${chore.domain}`)}</small
      >
    </div>
    ${last?.approval && html`<${Approval} key=${last.approval_id} approval=${last.approval} scope="for this chore" onAnswer=${answer} />`}
    <div class="actions">
      <${Button} kind="plain apart" icon="erase" label="Remove ${name}" action=${() => remove(name)} />
      <${Button} action=${() => call("update_chore", { name, enabled: !enabled })}>${enabled ? "Pause" : "Enable"}<//>
      <${Button} action=${() => editChore(chore)}>Edit<//>
      <${Button} disabled=${["running", "parked"].includes(last?.status)} action=${() => call("run_chore", { name })}
        >Run now<//
      >
    </div>
  </section>`;
}

function Runs() {
  const runs = useLoad(() => call("list_chore_runs")).data?.runs ?? [];
  if (!runs.length) return null;
  return html`<${Section} title="Runs">
    <ul class="list">
      ${runs.map(
        (run) =>
          html`<li key=${run.id}>
            <details class="run">
              <summary>
                <b>${run.chore}</b> <${Status} run=${run} />
                <small
                  >${dotted(moment(run.started_at), count(run.tokens, "token"), run.grade && `grade ${run.grade}`)}</small
                >
              </summary>
              <${Markdown} text=${run.result || "There is no result yet."} />
            </details>
          </li>`,
      )}
    </ul>
  <//>`;
}

export function Chores() {
  const none = html`<${Empty} icon="step" title="No chores"
    >Add one, or ask for it in the chat: “Every Monday, summarise my notes.”<//
  >`;
  return html`
    <${Section}
      title="Chores"
      about="Tasks that repeat. Each run calls a model."
      actions=${html`<${Button} kind="primary" icon="plus" action=${() => editChore()}>New chore<//>`}
    >
      <${Loaded} from=${useLoad(() => call("list_chores"))}>
        ${({ chores }) => (chores.length ? chores.map((chore) => html`<${Chore} key=${chore.name} chore=${chore} />`) : none)}
      <//>
    <//>
    <${Runs} />
  `;
}
