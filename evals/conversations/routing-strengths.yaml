about: A model that is known to be weak at Rust is passed over for Rust only, unless the user picks it.
source: model-written
models:
- {name: small, tier: local, weaknesses: rust}
- {name: coder, tier: standard, cost: 1, strengths: [code, rust]}
steps:
- at: 2026-07-01 20:00
  thread: borrow
  user: why does rust say value moved here when I pass my String to a function
  reply: Passing it by value gives it away. Take a &str instead.
  expect: {model: coder}
- at: 2026-07-02 20:00
  thread: snake
  user: how do I reverse a list in python
  reply: items[::-1] for a copy, or items.reverse() in place.
  expect: {model: small}
- at: 2026-07-04 11:00
  thread: on-the-train
  model: small
  user: what's the rust syntax for a match guard
  reply: Some(n) if n > 0 => ...
  expect: {model: small}
