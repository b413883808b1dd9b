"""English words that say nothing about a subject."""

_HESITATIONS = "ah eh er erm hm hmm mhm mm uh uhhuh um"

# Thousands of examples show these to be common. A hundred do not, and would label by them.
_FUNCTION_WORDS = """
a about after again all also am an and any are arent as at be because been before being both but by
can cant could did didnt do does doesnt dont down each for from get got had has have he her here him
his how i if im in into is isnt it its ive just let may me more most much must my not now of off on
one only or other our out over own said say says she should so some such than that the their them
then there these they theyre this those through to too under until up very was wasnt we were weve
what when where which while who why will with wont would you youll your youre
"""

HESITATIONS = frozenset(_HESITATIONS.split())
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
