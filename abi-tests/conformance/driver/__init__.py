"""Builds, runs and judges the conformance tests. The scripts one folder up are its commands."""
