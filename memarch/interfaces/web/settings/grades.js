// The chart of each model's grades.
import { call } from "../lib/api.js";
import { count, dotted, percent } from "../lib/format.js";
import { useLoad } from "../lib/load.js";
import { html } from "../lib/preact.js";
import { Loaded, Section } from "../ui/layout.js";

const TONES = { A: "good", B: "good", C: "warning", D: "danger", F: "danger" };

function Chart({ model, grades }) {
  return html`<table class="chart">
    <caption>
      ${model}
    </caption>
    <tbody>
      ${grades.map(
        (one) =>
          html`<tr>
            <th scope="row">${dotted(one.type, one.language)}</th>
            <td>
              <div class="bar ${TONES[one.grade]}" role="img" aria-label=${percent(one.score)}>
                <i style=${{ width: percent(one.score) }}></i>
              </div>
            </td>
            <td><b>${one.grade}</b> <small>${count(one.jobs, "job")}</small></td>
          </tr>`,
      )}
    </tbody>
  </table>`;
}

export function Grades() {
  const show = ({ grades }) =>
    html`<div class="card stack">
      ${[...Map.groupBy(grades, (one) => one.model)].map(([model, own]) => html`<${Chart} model=${model} grades=${own} />`)}
      ${!grades.length && html`<p class="muted">Nothing has been graded yet.</p>`}
    </div>`;
  return html`<${Section} title="Grades" about="Only verified work is graded, and recent jobs count most.">
    <${Loaded} from=${useLoad(() => call("model_performance"))}>${show}<//>
  <//>`;
}
