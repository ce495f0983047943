// Line icons on a grid of 24.
import { html } from "../lib/preact.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  chat: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-7l-5 4v-4a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z",
  memory: "M12 3l9 5-9 5-9-5zM3 12l9 5 9-5M3 16l9 5 9-5",
  work: "M5 7h14a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V9a2 2 0 0 1 2-2zM9 7V4h6v3M3 13h18",
  settings: `M4 7h9m4 0h3M4 17h3m4 0h9${ring(15, 7, 2)}${ring(9, 17, 2)}`,
  guide: "M12 6c-2-2-6-2-9-1v13c3-1 7-1 9 1 2-2 6-2 9-1V5c-3-1-7-1-9 1zv13",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 13l4 4L19 7",
  send: "M12 19V5M6 11l6-6 6 6",
  stop: "M7 7h10v10H7z",
  attach: "M16 7v9a4 4 0 0 1-8 0V6a2.5 2.5 0 0 1 5 0v10a1 1 0 0 1-2 0V8",
  voice: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v3",
  search: `${ring(11, 11, 6)}M16 16l4 4`,
  threads: "M4 6h16M4 12h16M4 18h10",
  tool: "M5 7l5 5-5 5M13 17h6",
  step: `${ring(12, 12, 8)}M12 8v4l3 2`,
  info: `${ring(12, 12, 9)}M12 11v5M12 8h.01`,
  warning: "M12 4l9 16H3zM12 10v4M12 17h.01",
  erase: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  link: `${ring(6, 17, 2.5)}${ring(18, 7, 2.5)}M8 15.4l8-6.8`,
};

export function Icon({ name }) {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
}
