about: What the user is on this week lapses. How they like to be answered does not.
source: model-written
steps:
- at: 2026-05-11 09:15
  thread: monday
  user: This week I'm debugging the invoice export. I prefer short answers, by the way.
  reply: Understood.
  expect:
    verdicts: [{outcome: stored, text: invoice export}, {outcome: stored, text: short answers}]
- at: 2026-05-13 09:15
  thread: standup
  user: standup in 2 min, what am I working on this week
  reply: Debugging the invoice export.
  expect: {recalls: [invoice export, short answers]}
- at: 2026-06-22 09:15
  thread: standup-june
  user: what am I working on this week
  reply: You haven't told me yet.
  expect: {recalls: short answers, withholds: invoice export}
