// The only place where text becomes markup. HTML in the text is shown as text, and an image as a link to it.
import { html, useLayoutEffect, useRef } from "../lib/preact.js";
import DOMPurify from "../vendor/dompurify/purify.es.js";
import hljs from "../vendor/highlight/highlight.min.js";
import { Marked } from "../vendor/marked/marked.esm.js";
import { copy } from "./toasts.js";

const ALLOWED = {
  ALLOWED_TAGS:
    "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre span strong table tbody td th thead tr ul".split(" "),
  ALLOWED_ATTR: ["align", "class", "href", "start"],
  ADD_URI_SAFE_ATTR: ["align", "start"],
  ALLOWED_URI_REGEXP: /^(?:https?:|mailto:)/i,
  ALLOW_ARIA_ATTR: false,
  ALLOW_DATA_ATTR: false,
  RETURN_DOM_FRAGMENT: true,
};

const escaped = (text) => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

const marked = new Marked({
  // With no tokens for HTML, a tag is ordinary text, such as the <T> of List<T>.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    image: ({ href, text }) => `<a href="${escaped(href)}">Image: ${escaped(text || href)}</a>`,
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
    code({ text, lang }) {
      const language = lang?.split(/\s/)[0];
      const code = hljs.getLanguage(language) ? hljs.highlight(text, { language }).value : escaped(text);
      return `<pre><code>${code}</code></pre>`;
    },
  },
});

function rendered(text, breaks) {
  const fragment = DOMPurify.sanitize(marked.parse(text, { breaks }), ALLOWED);
  for (const link of fragment.querySelectorAll("a[href]")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
  }
  for (const block of fragment.querySelectorAll("pre")) {
    const code = block.textContent;
    block.firstChild.tabIndex = 0; // So that it can be scrolled by keyboard.
    const button = document.createElement("button");
    block.append(Object.assign(button, { textContent: "Copy", className: "copy", onclick: () => copy(code) }));
  }
  return fragment;
}

export function Markdown({ text, breaks = true }) {
  const element = useRef();
  useLayoutEffect(() => element.current.replaceChildren(rendered(text, breaks)), [text]);
  return html`<div class="prose" ref=${element}></div>`;
}
