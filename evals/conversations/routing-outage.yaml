about: When the local model is down the next one answers, the fact is still kept, and the next day all is as before.
source: model-written
models:
- {name: laptop, tier: local}
- {name: hosted, tier: standard, cost: 2}
steps:
- at: 2026-06-15 09:00
  thread: monday
  down: laptop
  user: I'm learning Portuguese. How do I say good morning?
  reply: Bom dia.
  expect:
    model: hosted
    verdicts: [{outcome: stored, text: Portuguese}]
- at: 2026-06-15 21:00
  down: [laptop, hosted]
  user: My tutor is called Inês. How do I thank her politely?
  expect:
    verdicts: [{outcome: stored, text: Inês}]
- at: 2026-06-16 09:00
  thread: tuesday
  user: Which language am I learning, and who's my tutor?
  reply: Portuguese, with Inês.
  expect: {model: laptop, recalls: [Portuguese, Inês]}
