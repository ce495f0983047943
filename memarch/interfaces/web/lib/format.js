// Dates, numbers and lists as words.
const UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000 };
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

export const day = (at) => (at ? new Date(at).toLocaleDateString(undefined, { dateStyle: "medium" }) : "undated");
export const moment = (at) => new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function fromNow(at) {
  const span = new Date(at) - Date.now();
  if (!at || Math.abs(span) > 7 * UNITS.day) return day(at);
  const [unit, size] = Object.entries(UNITS).find(([, size]) => Math.abs(span) >= size) ?? [];
  if (!unit) return span > 5000 ? "in a moment" : "just now";
  return relative.format(Math.round(span / size), unit);
}

export const count = (n, one, many = `${one}s`) => `${n.toLocaleString()} ${n === 1 ? one : many}`;
export const bytes = (n) => (n >= 1e9 ? `${(n / 1e9).toFixed(1)} GB` : `${Math.ceil(n / 1e6)} MB`);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1).trimEnd()}…` : text);
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
export const words = (text) => (text ?? "").split(/[\s,]+/).filter(Boolean);
