"""Pair models behind one protocol, and the pretrained networks that they share."""
