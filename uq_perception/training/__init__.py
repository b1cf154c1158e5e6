"""From labelled images to graphs: the only package that imports torch."""
