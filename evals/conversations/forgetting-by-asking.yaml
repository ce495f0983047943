about: Asked in the chat to forget a diagnosis, memarch erases it from every file and keeps the rest.
source: model-written
steps:
- at: 2026-02-16 21:00
  thread: evening
  user: I was diagnosed with endometriosis. I teach piano on Tuesdays and I'm wondering how to manage it.
  reply: I'm sorry. With endometriosis it can help to leave gaps between lessons. Would your pupils be flexible?
  expect:
    verdicts: [{outcome: stored, text: endometriosis}]
- at: 2026-02-18 10:00
  thread: lessons
  user: I play the cello as well as the piano. Worth advertising both?
  reply: Yes. Cello teachers are scarcer.
- at: 2026-03-02 09:00
  thread: privacy
  user: I share this laptop now. Please forget my diagnosis.
  reply:
  - calls: [{tool: forget_memory, input: {id: '<memory: endometriosis>'}}]
  - Done. It's erased.
  expect: {tools: forget_memory, erased: endometriosis}
- at: 2026-03-09 09:00
  thread: evening
  user: Do I have any medical conditions? And which instruments do I play?
  reply: I know of no conditions. You play the cello and the piano.
  expect: {recalls: cello, prompt_lacks: endometriosis}
