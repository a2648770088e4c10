"""The defaults of a tool that has only a JSON Schema, and so nothing to fill them in."""

from collections.abc import Mapping

from ..arguments import Values


def with_defaults(args: Values, schema: Mapping[str, object]) -> Values:
    filled = _filled(dict(args), schema, schema)
    return filled if isinstance(filled, dict) else args


def _filled(value: object, schema: object, root: Mapping[str, object]) -> object:
    if not isinstance(schema, Mapping):
        return value
    if isinstance(reference := schema.get("$ref"), str):
        known = root.get("$defs")
        named = known.get(reference.rpartition("/")[2]) if isinstance(known, Mapping) else None
        return _filled(value, named, root)
    # One branch of a union must not get the defaults of another.
    options = [each for each in schema.get("anyOf", []) if each != {"type": "null"}]
    if len(options) == 1:
        value = _filled(value, options[0], root)
    if isinstance(value, list):
        return [_filled(item, schema.get("items"), root) for item in value]
    if not isinstance(value, dict):
        return value
    fields = {n: f for n, f in schema.get("properties", {}).items() if isinstance(f, Mapping)}
    defaults = {n: f["default"] for n, f in fields.items() if f.get("default") is not None}
    return {n: _filled(v, fields.get(n), root) for n, v in {**defaults, **value}.items()}
