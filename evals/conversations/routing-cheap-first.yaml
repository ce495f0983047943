about: Small talk stays on the local model, a hard design question goes to the premium one, and small talk comes back.
source: model-written
models:
- {name: big, tier: premium, cost: 15}
- {name: small, tier: local}
steps:
- at: 2026-03-02 08:00
  thread: coffee
  user: what's a flat white, exactly
  reply: A double espresso with a thin layer of steamed milk.
  expect: {model: small}
- at: 2026-03-03 14:00
  thread: design
  user: >-
    We need to redesign the whole billing service as a distributed system. Go through the trade-offs in depth,
    including how to migrate without downtime.
  reply: Start by separating the ledger from invoicing, write to both systems for a while, and compare them nightly.
  expect: {model: big}
- at: 2026-03-04 08:00
  thread: coffee
  user: and a cortado?
  reply: Espresso with about the same amount of warm milk.
  expect: {model: small}
