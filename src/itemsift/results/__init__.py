"""What miners return, and how it is printed and exported."""
