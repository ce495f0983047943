// The server's messages put commands and names in backticks.
import { html } from "../lib/preact.js";

export const Told = ({ text }) =>
  text.split(/`([^`\n]+)`/).map((part, n) => (n % 2 ? html`<code>${part}</code>` : part));

export const Notice = ({ tone = "danger", text }) =>
  html`<p class="notice ${tone}" role="alert"><${Told} text=${text} /></p>`;
