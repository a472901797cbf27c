"""What the teaching tabs compute. Nothing here changes an answer on the first tab."""
