about: A task's check fails and is fixed. Days later the lesson is in front of the model when it plans a like task.
source: model-written
steps:
- at: 2026-09-14 10:00
  thread: mean
  user: Write mean.py with a function that averages a list of prices
  task: {check: pytest -q}
  replies:
    plan: {steps: [Write mean.py]}
    report: mean.py averages a list, and gives 0 for an empty one.
  reply:
  - calls: [{tool: ws_write, input: {path: mean.py, content: "def mean(prices):\n    return sum(prices) / len(prices)\n"}}]
  - text: I wrote mean.py.
    check_fails: |
      FAILED test_mean.py::test_empty_list - ZeroDivisionError: division by zero
      1 failed, 2 passed
  - calls: [{tool: ws_edit, input: {path: mean.py, old: len(prices), new: len(prices) if prices else 0}}]
  - It now copes with an empty list.
  expect:
    prompt_has: ZeroDivisionError
    tools: [ws_write, cmd_run, ws_edit, cmd_run]
    task: done
- at: 2026-09-18 15:00
  thread: median
  user: Write median.py with a function for the median of a list of prices
  task: {check: pytest -q}
  replies:
    plan: {steps: ['Write median.py, minding the empty list']}
    report: median.py is written.
  reply:
  - calls:
    - tool: ws_write
      input: {path: median.py, content: "import statistics\n\n\ndef median(prices):\n    return statistics.median(prices or [0])\n"}
  - I wrote median.py.
  expect:
    prompt_has: {plan: test_empty_list}
    task: done
