"""Where the repository, the fixtures and the installed commands are."""

import sys
from pathlib import Path

SUPPORT = Path(__file__).parent
ROOT = SUPPORT.parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
AGENT_HOMES = FIXTURES / "agent-homes"
BIN = Path(sys.executable).parent
