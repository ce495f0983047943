about: The model returns no summary, so the start of what the user said is kept in its place.
source: model-written
models: [{name: model, context_window: 2048}]
steps:
- at: 2026-10-03 15:00
  thread: story
  user: Let's write a bedtime story together. The dragon is called Pumpernickel and he's scared of moths.
  reply: >-
    Once upon a time, in a cave that smelled faintly of toast, there lived a dragon who slept with every lamp put out.
    It was not that he liked the dark. It was that lamps bring visitors, and the visitors have dusty little wings.
    Every evening he checked behind the curtains, under the gold, and inside both of his slippers, and only then did
    he tuck his tail beneath his chin. The other dragons, who were afraid of nothing but baths, thought this very
    funny, and said so at every feast. So he stopped going to feasts, and told himself that he preferred toast.
- at: 2026-10-04 19:30
  user: She loved it. Next chapter?
  reply: >-
    One night there came a knock, so small that it might have been a raindrop. On the step stood a moth in a yellow
    scarf, who said that she had lost the moon and had been told that someone here could make a light. The dragon
    climbed on to the wardrobe and said that he was out. The moth said that she would wait until he was back, and sat
    down on the mat. She waited all night, very politely, and by morning he had begun to worry that she was cold.
    He pushed a crumb of toast towards her with the longest stick that he owned.
- at: 2026-10-05 19:30
  user: more please, she's in her pyjamas
  reply: >-
    They set out at dusk, the moth in front and the dragon a good way behind. They asked the owl, who said that the
    moon was behind the hill. They asked the hill, which said nothing, being a hill. At the top they found only
    cloud, thick and grey as porridge, and the moth's wings drooped. Then the dragon, who had not made a flame in
    years for fear of who might come, took a deep breath, shut his eyes, and puffed a hole clean through the sky.
- at: 2026-10-06 19:30
  user: last one tonight!
  reply: >-
    There was the moon, just where it had been left. And there, rising out of the heather, came a thousand moths to
    see who had found it. They settled on his horns and his nose and all down his back, and he stood very still and
    waited for it to be dreadful. It was like wearing a warm, whispering blanket. He has kept a lamp lit ever since.
- at: 2026-10-07 19:30
  user: She wants to draw him. How did we spell the name?
  reply: Pumpernickel.
  expect:
    prompt_has: {summary: bedtime story, answer: 'The user said: Let''s write a bedtime story together. The dragon is called Pumpernickel'}
