// The gate's verdicts in the user's words.
import { toast } from "../ui/toasts.js";

export const OUTCOMES = {
  stored: "Remembered",
  superseded: "Updated",
  duplicate: "Already known",
  historical: "Kept as history",
  needs_confirmation: "Not sure",
  rejected: "Not kept",
};

/** Without the advice that is meant for an agent. */
export const reasonOf = (verdict) => verdict.reason.replace(/ Save it again with .*?(?:keep it|keep both)\./, "");

/** A refusal is thrown, so that a form stays open with what was typed. */
export function announce(verdict) {
  const label = OUTCOMES[verdict.outcome];
  if (verdict.outcome === "rejected") throw new Error(`${label}. ${reasonOf(verdict)}`);
  if (verdict.outcome === "stored") toast(`${label}.`);
  else toast(`${label}. ${reasonOf(verdict)}${verdict.review ? " It waits in Review." : ""}`);
}
