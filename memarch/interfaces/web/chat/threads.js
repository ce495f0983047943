// The list of threads, and the search through their messages.
import { callInDomain } from "../lib/api.js";
import { fromNow, shorten } from "../lib/format.js";
import { useLoad, useSettled } from "../lib/load.js";
import { html, useEffect, useRef, useState } from "../lib/preact.js";
import { go, href } from "../lib/router.js";
import { DomainPicker } from "../shell/domains.js";
import { Button, Search } from "../ui/controls.js";
import { Loaded } from "../ui/layout.js";
import { newThreadName } from "./conversation.js";

const PAGE = 50;

async function find(query, limit) {
  if (!query) {
    const { threads } = await callInDomain("list_threads", { limit });
    return threads.map((one) => ({ name: one.name, text: one.opening, at: one.last_at }));
  }
  const { hits } = await callInDomain("search_transcripts", { query, limit: 30 });
  const best = hits.filter((hit, n) => hits.findIndex((other) => other.thread === hit.thread) === n);
  return best.map((hit) => ({ name: hit.thread, text: hit.text, at: hit.at }));
}

export function Threads({ current, isOpen, setOpen }) {
  const [typed, setTyped] = useState("");
  const [limit, setLimit] = useState(PAGE);
  const panel = useRef();
  const query = useSettled(typed.trim());
  function onKey(event) {
    if (event.key === "Escape") setOpen(false);
    if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    setOpen(true);
    requestAnimationFrame(() => panel.current.querySelector("input").focus());
  }
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  function begin() {
    setOpen(false);
    go("chat", newThreadName());
  }
  const list = (threads) => html`
    ${threads.map(
      (one) =>
        html`<a
          key=${one.name}
          href=${href("chat", one.name)}
          aria-current=${one.name === current ? "page" : undefined}
          onClick=${() => setOpen(false)}
        >
          <span>${shorten(one.text, 140) || one.name}</span><small>${fromNow(one.at)}</small>
        </a>`,
    )}
    ${!threads.length && html`<p class="muted small">${query ? "No message matches." : "Your threads will be listed here."}</p>`}
    ${threads.length === limit && limit < 1000 && html`<${Button} kind="plain" onClick=${() => setLimit(limit + PAGE)}>Show more<//>`}
  `;
  return html`<aside class="threads ${isOpen ? "open" : ""}" ref=${panel}>
    <div class="line">
      <${Button} kind="grow" icon="plus" onClick=${begin}>New thread<//>
      <${Button} kind="plain on-phone" icon="close" label="Close the threads" onClick=${() => setOpen(false)} />
    </div>
    <${Search} label="Search threads" value=${typed} onChange=${setTyped} />
    <nav aria-label="Threads"><${Loaded} from=${useLoad(() => find(query, limit), [query, limit])}>${list}<//></nav>
    <${DomainPicker} onPicked=${begin} />
  </aside>`;
}
