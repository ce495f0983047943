// The turns of each open thread. They live outside the view, so a reply goes on while the user looks elsewhere.
import { call, domain, post, stream } from "../lib/api.js";
import { lastEvent } from "../lib/events.js";
import { refresh } from "../lib/load.js";
import { store } from "../lib/store.js";
import { erasures } from "../memory/forget.js";
import { complain } from "../ui/toasts.js";

const PAGE = 20;
const REDRAW_MS = 30;
// A browser keeps six connections to a server, and stopping or approving needs a free one.
const MAX_RUNNING = 4;
const DROPPED = "The connection to memarch was lost. Your message is saved in this thread.";

const conversations = new Map();
const keyOf = (thread) => JSON.stringify([domain.get(), thread]);

export const newThreadName = () => `chat-${crypto.randomUUID().slice(0, 8)}`;

export function conversationOf(thread) {
  const key = keyOf(thread);
  if (!conversations.has(key)) conversations.set(key, new Conversation(domain.get(), thread));
  return conversations.get(key);
}

erasures.subscribe(() => conversations.forEach((one) => one.sync({ erased: true }).catch(complain)));

// Another client may write to a thread that is on show here.
lastEvent.subscribe(({ reply }) => {
  const open = reply && conversations.get(keyOf(reply.thread));
  if (open && !open.turns.some((turn) => turn.id === reply.turn)) open.load().catch(complain);
});

const running = () => [...conversations.values()].flatMap((one) => one.turns.filter((turn) => turn.isRunning)).length;

// Leaving the page would stop the reply.
addEventListener("beforeunload", (event) => {
  if (running()) event.preventDefault();
});

const newTurn = (fields) => ({
  key: crypto.randomUUID(),
  parts: [],
  used: [],
  written: [],
  verdicts: [],
  receipts: [],
  files: [],
  ...fields,
});

class Conversation {
  turns = [];
  hasMore = false;
  isLoaded = false;
  draft = store({ text: "", files: [] });
  preference = store({ model: null, temperature: null });
  changes = store();
  #limit = PAGE;
  #timer = null;

  constructor(domain, thread) {
    this.where = { domain, thread };
  }

  get isRunning() {
    return this.turns.some((turn) => turn.isRunning);
  }

  /** Show the thread as it is stored. */
  async load({ earlier = false } = {}) {
    this.#limit += earlier ? PAGE : 0;
    const before = this.turns;
    if (this.isRunning) return;
    const { turns, more } = await this.#stored();
    const loaded = turns.map(({ events, ...rest }) => newTurn({ ...rest, key: rest.id, parts: events }));
    // An error is not stored, and the user may have been elsewhere when it came.
    if (loaded.length && loaded.at(-1).message === before.at(-1)?.message) loaded.at(-1).error = before.at(-1).error;
    if (this.turns === before) this.turns = loaded;
    Object.assign(this, { hasMore: more, isLoaded: true });
    this.#redraw();
  }

  /** Bring the turns on show up to date, and keep what only this page has, such as the reasoning. */
  async sync({ erased = false } = {}) {
    const { turns } = await this.#stored();
    const stays = (turn) => turn.isRunning || turns.some(({ id }) => id === turn.id) || turn.isReceipt;
    if (erased) this.turns = this.turns.filter(stays);
    for (const { id, message, used, written, events } of turns) {
      const turn = this.turns.find((one) => one.id === id);
      if (turn) Object.assign(turn, { message, used, written }, erased && { parts: events, verdicts: [] });
    }
    this.#redraw();
  }

  /** Rejects only if the server did not take the message. */
  async send(message, { files = [], task } = {}) {
    const turn = this.#add({ message, files: files.map((file) => file.name) });
    const body = { ...this.where, ...this.preference.get(), message, attachments: files, task, stream: true };
    const events = await stream("chat", body).catch((error) => this.#withdraw(turn, error));
    try {
      for await (const event of events) this.#take(turn, event);
    } catch {
      // It is told below, as is a stream that ends too soon.
    }
    Object.assign(turn, { isRunning: false, asked: null, error: turn.error ?? (turn.id ? null : DROPPED) });
    this.#redraw();
    if (turn.receipts.length) erasures.set();
    else if (turn.id) await this.sync().catch(complain);
  }

  /** Resolves to the thread and domain that the command leaves the user in. */
  async command(command, answer) {
    const turn = this.#add({ message: command, isCommand: true });
    const result = await post("slash", { ...this.where, command, answer }).catch((error) =>
      this.#withdraw(turn, error),
    );
    Object.assign(turn, { isRunning: false, output: result.output });
    if (result.question) this.turns = this.turns.filter((one) => one !== turn);
    // The one command that asks first is /forget, and its words would repeat what was erased.
    if (answer) {
      Object.assign(turn, { message: "/forget", isReceipt: true });
      erasures.set();
    } else this.sync().catch(complain);
    refresh();
    return result;
  }

  async answer(turn, answer) {
    const { id } = turn.asked;
    await post("chat/answer", { id, answer });
    if (turn.asked?.id === id) turn.asked = null;
    this.#redraw();
  }

  stop() {
    return post("chat/stop", { thread: this.where.thread });
  }

  #stored() {
    return call("list_turns", { ...this.where, limit: Math.min(1000, Math.max(this.#limit, this.turns.length)) });
  }

  #add(fields) {
    if (running() >= MAX_RUNNING) throw new Error(`${MAX_RUNNING} replies are on their way. Wait for one, or stop it.`);
    const turn = newTurn({ ...fields, isRunning: true });
    this.turns = [...this.turns, turn];
    this.changes.set();
    return turn;
  }

  #withdraw(turn, error) {
    this.turns = this.turns.filter((one) => one !== turn);
    this.#redraw();
    throw error;
  }

  #take(turn, event) {
    const last = turn.parts.at(-1);
    turn.asked = event.type === "approval" ? event : null;
    if (["token", "reasoning"].includes(event.type) && last?.type === event.type) last.text += event.text;
    else if (event.type === "failover" && last?.type === "token") turn.parts.splice(-1, 1, event);
    else if (event.type === "verdict") turn.verdicts.push(event.verdict);
    else if (event.type === "receipt") turn.receipts.push(event.receipt);
    else if (event.type === "error") turn.error = event.error;
    else if (event.type === "reply") this.#end(turn, event.reply);
    else if (event.type !== "approval") turn.parts.push(event);
    this.#redraw();
  }

  #end(turn, { turn: id, model, usage, stopped, task }) {
    Object.assign(turn, { id, model, usage, stopped, task });
  }

  #redraw() {
    this.#timer ??= setTimeout(() => {
      this.#timer = null;
      this.changes.set();
    }, REDRAW_MS);
  }
}
