"""The compiled loops of KRIMP and MTV."""
