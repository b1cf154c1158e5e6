"""One file for each method. Its name, with dashes, is what `train --method` takes."""

import pkgutil


def method_names() -> list[str]:
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]
