"""One module per format, found automatically. `--format` takes its name, with - for _.

A module has `recognises(head: bytes) -> bool` and `read(source, options) -> Iterator[Record]`.
One that would recognise other formats too sets `GENERIC = True`, and is tried last.
"""
