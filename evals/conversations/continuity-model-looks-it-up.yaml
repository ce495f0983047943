about: A fact from another agent and one that the model saved itself are found when the model searches for them.
source: model-written
steps:
- at: 2026-06-01 14:00
  thread: trip
  given:
    memories:
    - {text: The user's passport expires in March 2027, at: 2026-04-20 10:00, source: agent-inferred}
  user: ok so window. always window. aisle people baffle me
  reply:
  - calls: [{tool: save_memory, input: {text: The user prefers a window seat on flights}}]
  - Window it is.
  expect:
    verdicts: [{outcome: stored, text: window seat}]
- at: 2026-06-19 20:30
  thread: japan
  user: Thinking about Japan next February. Anything I should sort out first?
  reply:
  - calls:
    - {tool: recall_memory, input: {query: passport expiry}}
    - {tool: recall_memory, input: {query: seat preference on flights}}
  - Your passport runs out in March 2027, so renew it before you book. And book early for a window seat.
  expect: {recalls: [March 2027, window seat]}
