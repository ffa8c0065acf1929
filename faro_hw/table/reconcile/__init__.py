"""Turning sightings and box reports into counted cards and alerts."""
