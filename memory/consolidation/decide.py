"""Models propose, code decides: turns a candidate and its judgements into Memory Change Requests."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, select

from memory.consolidation.proposals import Proposal
from memory.consolidation.related import stored_claims
from memory.db.columns import among
from memory.diary.tables import messages
from memory.facts.chains import Chains
from memory.facts.requests import CreateFact, LinkFacts, Request, UpdateStrength
from memory.facts.tables import fact_source_links, facts
from memory.facts.vocabulary import Kind, Relation, Role, Status
from memory.index.terms import stems_of

NEW = -1  # the alias of the fact being created


def decide(
    connection: Connection, channel_ids: Collection[int], proposal: Proposal, judged: Mapping[int, Relation]
) -> list[Request]:
    """`judged` maps stored facts to how the candidate bears on them. The first request is about its fact."""
    candidate, claim = proposal.candidate, proposal.claim
    chains = Chains(connection, channel_ids, judged)
    judged = _with_promises_apart(connection, chains, proposal, judged)
    relations = _with_chains_followed(chains, proposal, judged)
    for fact_id, relation in relations.items():
        if relation is Relation.SAME_AS and chains.nodes[fact_id].channel_id == claim.channel_id:
            return [UpdateStrength(fact_id, candidate.evidence)]
    links = _links(connection, chains, proposal, relations)
    keeps_tentative = {Relation.SAME_AS, Relation.REPLACES, Relation.FULFILS}
    if candidate.is_tentative and not any(link.relation in keeps_tentative for link in links):
        return []
    create = CreateFact(
        candidate.statement,
        candidate.kind,
        candidate.evidence,
        candidate.confidence,
        candidate.owner_id,
        candidate.due,
        alias=NEW,
        mentions=candidate.mentions,
    )
    return [create, *links]


def without_loose_repeats(
    connection: Connection, proposal: Proposal, judged: Mapping[int, Relation]
) -> dict[int, Relation]:
    """What a person dictates is folded into another fact only if that loses none of its words."""
    words = set(stems_of(proposal.claim.statement))
    others = stored_claims(connection, judged)
    return {
        fact_id: relation
        for fact_id, relation in judged.items()
        if relation is not Relation.SAME_AS
        or (fact_id in others and words <= set(stems_of(others[fact_id].statement)))
    }


def _with_promises_apart(
    connection: Connection, chains: Chains, proposal: Proposal, judged: Mapping[int, Relation]
) -> dict[int, Relation]:
    """Recurring work is promised, and reported done, in the same words each time. That is no restatement."""
    repeated = {id_ for id_, relation in judged.items() if relation is Relation.SAME_AS} & chains.nodes.keys()
    fulfilled = {
        id_ for id_, relation in judged.items() if relation is Relation.FULFILS
    } & chains.nodes.keys()
    apart = set()
    if any(not chains.standing(id_).fulfilled_by for id_ in fulfilled):
        apart = {id_ for id_ in repeated if chains.folded_into(id_)}
    elif repeated and (due := proposal.candidate.due):
        apart = set(
            connection.scalars(select(facts.c.id).where(among(facts.c.id, repeated), facts.c.due != due))
        )
    return {id_: relation for id_, relation in judged.items() if id_ not in apart}


def _with_chains_followed(
    chains: Chains, proposal: Proposal, judged: Mapping[int, Relation]
) -> dict[int, Relation]:
    """What is said of an outdated fact bears on the one that holds now."""
    said_at = proposal.claim.said_at
    relations = {
        fact_id: relation
        for fact_id, relation in judged.items()
        if fact_id in chains.nodes and chains.nodes[fact_id].status is not Status.WITHDRAWN
    }
    for fact_id, relation in list(relations.items()):
        standing, node = chains.standing(fact_id), chains.nodes[fact_id]
        if relation is Relation.SAME_AS and standing.status is not Status.INVALIDATED:
            first, last = sorted([said_at, node.said_at])
            neighbours = (standing.replaced_by, *standing.replaces)
            if not any(other and first < chains.nodes[other].said_at < last for other in neighbours):
                continue
            # Something else held in between: the old value is back, or someone misremembers.
            del relations[fact_id]
            relation = Relation.CONFLICTS_WITH
        is_change = relation in (Relation.REPLACES, Relation.CONFLICTS_WITH)
        if is_change and standing.head and standing.status is Status.ARCHIVED:
            relations.setdefault(standing.head, relation)
    return relations


def _links(
    connection: Connection, chains: Chains, proposal: Proposal, relations: Mapping[int, Relation]
) -> list[LinkFacts]:
    if not relations:
        return []
    promised = select(facts.c.id).where(among(facts.c.id, relations), facts.c.kind == Kind.COMMITMENT)
    commitments = set(connection.scalars(promised))
    outlasting = _said_again_since(connection, proposal, relations)
    links = []
    for fact_id, relation in relations.items():
        is_newer = proposal.claim.said_at >= chains.nodes[fact_id].said_at
        older_is_commitment = fact_id in commitments if is_newer else proposal.claim.kind is Kind.COMMITMENT
        if relation is Relation.FULFILS and not older_is_commitment:
            continue
        if relation is Relation.REPLACES and is_newer and fact_id in outlasting:
            links.append(LinkFacts(NEW, Relation.CONFLICTS_WITH, fact_id))
            continue
        # Old history, imported late, is itself what gets replaced.
        is_reversed = relation in (Relation.REPLACES, Relation.FULFILS) and not is_newer
        links.append(LinkFacts(fact_id, relation, NEW) if is_reversed else LinkFacts(NEW, relation, fact_id))
    return links


def _said_again_since(connection: Connection, proposal: Proposal, fact_ids: Collection[int]) -> set[int]:
    """A change that is imported late must not overturn what the team has confirmed since."""
    repeats = select(fact_source_links.c.fact_id).filter_by(role=Role.REPEATS).join(messages)
    later = messages.c.said_at > proposal.claim.said_at
    return set(connection.scalars(repeats.where(among(fact_source_links.c.fact_id, fact_ids), later)))
