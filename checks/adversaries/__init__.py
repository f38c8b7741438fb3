"""Adversaries that force Weighted Majority into mistakes."""
