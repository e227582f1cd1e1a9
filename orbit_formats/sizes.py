def byte_size(size: int) -> str:
    """Such as "2 bytes", "245 kB" or "1.5 MB"."""
    from humanize import naturalsize

    return naturalsize(size).replace("Byte", "byte").replace(".0 ", " ")
