"""A JSON document's keys, for comparisons that allow additions."""

TYPES = {bool: "boolean", int: "number", float: "number", str: "string"}


def shape(value, path=""):
    """Such as {".groups[].ranks[] number"}. A null has no type, and may get any."""
    if isinstance(value, dict):
        return set().union(*(shape(item, f"{path}.{key}") for key, item in value.items()))
    if isinstance(value, list) and value:
        return set().union(*(shape(item, f"{path}[]") for item in value))
    return {f"{path} {TYPES[type(value)]}" if type(value) in TYPES else path}


def lost(promised, present):
    """The lines of one shape that another does not keep."""
    def is_kept(line):
        return line in present or (
            " " not in line and any(other.startswith((f"{line} ", f"{line}.", f"{line}["))
                                    for other in present))

    return sorted(line for line in promised if not is_kept(line))
