"""From words or a confusion network to terms with expected counts."""

from latticetag.core.terms.terms import CORE, Heard, TermCounter, Terms

__all__ = ["CORE", "Heard", "TermCounter", "Terms"]
