"""`targets.intersect`."""

from lmsearch.automata.culprits import blame
from lmsearch.automata.glossaries import with_terms
from lmsearch.automata.products import Intersector, built_like, has_derivations, whole_outline
from lmsearch.automata.target import Target, conditions_of
from lmsearch.forest.forest import Forest, contents_of


def intersect(forest: Forest, target: Target) -> Forest:
    """Cuts a forest down to the derivations that meet a target, with no search.

    Parameters
    ----------
    forest : Forest
        Its masked edges count, since later scores may unmask them.
    target : Target
        Its bonuses go into the edges' scores.

    Returns
    -------
    Forest
        It has every such derivation. If the forest has edge indices, it keeps them.

    Raises
    ------
    Unsatisfiable
        If there is none.
    """
    forest, conditions = with_terms(forest, conditions_of(target))
    intersector = Intersector(whole_outline(contents_of(forest)))
    if not has_derivations(product := intersector.product(conditions)):
        raise blame(intersector, conditions)
    return built_like(contents_of(forest), product)
