from texsom.store.records import ImageRecord


def image(number, **changes):
    """The record of a whole 8-bit picture that is nobody's copy."""
    name = f"{number:05}"
    plain = ImageRecord(name, f"{name}.png", name, 0, 0, 0, 48, 64, "uint8", False, name, None, name, "{}")
    return plain._replace(**changes)
