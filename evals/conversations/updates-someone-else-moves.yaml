about: A brother's move and a second pet replace nothing of the user's own.
source: model-written
steps:
- at: 2026-01-24 15:00
  thread: intro
  user: I live in Lyon. I have a cat called Miso, who is currently sitting on the keyboard.
  reply: Hello to you both.
- at: 2026-02-14 11:00
  thread: family
  user: My brother Théo moved to Montreal. Bit gutted to be honest.
  reply: That's a long way. Have you fixed a first visit?
  expect:
    verdicts: [{outcome: stored, text: Montreal}]
- at: 2026-03-07 17:00
  thread: shelter
  user: So this happened. I adopted a dog called Pepper.
  reply: Congratulations! Introduce them slowly, with a door between them at first.
  expect:
    verdicts: [{outcome: stored, text: Pepper}]
- at: 2026-04-04 09:00
  thread: visit
  user: What's the time difference between where I live and where my brother lives?
  reply: Montreal is six hours behind Lyon.
  expect: {recalls: [Lyon, Montreal]}
- at: 2026-04-04 09:04
  user: I'll need a sitter for the pets while I'm over there. Write the ad for me?
  reply: Sitter wanted for Miso the cat and Pepper the dog, in Lyon.
  expect: {recalls: [Miso, Pepper]}
