import json
import subprocess

from tests.support.paths import BIN


class Command:
    """An installed command, run as a real process."""

    def __init__(self, name):
        self.path = str(BIN / name)

    def __call__(self, *args, code=0, input="", **options):
        result = subprocess.run(
            [self.path, *map(str, args)], input=input, capture_output=True, encoding="utf-8", **options
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == code, result.stdout + result.stderr
        return result

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)
