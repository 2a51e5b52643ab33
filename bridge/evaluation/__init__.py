"""Measure ranking and disambiguation against judgements, and fit the blend to them."""
