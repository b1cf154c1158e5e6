"""From labelled images to examples, limits and a certificate. It needs no torch."""
