"""Draws which entities are named together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bot.web.visit import View, Visit
from memory.entities.reads import Entity

SHOWN_ENTITIES = 36
STRONGEST_EDGES_EACH = 3
WIDTH, HEIGHT, MARGIN = 1000, 640, 80
LAYOUT_STEPS = 150
PULL_TO_CENTRE = 1.2


@dataclass(frozen=True, slots=True)
class Node:
    entity: Entity
    x: int
    y: int
    radius: int


@dataclass(frozen=True, slots=True)
class Edge:
    one: Node
    other: Node
    facts: int
    width: float


def page(visit: Visit) -> View:
    with visit.memory.store.read() as connection:
        entities = visit.entities(connection)
        focus = entities.get(name) if (name := visit.given.get("name")) else None
        shown = (
            [focus, *entities.neighbours(focus, SHOWN_ENTITIES - 1)]
            if focus
            else entities.all(SHOWN_ENTITIES)
        )
        together = entities.relations(shown)
    places = {entity.key: place for place, entity in enumerate(shown)}
    weights = np.zeros((len(shown), len(shown)))
    for (one, other), count in together.items():
        weights[places[one], places[other]] = weights[places[other], places[one]] = count
    nodes, edges = _drawn(shown, _strongest(weights)) if shown else ([], [])
    kinds = list(visit.memory.settings.entities.card_fields)
    return View("graph", "Graph", nodes=nodes, edges=edges, focus=focus, kinds=kinds, size=(WIDTH, HEIGHT))


def _strongest(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """In a busy team everything meets everything, and a line for each pair would show nothing."""
    ranks = np.argsort(np.argsort(-weights, axis=1, kind="stable"), axis=1)
    return np.where(np.minimum(ranks, ranks.T) < STRONGEST_EDGES_EACH, weights, 0.0)


def _drawn(entities: Sequence[Entity], weights: NDArray[np.float64]) -> tuple[list[Node], list[Edge]]:
    most = max(entity.fact_count for entity in entities)
    nodes = [
        Node(entity, round(x), round(y), round(5 + 11 * entity.fact_count / most))
        for entity, (x, y) in zip(entities, _layout(weights > 0), strict=True)
    ]
    edges = [
        Edge(nodes[one], nodes[other], int(count), round(1 + 3 * count / weights.max(), 1))
        for one, other in zip(*np.triu(weights).nonzero(), strict=True)
        for count in [weights[one, other]]
    ]
    return nodes, edges


def _layout(linked: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Fruchterman and Reingold's forces, from a fixed spiral, so that a graph keeps its shape."""
    turns = np.arange(len(linked))
    points = np.sqrt(turns + 0.5)[:, None] * np.stack([np.cos(2.4 * turns), np.sin(2.4 * turns)], axis=1)
    for stride in np.linspace(1, 0.01, LAYOUT_STEPS):
        apart = points[:, None] - points[None]
        distances = np.maximum(np.linalg.norm(apart, axis=2), 0.01)
        forces = (apart * (4 / distances**2 + 40 / distances**4 - linked * distances / 2)[..., None]).sum(
            axis=1
        )
        forces -= PULL_TO_CENTRE * points
        points += stride * forces / np.maximum(np.linalg.norm(forces, axis=1, keepdims=True), 1)
    centred = points - (points.max(axis=0) + points.min(axis=0)) / 2
    half = np.array([WIDTH, HEIGHT]) / 2
    return np.asarray(half + centred / np.maximum(centred.max(axis=0), 3) * (half - MARGIN))
