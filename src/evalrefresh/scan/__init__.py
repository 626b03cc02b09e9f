"""Finding eval items in training corpora. Internal."""

from evalrefresh.scan.results import Journal, Match, Place, Scan
from evalrefresh.scan.scanner import scan_corpora
from evalrefresh.scan.types import Level, Target

__all__ = ["Journal", "Level", "Match", "Place", "Scan", "Target", "scan_corpora"]
