// Where the user is, as the parts of the address after #/.
import { store } from "./store.js";

function read() {
  try {
    return location.hash.startsWith("#/") ? location.hash.slice(2).split("/").map(decodeURIComponent) : [];
  } catch {
    return [];
  }
}

export const route = store(read());
export const href = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;

export function go(...parts) {
  history.pushState(null, "", href(...parts));
  route.set(parts);
}

export function redirect(...parts) {
  history.replaceState(null, "", href(...parts));
  route.set(parts);
}

addEventListener("hashchange", () => route.set(read()));
