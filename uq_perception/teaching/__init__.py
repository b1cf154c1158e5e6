"""From a few photos to a bundle. No weight changes, so it needs no torch."""
