"""Reports as JSON."""

import json
from collections.abc import Mapping


def json_line(values: Mapping[str, object]) -> str:
    return json.dumps(_with_text_keys(values), ensure_ascii=False)


def _with_text_keys(value: object) -> object:
    if isinstance(value, Mapping):
        return {str(key) if isinstance(key, tuple) else key: _with_text_keys(item) for key, item in value.items()}
    return [*map(_with_text_keys, value)] if isinstance(value, list) else value
