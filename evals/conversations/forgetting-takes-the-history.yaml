about: Forgetting a fact takes its earlier version too, and does not make that one true again.
source: model-written
steps:
- at: 2026-01-05 12:00
  thread: payslip
  user: I work at Brightwater Insurance. Is it normal to be paid on the 28th?
  reply: Quite normal.
- at: 2026-04-01 12:00
  thread: new-job
  user: I work at Corvane Labs now. Started on Monday, is it too soon to book a holiday?
  reply: Congratulations! Ask now, and Corvane Labs can plan around it.
  expect:
    verdicts: [{outcome: superseded, retires: Brightwater}]
- at: 2026-04-20 12:00
  call: forget_memory
  input: {id: '<memory: Corvane>'}
  expect: {erased: [Corvane, Brightwater]}
- at: 2026-04-27 12:00
  thread: form
  user: Where do I work?
  reply: I don't know.
  expect: {prompt_lacks: [Corvane, Brightwater]}
