about: With no language model, facts are still kept, and quoted in later threads.
source: model-written
models: []
steps:
- at: 2026-05-04 08:00
  thread: monday
  user: My bike lock is the orange Abus one. I take the 7:42 train to Utrecht on weekdays.
  expect:
    verdicts: [{outcome: stored, text: train}]
- at: 2026-05-06 22:00
  thread: wednesday
  user: Remember that the spare key is with Mrs Okafor at number 12.
  expect:
    verdicts: [{outcome: stored, text: Okafor}]
- at: 2026-06-13 23:40
  thread: locked-out
  user: who has the spare key??
  expect: {says: Mrs Okafor, model: none}
- at: 2026-06-14 09:00
  thread: sunday
  user: What's my blood type?
  expect: {says: I remember nothing about that}
