about: The summary leaves out a fact from the first message. Memory still has it.
source: model-written
models: [{name: model, context_window: 2048}]
steps:
- at: 2026-03-01 10:00
  thread: kitchen
  user: I'm left-handed. We're redoing the kitchen and I'd love a second opinion as we go.
  reply: >-
    Happy to help. Start with where the sink, the hob and the fridge go, since everything else follows from those
    three and they are the dearest to move later. What shape is the room, and where does the water come in?
  replies:
    summary: The user is planning a galley kitchen. They chose a quartz worktop, an induction hob and drawers below.
  expect:
    verdicts: [{outcome: stored, text: left-handed}]
- at: 2026-03-01 10:10
  user: >-
    Long and thin, a galley really. Window at the far end, water under the window, door at the near end. The fitter
    wants to put the hob right by the door, which seems like a good way to set fire to passing sleeves?
  reply: >-
    It is. Keep at least forty centimetres of worktop on each side of a hob, and keep it out of the walkway. In a
    galley, put the sink and the hob on the same side, so that nobody carries boiling water across the floor.
- at: 2026-03-04 19:00
  user: >-
    Went to the showroom. Oak looks gorgeous but the woman said it needs oiling twice a year, and quartz is nearly
    double the price. Is the laminate stuff really that bad these days? It looked okay under their lights.
  reply: >-
    Modern laminate is fine until water gets into a joint, and then it swells for good. Oak blackens around the sink
    unless it is wiped dry. In a small room the area is small too, so quartz may cost less extra than you fear.
- at: 2026-03-04 19:20
  user: >-
    Okay, quartz then. Gas or induction? Half the internet says induction is magic and the other half says you can't
    stir-fry on it and all your pans will have to go in the bin. Who is right?
  reply: >-
    Mostly the first half. Induction is faster, easier to clean and kinder to the air in a narrow room. Try a fridge
    magnet on your pans: if it sticks, they will work. A flat-bottomed carbon steel wok stir-fries well enough.
- at: 2026-03-08 11:00
  user: >-
    Magnet stuck to all but one, result. Now the fitter is asking about cupboards or drawers for the bottom units.
    Drawers add a fair bit to the quote. Are they worth it or is that just showroom talk?
  reply: >-
    They are worth it. In a galley there is no room to kneel in front of an open door, and a drawer brings the back
    of the unit to you. If money is tight, have drawers under the hob and plain cupboards everywhere else.
- at: 2026-03-08 11:15
  user: Which side of the sink should the drainer go, given which hand I use?
  reply: You're left-handed, so most likely on the right. You'll scrub with the left and stack with the right.
  expect:
    recalls: left-handed
    prompt_has: {summary: redoing the kitchen, answer: planning a galley kitchen}
