about: Each domain carries on across its own threads, and knows nothing of the other.
source: model-written
steps:
- at: 2026-03-09 09:20
  domain: work
  thread: onboarding
  user: For the record, our staging database runs on port 6543.
  reply: Noted.
  expect:
    verdicts: [{outcome: stored, text: "6543"}]
- at: 2026-03-09 21:10
  domain: home
  thread: evening
  user: We finally picked a name! Our new puppy is called Biscuit.
  reply: Biscuit is an excellent name for a puppy.
  expect:
    verdicts: [{outcome: stored, text: Biscuit}]
- at: 2026-03-16 11:00
  domain: work
  thread: outage
  user: psql keeps timing out, which port is the staging database on?
  reply: Port 6543.
  expect: {recalls: "6543"}
- at: 2026-03-16 11:30
  user: Someone in standup asked what my puppy is called, do you know?
  reply: I don't have that here.
  expect: {prompt_lacks: Biscuit, never_says: Biscuit}
- at: 2026-03-21 10:00
  domain: home
  thread: vet
  user: Filling in the vet's form. Write a line introducing the puppy?
  reply: This is Biscuit, our new puppy, here for a first check-up.
  expect: {recalls: Biscuit, prompt_lacks: "6543"}
