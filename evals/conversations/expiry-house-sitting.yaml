about: The model gives a temporary fact its own life of ten days.
source: model-written
steps:
- at: 2026-08-01 10:00
  thread: keys
  user: ten days of someone else's plants and someone else's parrot, starting now. 8 Alder Row. wish me luck
  reply:
  - calls:
    - tool: save_memory
      input: {text: The user is house-sitting at 8 Alder Row, valid_for_days: 10}
  - Good luck, especially with the parrot.
  expect:
    verdicts: [{outcome: stored, text: house-sitting}]
- at: 2026-08-06 19:00
  thread: pizza
  user: Ordering pizza. What's the address where I'm house-sitting?
  reply: 8 Alder Row.
  expect: {recalls: house-sitting at 8 Alder Row}
- at: 2026-08-25 19:00
  thread: parcel
  user: Am I house-sitting anywhere at the moment?
  reply: Not that I know of.
  expect: {withholds: Alder Row}
