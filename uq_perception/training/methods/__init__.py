"""One file for each method. Its name, with dashes, is what `train --method` takes."""
