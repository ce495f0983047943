// Getting the token, from the printed link or by hand.
import { DEFAULT_DOMAIN, domain, token } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { redirect } from "../lib/router.js";
import { Field, Form } from "../ui/controls.js";
import { wasSeen } from "./welcome.js";

async function signIn(given) {
  const response = await fetch("/api/entity", { headers: { Authorization: `Bearer ${given}` } }).catch(() => null);
  if (!response?.ok) throw new Error("The server did not accept that token.");
  if (given === token.get()) return;
  // Another token may be another home.
  domain.set(DEFAULT_DOMAIN);
  wasSeen.set(false);
  token.set(given);
}

export async function signInFromLink() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given) return;
  redirect();
  // A wrong one changes nothing: the browser stays signed in, or is asked for the token.
  await signIn(given).catch(() => {});
}

export function SignIn() {
  return html`<main class="splash">
    <div class="stack narrow">
      <img src="/web/icon.svg" alt="" width="48" height="48" />
      <h1>Sign in to memarch</h1>
      <p class="muted">
        Open the link that <code>memarch serve</code> printed. Running that command again prints it again.
      </p>
      <${Form} submit="Sign in" action=${(values) => signIn(values.token)}>
        <${Field} label="Or paste the token" name="token" type="password" required />
      <//>
    </div>
  </main>`;
}
