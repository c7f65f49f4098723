"""One group: its members, the links that hold it together, and the part of it that is drawn."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
from scipy.sparse import csgraph

from reviewer.arrays import positions, table_of, to_arrow
from reviewer.deciding.groups import ALONE
from reviewer.deciding.verdicts import NAMES
from reviewer.grouping import graphs
from reviewer.grouping.ranking import Ranking, direct_jaccard, lowest_verdict
from reviewer.language import joined, later
from reviewer.results.result import Result
from reviewer.results.tables import named
from reviewer.scanning.pairs import Pairs, pair_keys
from reviewer.store.log import digests_of

MOST_DRAWN = 40
FATES = ("kept", "removed", "kept: protected", "kept: pinned")


@dataclass(frozen=True, eq=False)
class Group:
    """Exact copies share a node. A node is a place in `texts`."""

    ranking: Ranking
    entry: int

    @property
    def result(self) -> Result:
        return self.ranking.result

    @cached_property
    def rows(self) -> np.ndarray:
        """The members in keep order, the kept ones first."""
        rows = self.result.order.rows[self.ranking.group_of[self.result.order.rows] == self.entry]
        return rows[np.argsort(self.result.receipts.removed[rows], kind="stable")]

    @cached_property
    def texts(self) -> np.ndarray:
        return np.unique(self.result.scan.text_of[self.rows])

    @cached_property
    def faces(self) -> np.ndarray:
        """For each node, the row that stands for it: a kept one, if there is one."""
        return self.rows[np.unique(self.result.scan.text_of[self.rows], return_index=True)[1]]

    @cached_property
    def links(self) -> Pairs:
        return self.ranking.links.take(self.ranking.link_group == self.entry)

    @cached_property
    def graph(self) -> tuple[int, np.ndarray, np.ndarray]:
        """The number of nodes, and the two nodes of each link."""
        return len(self.texts), self.nodes(self.links.a), self.nodes(self.links.b)

    def nodes(self, texts: np.ndarray) -> np.ndarray:
        return positions(self.texts, texts)

    def name(self, text: int) -> str:
        """The id that stands for a text, in the group or not."""
        scan, (node,) = self.result.scan, self.nodes(np.array([text]))
        return str(scan.ids[int(self.faces[node] if node >= 0 else scan.texts.representative[text])])

    @cached_property
    def bridges(self) -> np.ndarray:
        """bool[links]: cutting one of these splits the group."""
        return graphs.bridges(*self.graph)

    @cached_property
    def weakest(self) -> int:
        """The link of lowest Jaccard that the group needs to hold together. The group must have a link."""
        return int(graphs.strongest_tree(*self.graph, self.links.jaccard)[0])

    @cached_property
    def walk(self) -> np.ndarray:
        """The nodes from one end to the other, by the fewest hops and then the closest links."""
        start, node = self.nodes(self.ranking.ends[:2, self.entry])
        steps = graphs.matrix(*self.graph, 1 + (1 - self.links.jaccard) / len(self.texts))
        before = csgraph.dijkstra(steps, directed=False, indices=start, return_predecessors=True)[1]
        nodes = [node]
        while nodes[-1] != start:
            nodes.append(before[nodes[-1]])
        return np.array(nodes[::-1])

    @cached_property
    def steps(self) -> np.ndarray:
        """The pair keys along the walk."""
        return pair_keys(self.texts[self.walk[:-1]], self.texts[self.walk[1:]])

    @property
    def ends_key(self) -> int:
        return int(pair_keys(*self.ranking.ends[:2, [self.entry]])[0])

    @cached_property
    def drawn(self) -> np.ndarray:
        """At most `MOST_DRAWN` connected nodes, from one end on: the walk, then what is nearest the weakest link."""
        size, a, b = self.graph
        if size == 1:
            return self.walk
        steps = graphs.matrix(*self.graph, 1.001 - self.links.jaccard)
        along = csgraph.dijkstra(steps, directed=False, indices=self.walk[0])
        on_walk = np.isin(a, self.walk) & np.isin(b, self.walk)
        lengths = np.where(on_walk, 1 / size, 1.0)
        lengths[self.weakest] = 0.5 / size
        shortcuts = graphs.matrix(*self.graph, lengths)
        away = csgraph.dijkstra(shortcuts, directed=False, indices=a[self.weakest])
        chosen = np.argsort(away, kind="stable")[:MOST_DRAWN]
        return chosen[np.argsort(along[chosen], kind="stable")]

    @cached_property
    def drawn_pairs(self) -> np.ndarray:
        """The candidates among the drawn nodes that are links, or that a person set apart. Positions in the result."""
        a, b = (self.texts[self.drawn[side]] for side in np.triu_indices(len(self.drawn), 1))
        result, keys = self.result, pair_keys(a, b)
        at = result.index_of(keys)
        decided = np.array([key in result.decisions.overrides for key in keys[at >= 0].tolist()], bool)
        return at[at >= 0][decided | (result.verdicts[at[at >= 0]] >= lowest_verdict(self.ranking.follows_similar))]

    @cached_property
    def places(self) -> np.ndarray:
        """float[drawn, 2]."""
        place = np.full(len(self.texts), -1)
        place[self.drawn] = np.arange(len(self.drawn))
        a, b = (place[nodes] for nodes in self.graph[1:])
        inside = (a >= 0) & (b >= 0)
        places = graphs.layout(len(self.drawn), a[inside], b[inside], 2 - self.links.jaccard[inside])
        return places if places[0, 0] <= places[-1, 0] else -places

    @cached_property
    def similarities(self) -> np.ndarray:
        """float[drawn, drawn]: the direct Jaccard of every two drawn texts, linked or not."""
        a, b = np.triu_indices(len(self.drawn), 1)
        found = np.eye(len(self.drawn))
        found[a, b] = found[b, a] = direct_jaccard(self.result.scan, *self.texts[self.drawn[np.stack([a, b])]])
        return found

    def roles(self, keys: np.ndarray) -> list[str]:
        """What each of a few pairs is to the group, in words."""
        result, links = self.result, self.links.keys
        verdicts = result.verdicts[result.index_of(keys)]
        weakest, bridge = keys == links[self.weakest], np.isin(keys, links[self.bridges])
        return [
            joined(
                [
                    later(NAMES[verdict]),
                    later("bridge") if is_bridge else "",
                    later("weakest link") if is_weakest else "",
                ],
                later(", "),
            )
            for verdict, is_bridge, is_weakest in zip(verdicts, bridge.tolist(), weakest.tolist(), strict=True)
        ]

    def members(self, rows: np.ndarray) -> pa.Table:
        """Some members with their fates, and for the removed ones their receipts."""
        result, scan = self.result, self.result.scan
        kept_row, removed = result.receipts.kept_row[rows], result.receipts.removed[rows]
        fates = np.select([removed, np.isin(rows, result.decisions.pinned), result.order.protected[rows]], [1, 3, 2])
        jaccard = np.append(result.candidates.jaccard, 1.0)[result.receipts.pair[rows]]
        return table_of(
            {
                "id": scan.ids.take(to_arrow(rows)),
                "fate": named(fates, FATES),
                "kept_id": scan.ids.take(pa.array(kept_row, mask=~removed)),
                "jaccard": pa.array(jaccard, mask=~removed),
                "tokens": scan.texts.tokens[scan.text_of[rows]],
            }
        )


@lru_cache(maxsize=2)
def group_with(ranking: Ranking, key: str) -> Group | None:
    """The group of the text that a key names, as in the log and in links. None if it is alone, or not in the scan."""
    try:
        text = ranking.result.scan.texts_with(digests_of([key]))
    except ValueError:
        return None
    if len(text) != 1 or text[0] < 0 or (entry := ranking.group_of_text(text)[0]) == ALONE:
        return None
    return Group(ranking, int(entry))
