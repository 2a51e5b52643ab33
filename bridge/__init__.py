"""Sensebridge: rescore Chinese and English search hits."""
