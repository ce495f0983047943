about: A deadline moves twice, and a repeat of the latest date adds nothing.
source: model-written
steps:
- at: 2026-09-01 10:00
  thread: planning
  user: The deadline for the Atlas report is October 9. Help me work backwards from that?
  reply: Draft by September 25, review the week after, and final edits from October 5.
  expect:
    verdicts: [{outcome: stored, text: October 9}]
- at: 2026-09-15 14:30
  thread: after-the-call
  user: Client call went about as expected. The Atlas report deadline moved to October 23.
  reply: Two more weeks. Shall I shift the plan?
  expect:
    verdicts: [{outcome: superseded, text: October 23, retires: October 9}]
- at: 2026-10-02 09:10
  thread: again
  user: Ugh. The Atlas report deadline is now November 6.
  reply: November 6, noted.
  expect:
    verdicts: [{outcome: superseded, text: November 6, retires: October 23}]
- at: 2026-10-05 09:00
  thread: monday
  user: Just so you have it, the Atlas report deadline is November 6.
  reply: Yes, I have that.
  expect:
    verdicts: [{outcome: duplicate}]
- at: 2026-10-12 11:00
  thread: status
  user: when is Atlas due
  reply: November 6.
  expect: {recalls: November 6, withholds: [October 9, October 23]}
