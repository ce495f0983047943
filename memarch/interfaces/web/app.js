// The entry point: the sign-in screen until there is a token, and then the app.
import { token } from "./lib/api.js";
import { html, render } from "./lib/preact.js";
import { useStore } from "./lib/store.js";
import { Shell } from "./shell/shell.js";
import { SignIn, signInFromLink } from "./shell/sign-in.js";
import { applyTheme } from "./shell/theme.js";

function App() {
  const given = useStore(token);
  return given ? html`<${Shell} key=${given} />` : html`<${SignIn} />`;
}

applyTheme();
addEventListener("hashchange", signInFromLink);
await signInFromLink();
render(html`<${App} />`, document.getElementById("app"));
