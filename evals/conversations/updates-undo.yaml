about: A change that fell through is undone, and what it had replaced is true again.
source: model-written
steps:
- at: 2026-02-09 08:30
  thread: tyres
  user: I drive a Skoda Octavia. What tyre pressure should it have?
  reply: About 2.3 bar, but go by the sticker inside the fuel flap.
  expect:
    verdicts: [{outcome: stored, text: Octavia}]
- at: 2026-04-18 16:00
  thread: dealer
  user: Just signed the papers. I drive a Kia Niro now!
  reply: Enjoy it!
  expect:
    verdicts: [{outcome: superseded, text: Niro, retires: Octavia}]
- at: 2026-04-20 10:00
  note: The finance fell through.
  call: undo_save
  input: {id: '<memory: Niro>'}
- at: 2026-05-11 12:00
  thread: insurance
  user: Renewing the insurance. What car do I drive, make and model?
  reply: A Skoda Octavia.
  expect: {recalls: Skoda Octavia, withholds: Niro}
