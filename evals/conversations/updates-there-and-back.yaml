about: An editor is swapped and then swapped back. Only the latest is served each time.
source: model-written
steps:
- at: 2026-02-03 09:00
  thread: setup
  user: I use VS Code as my editor. How do I get format on save?
  reply: Turn on editor.formatOnSave in the settings.
  expect:
    verdicts: [{outcome: stored, text: VS Code}]
- at: 2026-03-01 16:20
  thread: rabbit-hole
  user: Welp, I did it. I switched to Neovim.
  reply: Welcome to configuring your editor instead of using it.
  expect:
    verdicts: [{outcome: superseded, text: Neovim, retires: VS Code}]
- at: 2026-03-10 10:00
  thread: rename
  user: how do I rename a symbol in my editor
  reply: With an LSP attached, press grn.
  expect: {recalls: Neovim, withholds: I use VS Code}
- at: 2026-05-12 22:10
  thread: confession
  user: Don't laugh. I switched back to VS Code.
  reply: No laughing here. Use what gets the work done.
  expect:
    verdicts: [{outcome: superseded, text: VS Code, retires: Neovim}]
- at: 2026-05-20 09:30
  thread: debugger
  user: Which editor am I on these days? I want to set up the debugger.
  reply: VS Code. Open Run and Debug and create a launch.json.
  expect: {recalls: back to VS Code, withholds: I switched to Neovim}
