"""The loop that a turn and a task share: route > model > [approve > tools > model]* > [review]."""
