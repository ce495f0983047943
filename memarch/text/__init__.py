"""Rules about text: words, sentences, dates and secrets."""
