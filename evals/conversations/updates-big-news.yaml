about: A change of job, announced with a few words of lead-in.
source: model-written
steps:
- at: 2026-01-05 12:00
  thread: payslip
  user: I work at Brightwater Insurance. Is it normal to be paid on the 28th?
  reply: Quite normal.
  expect:
    verdicts: [{outcome: stored, text: Brightwater}]
- at: 2026-04-01 12:00
  thread: new-job
  user: Big news, I work at Corvane Labs now.
  reply: Congratulations!
  expect:
    verdicts: [{outcome: superseded, retires: Brightwater}]
- at: 2026-04-27 12:00
  thread: form
  user: Where do I work?
  reply: At Corvane Labs.
  expect: {recalls: Corvane, withholds: Brightwater}
