"""The checks, one module to a topic. A new check is a `@check` function in the module it fits."""

from importlib import import_module

# In the order of the report.
for topic in ("basics", "gold", "players", "leaving", "locks", "deep", "live", "strict", "maps"):
    import_module(f"{__name__}.{topic}")
