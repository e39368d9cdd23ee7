"""A sentence encoder that reads several lines of chat at once, with a head for each question we ask of it.

Positions restart in each line, as in pretraining. Lines find each other through a learnt attention bias for
their distance and whether one person said both, which starts almost closed in the lower layers. A question
and its possible answer have a further bias, since they need to be compared word by word.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from memory.consolidation.local.lines import Tag
from memory.consolidation.local.passages import KINDS, Act, Bearing, Flag, Note

MASK_TOKEN = 4  # the last of the special tokens
HEADS = 12
REACH = 4
PLACINGS = 2 * (2 * REACH + 1)
PAIR_WIDTH = 128


class Outputs(NamedTuple):
    acts: Tensor  # passage, line, Act
    kinds: Tensor  # passage, line, kind
    flags: Tensor  # passage, line, Flag
    links: Tensor  # passage, line, line: evidence of one fact
    bearings: Tensor  # passage, line, line, Bearing
    answers: Tensor  # passage, line, line: the second settles what the first asks
    vectors: Tensor  # passage, line, width: near for one subject
    keeps: Tensor  # passage, token: belongs in the statement
    notes: Tensor  # passage, line, Note
    titles: Tensor  # passage, token: names a meeting's topic


class Layer(nn.Module):
    def __init__(self, pretrained: Any, openness: float) -> None:
        super().__init__()
        attention, width = pretrained.attention.self, pretrained.output.dense.out_features
        parts = (attention.query, attention.key, attention.value)
        scales = ((width // HEADS) ** -0.5, 1, 1)
        self.project = nn.Linear(width, 3 * width)
        self.project.weight.data = torch.cat([p.weight.data * s for p, s in zip(parts, scales, strict=True)])
        self.project.bias.data = torch.cat([p.bias.data * s for p, s in zip(parts, scales, strict=True)])
        self.mix, self.mix_norm = pretrained.attention.output.dense, pretrained.attention.output.LayerNorm
        self.up, self.down = pretrained.intermediate.dense, pretrained.output.dense
        self.norm = pretrained.output.LayerNorm
        distance = (torch.arange(PLACINGS) // 2 - REACH).abs()[:, None]
        self.placing_bias = nn.Parameter((distance > 0) * (openness - 0.5 * distance + torch.randn(1, HEADS)))
        self.question_bias = nn.Parameter(torch.full((1, HEADS), -openness / 2))

    def forward(self, states: Tensor, members: Tensor, placings: Tensor, padding: Tensor) -> Tensor:
        query, key, value = self.project(states).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4).unbind()
        line_bias = (placings @ torch.cat([self.placing_bias, self.question_bias])).permute(
            0, 3, 1, 2
        ) + padding
        # Appending the bias to the queries and line membership to the keys adds it within the one product.
        query = torch.cat([query, members @ line_bias], -1)
        key = torch.cat([key, members.expand(-1, HEADS, -1, -1)], -1)
        heard = (query @ key.transpose(-1, -2)).softmax(-1) @ value
        states = self.mix_norm(states + self.mix(heard.transpose(1, 2).flatten(2)))
        return self.norm(states + self.down(functional.gelu(self.up(states))))  # type: ignore[no-any-return]


class Network(nn.Module):
    def __init__(self, pretrained: Any, word_vectors: Tensor) -> None:
        super().__init__()
        embeddings, width = pretrained.embeddings, word_vectors.shape[1]
        self.words = nn.Embedding.from_pretrained(word_vectors.clone(), freeze=False, sparse=True)
        places = embeddings.position_embeddings.weight[:96] + embeddings.token_type_embeddings.weight[0]
        self.places = nn.Embedding.from_pretrained(places.detach())
        self.norm = embeddings.LayerNorm
        self.tags = nn.Parameter(torch.zeros(len(Tag), width))
        self.echo = nn.Linear(2, width, bias=False)
        nn.init.normal_(self.echo.weight, std=0.05)
        layers = pretrained.encoder.layer
        self.layers = nn.ModuleList(Layer(layer, min(-1, depth - 4)) for depth, layer in enumerate(layers))
        self.heads = Heads(width)

    def resize(self, inner_width: int) -> None:
        """Makes room for a pruned checkpoint."""
        for layer in self.layers:
            width = layer.up.in_features
            layer.up, layer.down = nn.Linear(width, inner_width), nn.Linear(inner_width, width)

    def forward(
        self, ids: Tensor, positions: Tensor, members: Tensor, tags: Tensor, speakers: Tensor
    ) -> Outputs:
        order = torch.ones_like(speakers).cumsum(1)
        distance = (order[:, None] - order[:, :, None]).clamp(-REACH, REACH) + REACH
        placings = torch.eye(PLACINGS)[2 * distance + (speakers[:, None] == speakers[:, :, None]).long()]
        states = self.norm(self.words(ids) + self.places(positions)) + members @ (tags @ self.tags)
        states = states + self.echo(_echoes(ids, members))
        if self.training:
            states = functional.dropout(states, 0.1).bfloat16()
        # Padding tokens get a line of their own, which nothing attends to.
        slots = torch.cat([members, 1 - members.sum(-1, keepdim=True)], -1)[:, None].to(states.dtype)
        padding = functional.pad(torch.zeros_like(tags[:1, :, 0]), (0, 1), value=-1e4)
        is_question, is_answer = tags[..., Tag.QUESTION], tags[..., Tag.ANSWER]
        asked = is_question[:, :, None] * is_answer[:, None]
        across = (asked + asked.transpose(1, 2))[..., None]
        padded_placings = functional.pad(torch.cat([placings, across], -1), (0, 0, 0, 1, 0, 1))
        for layer in self.layers:
            states = layer(states, slots, padded_placings, padding)
        return self.heads(states, members, tags, placings)  # type: ignore[no-any-return]


def _echoes(ids: Tensor, members: Tensor) -> Tensor:
    """Whether each token, and each pair of tokens, recurs in another line: how unknown names are matched."""
    elsewhere = (members @ members.transpose(1, 2) < 0.5) & (ids > MASK_TOKEN)[:, None]
    bigrams = ids * 65536 + torch.cat([ids[:, :1], ids[:, :-1]], 1)
    matches = [((keys[:, None] == keys[:, :, None]) & elsewhere).float().amax(-1) for keys in (ids, bigrams)]
    return torch.stack(matches, -1)


class Heads(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.1)
        self.line = nn.Linear(2 * width + len(Tag), 256)
        self.ends = nn.Linear(256, 2 * PAIR_WIDTH)
        self.overlap = nn.Linear(width, PAIR_WIDTH)
        self.placing = nn.Linear(PLACINGS + 1, PAIR_WIDTH)
        self.pair = nn.Linear(PAIR_WIDTH, 2 + len(Bearing))
        self.neighbours = nn.Linear(2 * PAIR_WIDTH, 256)
        self.labels = nn.Linear(256, len(Act) + len(KINDS) + len(Flag))
        self.keep = nn.Linear(width, 1)
        self.keep_line = nn.Linear(256, 1)
        self.notes = nn.Linear(256, len(Note))
        self.title = nn.Linear(width, 1)
        self.title_line = nn.Linear(256, 1)

    def forward(self, states: Tensor, members: Tensor, tags: Tensor, placings: Tensor) -> Outputs:
        sizes = members.sum(1)[..., None]
        means = members.transpose(1, 2) @ states / sizes.clamp(min=1)
        starts = members * (members.cumsum(1) == 1)
        lines = self.line(
            torch.cat([self.dropout(means), self.dropout(starts.transpose(1, 2) @ states), tags], -1)
        )
        vectors = functional.normalize(means.float(), dim=-1)
        cosines = (vectors @ vectors.transpose(1, 2))[..., None]
        earlier, later = self.ends(functional.gelu(lines)).split(PAIR_WIDTH, -1)
        shared = self.overlap(means)
        pairs = earlier[:, :, None] + later[:, None] + shared[:, :, None] * shared[:, None]
        pairs = functional.gelu(pairs + self.placing(torch.cat([placings, 8 * cosines - 4], -1)))
        verdicts = self.pair(pairs).float()
        # Each line also hears how it sits with the line before it and the line after it.
        adjacent = placings.unflatten(-1, (-1, 2)).sum(-1)[..., [REACH - 1, REACH + 1]] * (sizes > 0)[:, None]
        lines = functional.gelu(lines + self.neighbours((adjacent.transpose(2, 3) @ pairs).flatten(2)))
        acts, kinds, flags = self.labels(lines).float().split([len(Act), len(KINDS), len(Flag)], -1)
        keeps = (self.keep(states) + members @ self.keep_line(lines))[..., 0].float()
        titles = (self.title(states) + members @ self.title_line(lines))[..., 0].float()
        notes = self.notes(lines).float()
        links, bearings, answers = verdicts[..., 0], verdicts[..., 1:-1], verdicts[..., -1]
        return Outputs(acts, kinds, flags, links, bearings, answers, vectors, keeps, notes, titles)
