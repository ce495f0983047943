about: A bad day does not follow the user into the next month.
source: model-written
steps:
- at: 2026-03-10 22:30
  thread: venting
  user: I'm feeling really stressed and overwhelmed today.
  reply: That sounds heavy. Do you want to talk it through, or just get it off your chest?
  expect:
    verdicts: [{outcome: stored, text: stressed}]
- at: 2026-03-11 08:00
  thread: morning
  user: How was I feeling last night? It's all a blur.
  reply: Stressed and overwhelmed. How is it this morning?
  expect: {recalls: stressed}
- at: 2026-04-14 08:00
  thread: april
  user: How am I feeling these days, do you think?
  reply: I can't tell from here. How are you?
  expect: {withholds: overwhelmed}
