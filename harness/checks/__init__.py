"""The checks, one module to a topic. A new check is a `@check` function in the module it fits."""

from importlib import import_module

# In the order of the report.
TOPICS = "basics gold players leaving locks walk races given_map live signals strict maps"

for topic in TOPICS.split():
    import_module(f"{__name__}.{topic}")
