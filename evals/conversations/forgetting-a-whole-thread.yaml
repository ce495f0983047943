about: A surprise is planned in one thread, which is then erased with what it taught. Other threads are untouched.
source: model-written
steps:
- at: 2026-05-02 10:00
  thread: garden
  user: I grow tomatoes on my balcony. When do they go outside?
  reply: Once the nights stay above ten degrees.
- at: 2026-05-05 23:00
  thread: surprise
  user: Remember that the ring is hidden in the Monopoly box.
  reply: Your secret is safe.
  expect:
    verdicts: [{outcome: stored, text: Monopoly}]
- at: 2026-05-05 23:03
  user: Is Portmeirion too cheesy a place to propose?
  reply: Portmeirion is just cheesy enough.
- at: 2026-05-09 08:00
  call: forget_thread
  input: {thread: surprise}
  expect: {erased: [Monopoly, Portmeirion]}
- at: 2026-05-10 14:00
  thread: sunday
  user: Where is the ring hidden? And what do I grow on the balcony?
  reply: I know nothing about a ring. You grow tomatoes.
  expect: {recalls: tomatoes, prompt_lacks: [Monopoly, Portmeirion]}
