about: An open topic is at hand for a day, in any thread, and then drops away.
source: model-written
steps:
- at: 2026-09-07 15:00
  thread: boiler
  user: Emailed the landlord about the boiler, can you keep that on the radar?
  reply:
  - calls: [{tool: capture_topic, input: {title: Boiler repair, note: landlord has been emailed, status: waiting_on_other}}]
  - It's on the radar.
- at: 2026-09-08 08:30
  thread: morning
  user: morning! anything hanging?
  reply: You're waiting for the landlord about the boiler.
  expect: {recalls: Boiler repair}
- at: 2026-09-18 08:30
  thread: later
  user: morning! anything hanging?
  reply: Nothing that I know of.
  expect: {withholds: Boiler repair}
