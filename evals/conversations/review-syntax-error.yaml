about: A script with a syntax error is sent back before the user sees it. The next day's edit needs no second round.
source: model-written
steps:
- at: 2026-02-21 10:00
  thread: photos
  user: Can you write me count.py that prints how many jpgs are in the current folder
  reply:
  - calls:
    - tool: ws_write
      input:
        path: count.py
        content: |
          from pathlib import Path

          print(len(list(Path().glob("*.jpg")))
  - I've written count.py.
  - calls: [{tool: ws_edit, input: {path: count.py, old: '"*.jpg")))', new: '"*.jpg"))))'}}]
  - A bracket was missing. count.py is fixed.
  expect:
    prompt_has: {answer: count.py has a syntax error, review: how many jpgs}
    tools: [ws_write, ws_edit]
    graded: {model: good}
- at: 2026-02-22 16:00
  thread: photos-again
  user: make count.py look in subfolders too pls
  reply:
  - calls: [{tool: ws_edit, input: {path: count.py, old: .glob(, new: .rglob(}}]
  - It now looks in subfolders.
  expect:
    prompt_has: {answer: from pathlib import Path, review: rglob}
    prompt_lacks: found these faults
