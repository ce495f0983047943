about: A sore throat matters the next day and not three weeks on. Asthma, told in the same breath, stays.
source: model-written
steps:
- at: 2026-11-02 07:50
  thread: rough
  user: I have a sore throat and a fever today. I also have asthma, if that matters.
  reply: It does. Rest, drink plenty and keep your inhaler close. Call a doctor if your breathing gets tight.
  expect:
    verdicts: [{outcome: stored, text: sore throat}, {outcome: stored, text: asthma}]
- at: 2026-11-03 12:00
  thread: run
  user: Am I too ill to go for a run, with the fever and all?
  reply: Yes. Wait until the fever has been gone for a day or two.
  expect: {recalls: sore throat}
- at: 2026-11-24 12:00
  thread: race
  user: Signing up for a 10k and it asks about health conditions. Do I have any?
  reply: Asthma.
  expect: {recalls: asthma, withholds: sore throat}
