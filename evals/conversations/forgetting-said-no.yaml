about: The model misreads "forget it" and the user refuses the erasure, so the fact stays.
source: model-written
steps:
- at: 2026-06-08 18:00
  thread: gym
  user: I go bouldering on Thursdays. Any way to stop my fingertips shredding?
  reply: File the calluses flat, and stop before the skin turns shiny.
  expect:
    verdicts: [{outcome: stored, text: bouldering}]
- at: 2026-06-11 17:00
  user: was going to ask about shoes but forget it, running late
  reply:
  - calls: [{tool: forget_memory, input: {id: '<memory: bouldering>'}, refused: true}]
  - All right, I've left everything as it was.
  expect: {prompt_has: The user did not allow it}
- at: 2026-06-23 12:00
  thread: diary
  user: Which evening do I go bouldering?
  reply: Thursday.
  expect: {recalls: bouldering on Thursdays}
